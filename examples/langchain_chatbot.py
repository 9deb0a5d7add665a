"""A LangChain chatbot that answers from a folder of documents, and remembers across restarts.

python examples/langchain_chatbot.py --folder my-notes
"""

import uuid
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, dynamic_prompt
from langchain_core.documents import Document
from langchain_model import chat_model
from langgraph.checkpoint.memory import InMemorySaver
from options import OWN_DOCS, pages, parser, typed_lines

from slm_core import RELEVANT, Memory
from slm_langchain import SLMMiddleware, SLMVectorStore

options = parser(__doc__)
options.add_argument("--folder", type=Path, help="replaces the documents; at first, slm-memory's")
given = options.parse_args()

memory = Memory(given.memory, scope=given.user)
documents = SLMVectorStore(memory=memory)
if given.folder or not documents.similarity_search("anything", k=1):
    paragraphs = [
        Document(paragraph, metadata={"source": page.name})
        for page in pages(given.folder or OWN_DOCS)
        for paragraph in page.read_text(encoding="utf-8-sig").split("\n\n")
    ]
    documents.delete()
    documents.add_documents(paragraphs)


@dynamic_prompt
def with_documents(request: ModelRequest) -> str:
    question = request.state["messages"][-1].text
    found = documents.similarity_search(question, k=3, score_threshold=RELEVANT)
    quotes = (f"[{one.metadata.get('source')}] {one.page_content}" for one in found)
    return "\n".join(["Answer from these excerpts where they help.", *quotes])


agent = create_agent(
    chat_model(given.model),
    middleware=[with_documents, SLMMiddleware(memory=memory)],
    checkpointer=InMemorySaver(),
)
this_chat = {"configurable": {"thread_id": uuid.uuid4().hex}}
for line in typed_lines():
    print("bot>", agent.invoke({"messages": [("user", line)]}, this_chat)["messages"][-1].text)
