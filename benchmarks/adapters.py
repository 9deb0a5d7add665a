"""R@10 through each adapter, and the time that each adds to the core's recall.

    python -m benchmarks.adapters DATA [--set locomo] [--stores 2]

Every question goes through an adapter and through the core call that it wraps, in alternating
order. The added time is the median of those pairs' differences.
"""

import argparse
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.runtime import Runtime
from langgraph.store.base import PutOp
from llama_index.core.llms import ChatMessage
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores.types import VectorStoreQuery

import slm_langchain as lc
import slm_llamaindex as li
from benchmarks.datasets import SETS, Store, load
from benchmarks.stores import filled
from slm_core import DOCUMENTS, Memory, Settings

K = 10
REPLY = "I would have to look that up."
Search = Callable[[str, str | None], Any]


class Route(NamedTuple):
    """Two ways to put a question, with its date. `ids` reads the adapter's result, if it ranks."""

    name: str
    adapter: Search
    core: Search
    ids: Callable[[Any], Sequence[str]] | None


def search_routes(memory: Memory, store: Store) -> Iterator[Route]:
    def recall(view: Memory) -> Search:
        return lambda query, now: view.recall(query, K, now=now)

    def document_ids(documents: Any) -> list[str]:
        return [document.id for document in documents]

    retriever = lc.SLMRetriever(memory, k=K)
    yield Route(
        "LangChain SLMRetriever",
        lambda query, now: retriever.invoke(query, now=now),
        recall(memory),
        document_ids,
    )
    node_retriever = li.SLMRetriever(memory, similarity_top_k=K)
    yield Route(
        "LlamaIndex SLMRetriever",
        lambda query, now: node_retriever.retrieve(query, now=now),
        recall(memory),
        lambda found: [one.node_id for one in found],
    )

    # Documents and items have a scope each, so that no route changes another's statistics.
    shelf = memory.scoped("documents").in_collection(DOCUMENTS)
    nodes, documents = li.SLMVectorStore(shelf), lc.SLMVectorStore(shelf)
    nodes.add([TextNode(id_=item["id"], text=item["text"]) for item in store.items])
    yield Route(
        "LangChain SLMVectorStore",
        lambda query, now: documents.similarity_search(query, K, now=now),
        recall(shelf),
        document_ids,
    )
    yield Route(
        "LlamaIndex SLMVectorStore",
        lambda query, now: nodes.query(VectorStoreQuery(None, K, query_str=query), now=now),
        recall(shelf),
        lambda result: result.ids,
    )

    items, before = lc.SLMStore(memory), set(memory.scopes())
    items.batch(PutOp(("user",), item["id"], {"text": item["text"]}) for item in store.items)
    namespace = memory.scoped(*set(memory.scopes()) - before).in_collection("store")
    yield Route(
        "LangGraph SLMStore",
        lambda query, _: items.search(("user",), query=query, limit=K),
        lambda query, _: namespace.recall(query, K),
        lambda found: [item.key for item in found],
    )


def turn_routes(memory: Memory, store: Store) -> Iterator[Route]:
    """A whole turn with an instant model, against a recall and two adds in a twin scope."""

    def twin(name: str) -> Memory:
        view = memory.scoped(name)
        view.add_many(store.items)
        return view

    def bare_turn(view: Memory) -> Search:
        def turn(query: str, _: str | None) -> None:
            session = uuid.uuid4().hex
            view.context(query, k=40)
            view.add(query, speaker="user", session=session)
            view.add(REPLY, speaker="assistant", session=session)

        return turn

    middleware, runtime = lc.SLMMiddleware(twin("middleware")), Runtime()
    model = FakeListChatModel(responses=[REPLY])

    def hooks(query: str, _: str | None) -> None:
        reply, state = AIMessage(REPLY), {"messages": [HumanMessage(query)]}
        state |= middleware.before_agent(state, runtime)
        request = ModelRequest(
            model=model, messages=state["messages"], state=state, runtime=runtime
        )
        state |= middleware.wrap_model_call(
            request, lambda _: ModelResponse([reply])
        ).command.update
        middleware.after_agent(state | {"messages": [*state["messages"], reply]}, runtime)

    yield Route("LangChain SLMMiddleware, a turn", hooks, bare_turn(twin("first twin")), None)
    chat = li.SLMMemory(twin("chat"))

    def chat_turn(query: str, _: str | None) -> None:
        chat.reset()
        chat.put(ChatMessage(query, role="user"))
        chat.get()
        chat.put(ChatMessage(REPLY, role="assistant"))

    yield Route("LlamaIndex SLMMemory, a turn", chat_turn, bare_turn(twin("second twin")), None)


def timed(search: Search, query: str, now: str | None) -> tuple[float, Any]:
    start = time.perf_counter()
    result = search(query, now)
    return 1_000 * (time.perf_counter() - start), result


def measure(store: Store, figures: dict[str, dict[str, list[float]]]) -> None:
    # Without the lifecycle, one call cannot change what the other of its pair finds.
    with filled(store, settings=Settings(lifecycle=False)) as memory:
        for route in chain(search_routes(memory, store), turn_routes(memory, store)):
            route.adapter("warm up", None)
            noted = figures[route.name]
            for number, question in enumerate(store.questions):
                asked, evidence = question["question"], set(question["evidence"])
                order = [route.adapter, route.core][:: 1 if number % 2 else -1]
                results = {search: timed(search, asked, store.now(question)) for search in order}
                (slow, found), (fast, hits) = results[route.adapter], results[route.core]
                noted["core ms"].append(fast)
                noted["added ms"].append(slow - fast)
                if route.ids:
                    for who, ids in [("adapter", route.ids(found)), ("core", [h.id for h in hits])]:
                        noted[who].append(len(evidence.intersection(ids)) / len(evidence))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder of the sets, or locomo10.json")
    options.add_argument("--set", choices=SETS, default="locomo")
    options.add_argument("--stores", type=int, help="use only this many of the set's stores")
    given = options.parse_args()

    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for store in load(given.data, given.set)[: given.stores]:
        measure(store, figures)
    print("| adapter | R@10 | the core's R@10 | the core's ms | added ms | added |")
    print("|---|---|---|---|---|---|")
    for name, noted in figures.items():
        recalls = [f"{mean(noted[who]):.3f}" if noted[who] else "" for who in ("adapter", "core")]
        core, added = median(noted["core ms"]), median(noted["added ms"])
        cells = [name, *recalls, f"{core:.2f}", f"{added:.2f}", f"{added / core:.0%}"]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
