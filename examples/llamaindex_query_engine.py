"""A LlamaIndex query engine over a folder of documents, which stay indexed for the next process.

python examples/llamaindex_query_engine.py --folder my-notes "When is the rent due?"
python examples/llamaindex_query_engine.py "Who is my dentist?"
"""

from pathlib import Path

from llamaindex_documents import open_index
from llamaindex_model import language_model
from options import parser

from slm_core import Memory

options = parser(__doc__)
options.add_argument("--folder", type=Path, help="replaces the documents; at first, slm-memory's")
options.add_argument("question")
given = options.parse_args()

index = open_index(Memory(given.memory, scope=given.user), given.folder)
response = index.as_query_engine(llm=language_model(given.model)).query(given.question)
print(response)
for source in response.source_nodes:
    print(f"{source.score:.2f} {source.metadata.get('source')}")
