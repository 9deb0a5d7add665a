"""A LangGraph graph that keeps each user's notes in a store.

python examples/langgraph_store.py "I live in Porto."
python examples/langgraph_store.py "Where do I live?"
"""

import uuid
from dataclasses import dataclass

from langchain_model import chat_model
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from options import parser

from slm_core import RELEVANT
from slm_langchain import SLMStore

options = parser(__doc__)
options.add_argument("message")
given = options.parse_args()
model = chat_model(given.model)


@dataclass
class Context:
    user_id: str


def answer(state: MessagesState, runtime: Runtime[Context]) -> dict:
    said, namespace = state["messages"][-1].text, ("notes", runtime.context.user_id)
    found = runtime.store.search(namespace, query=said, limit=5)
    notes = [item.value["text"] for item in found if (item.score or 0) >= RELEVANT]
    runtime.store.put(namespace, uuid.uuid4().hex, {"text": said})
    system = ("system", f"What the user said before: {notes}")
    return {"messages": [model.invoke([system, *state["messages"]])]}


builder = StateGraph(MessagesState, context_schema=Context).add_node(answer)
graph = builder.add_edge(START, "answer").compile(store=SLMStore(memory=given.memory))
result = graph.invoke({"messages": [("user", given.message)]}, context=Context(given.user))
print(result["messages"][-1].text)
