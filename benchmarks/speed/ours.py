"""Measures slm-memory, with default settings and the real encoder."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.runtime import Runtime
from langgraph.store.base import PutOp
from llama_index.core.vector_stores.types import VectorStoreQuery

import slm_langchain as lc
import slm_llamaindex as li
from benchmarks.speed.timing import Samples, Search, sample, sample_in_turns, timed
from benchmarks.speed.workload import ADD, FILTER, FILTERED, RECALL, SCOPE, K, Workload, attributed
from benchmarks.stores import CachedEncoder
from slm_core import CONVERSATION, Memory
from slm_core.models.onnx import default_encoder

BARE, MIDDLEWARE = "bare encoder", "SLMMiddleware: a recall and an add"

_STARTS = 3
_BULK, _BULK_ROUNDS = 500, 3


def recall(memory: Memory, **options: Any) -> Search:
    return partial(memory.recall, k=K, **options)


def llamaindex_vector_store(memory: Memory) -> Search:
    store = li.SLMVectorStore(memory, collection=CONVERSATION)
    return lambda query: store.query(VectorStoreQuery(None, K, query_str=query)).ids


def middleware(memory: Memory) -> Search:
    """All that happens before the model is called."""
    hooks, runtime, model = lc.SLMMiddleware(memory), Runtime(), FakeListChatModel(responses=[""])

    def inform(query: str) -> Any:
        state = {"messages": [HumanMessage(query)]}
        state |= hooks.before_agent(state, runtime)
        asked = ModelRequest(model=model, messages=state["messages"], state=state, runtime=runtime)
        return hooks.wrap_model_call(asked, lambda _: ModelResponse([AIMessage("Yes.")]))

    return inform


@contextmanager
def langgraph_store(workload: Workload, size: int, work: Path) -> Iterator[Search]:
    """In a file of its own, since a store's items are not turns."""
    with tempfile.TemporaryDirectory(dir=work) as folder:
        path = Path(folder, "store.db")
        with Memory(path, embedder=CachedEncoder()) as memory:
            items = workload.items(size)
            puts = (PutOp((SCOPE,), item["id"], {"text": attributed(item)}) for item in items)
            lc.SLMStore(memory).batch(puts)
        with Memory(path) as memory:
            store = lc.SLMStore(memory)
            yield lambda query: store.search((SCOPE,), query=query, limit=K)


ROUTES: dict[str, Callable[[Memory], Search]] = {
    RECALL: recall,
    FILTERED: partial(recall, where=FILTER),
    "LangChain SLMRetriever": lambda memory: lc.SLMRetriever(memory, k=K).invoke,
    "LlamaIndex SLMRetriever": lambda memory: li.SLMRetriever(memory, similarity_top_k=K).retrieve,
    "LangChain SLMVectorStore": lambda memory: partial(
        lc.SLMVectorStore(memory, collection=CONVERSATION).similarity_search, k=K
    ),
    "LlamaIndex SLMVectorStore": llamaindex_vector_store,
}


class Bench:
    """Each figure opens the store anew, so that none gains from what another has cached."""

    def __init__(self, path: Path, workload: Workload, seconds: float) -> None:
        self._path, self._workload, self._seconds = path, workload, seconds

    def searches(self, **elsewhere: Search) -> dict[str, Samples]:
        """The bare encoder, every route to this store, and searches of other stores."""
        with ExitStack() as stack:
            routes = {name: to(stack.enter_context(self._open())) for name, to in ROUTES.items()}
            return self._in_turns({BARE: default_encoder().encode_query} | routes | elsewhere)

    def chat(self) -> dict[str, Samples]:
        """Durable adds and the recall after each, in turns with plain recalls of the same store."""
        adds, after_adds, fresh = [], [], iter(self._workload.fresh)

        def add_and_recall(query: str) -> bool:
            adds.append(timed(partial(memory.add, **next(fresh))))
            after_adds.append(timed(recall(memory), query))
            return True

        with self._open() as memory, self._open() as plain, self._open() as agent:
            samples = self._in_turns(
                {"both": add_and_recall, RECALL: recall(plain), MIDDLEWARE: middleware(agent)}
            )
        del samples["both"]
        return samples | {"recall right after an add": after_adds[1:], ADD: adds[1:]}

    def first_touches(self) -> tuple[Samples, Samples]:
        """First recalls in the full scope and in one-turn scopes, with the model loaded."""

        def in_new_memories() -> Iterator[tuple[Memory, str]]:
            for query in queries:
                with self._open() as memory:
                    yield memory, query

        def touch(asked: tuple[Memory, str]) -> None:
            asked[0].recall(asked[1], K)

        queries = self._workload.queries
        full = sample(touch, in_new_memories(), self._seconds)
        with self._open() as memory:
            others = map(memory.scoped, memory.scopes("other-"))
            return full, sample(touch, zip(others, queries, strict=False), self._seconds)

    def bulk_rates(self) -> list[float]:
        """Turns a second: of the bare encoder, into an empty store, and into this one."""
        rounds = []
        with self._open() as memory:
            for number in range(1, _BULK_ROUNDS + 1):
                turns = self._workload.fresh[-number * _BULK :][:_BULK]
                with Memory(self._path.with_stem(f"empty-{number}")) as empty:
                    bare = timed(default_encoder().encode_passages, list(map(attributed, turns)))
                    adds = [timed(store.add_many, turns) for store in (empty, memory)]
                    rounds.append([bare, *adds])
        return [1_000 * _BULK / median(times) for times in zip(*rounds, strict=True)]

    def maintenance(self) -> float:
        """Seconds for a `maintain` that changes the state of nearly every memory."""
        with self._open() as memory:
            return timed(memory.maintain) / 1_000

    def new_processes(self) -> tuple[float, float]:
        """The median seconds to a first hit, and peak MB of a process that recalls every query."""
        queries = self._workload.queries
        runs = [self._new_process([query]) for query in queries[1:_STARTS]]
        runs.append(self._new_process(queries))
        return median(seconds for seconds, _ in runs), runs[-1][1]

    def _new_process(self, queries: list[str]) -> tuple[float, float]:
        program = [sys.executable, "-m", "benchmarks.speed.new_process"]
        command, start = [*program, self._path, SCOPE, str(K), *queries], time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            seconds = time.perf_counter() - start
            return seconds, int(process.stdout.readline()) * 1_024 / 1e6

    def _open(self) -> Memory:
        return Memory(self._path, scope=SCOPE, create=False)

    def _in_turns(self, searches: dict[str, Search]) -> dict[str, Samples]:
        workload = self._workload
        return sample_in_turns(searches, workload.warm_up, workload.queries, self._seconds)
