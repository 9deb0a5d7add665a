"""A LlamaIndex chatbot that answers from a folder of documents, and remembers across restarts.

python examples/llamaindex_chatbot.py --folder my-notes
"""

from pathlib import Path

from llama_index.core.chat_engine import ContextChatEngine
from llamaindex_documents import open_index
from llamaindex_model import language_model
from options import parser, typed_lines

from slm_core import Memory
from slm_llamaindex import SLMMemory

options = parser(__doc__)
options.add_argument("--folder", type=Path, help="replaces the documents; at first, slm-memory's")
given = options.parse_args()

memory = Memory(given.memory, scope=given.user)
engine = ContextChatEngine.from_defaults(
    retriever=open_index(memory, given.folder).as_retriever(),
    llm=language_model(given.model),
    memory=SLMMemory.from_defaults(memory=memory, token_limit=5_000),
)
for line in typed_lines():
    print("bot>", engine.chat(line))
