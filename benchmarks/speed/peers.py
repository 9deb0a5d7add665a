"""The peers, each set up as its documentation says. They need requirements.txt of this folder.

Each imports its library when it is made, so that a process holds only the one that it measures.
`on` gives a peer's calls with sentence-transformers as its encoder or, if `ours`, with our own.
"""

import os
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from benchmarks.speed.workload import ADD, FILTER, FILTERED, RECALL, SCOPE, Item, K, attributed
from benchmarks.stores import CachedEncoder

Calls = dict[str, Callable[[str], Any]]
Vectors = Sequence[list[float]]

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_DIMENSIONS = 384


def _langchain_embeddings(ours: bool) -> Any:
    from langchain_huggingface import HuggingFaceEmbeddings

    from slm_langchain import SLMEmbeddings

    return SLMEmbeddings() if ours else HuggingFaceEmbeddings(model_name=MODEL)


class Mem0:
    """With `infer=False`, on local Qdrant. Without its extras it skips keywords and entities."""

    def __init__(self, folder: Path) -> None:
        os.environ["MEM0_DIR"] = str(folder)
        from mem0 import Memory

        qdrant = {"path": str(folder / "qdrant"), "embedding_model_dims": _DIMENSIONS}
        self._memory = Memory.from_config(
            {
                "embedder": {"provider": "huggingface", "config": {"model": MODEL}},
                "vector_store": {"provider": "qdrant", "config": qdrant | {"on_disk": True}},
                "llm": {"provider": "openai", "config": {"api_key": "never called"}},
            }
        )
        self._own_embedder = self._memory.embedding_model

    def load(self, items: Sequence[Item], vectors: Vectors) -> None:
        payloads = [{"data": attributed(one), "user_id": SCOPE} | one["metadata"] for one in items]
        self._memory.vector_store.insert(vectors, payloads, [str(uuid.uuid4()) for _ in items])

    def on(self, ours: bool) -> Calls:
        from mem0.utils.factory import EmbedderFactory

        def search(query: str, **filters: Any) -> Any:
            return memory.search(query, top_k=K, filters={"user_id": SCOPE} | filters)["results"]

        memory = self._memory
        memory.embedding_model = (
            EmbedderFactory.create("langchain", {"model": _langchain_embeddings(ours)}, None)
            if ours
            else self._own_embedder
        )
        add = partial(memory.add, user_id=SCOPE, infer=False)
        return {RECALL: search, FILTERED: partial(search, **FILTER), ADD: add}


class LangGraph:
    def __init__(self, folder: Path) -> None:
        from langgraph.store.memory import InMemoryStore

        index = {"dims": _DIMENSIONS, "embed": lambda _: [self._loading], "fields": ["text"]}
        self._store = InMemoryStore(index=index)

    def load(self, items: Sequence[Item], vectors: Vectors) -> None:
        # One at a time, because a batch must not hold the same text twice.
        for item, vector in zip(items, vectors, strict=True):
            self._loading = vector
            self._store.put((SCOPE,), item["id"], {"text": attributed(item)} | item["metadata"])

    def on(self, ours: bool) -> Calls:
        def search(query: str, **options: Any) -> Any:
            return store.search((SCOPE,), query=query, limit=K, **options)

        store = self._store
        store.embeddings = _langchain_embeddings(ours)
        return {
            RECALL: search,
            FILTERED: partial(search, filter=FILTER),
            ADD: lambda text: store.put((SCOPE,), uuid.uuid4().hex, {"text": text}),
        }


class LlamaIndex:
    def __init__(self, folder: Path) -> None:
        from llama_index.core import VectorStoreIndex

        from slm_llamaindex import SLMEmbedding

        self._index = VectorStoreIndex([], embed_model=SLMEmbedding())

    def load(self, items: Sequence[Item], vectors: Vectors) -> None:
        from llama_index.core.schema import TextNode

        self._index.insert_nodes(
            [
                TextNode(text=attributed(item), metadata=item["metadata"], embedding=vector)
                for item, vector in zip(items, vectors, strict=True)
            ]
        )

    def on(self, ours: bool) -> Calls:
        from llama_index.core import VectorStoreIndex
        from llama_index.core.schema import TextNode
        from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
        from llama_index.embeddings.huggingface import HuggingFaceEmbedding

        from slm_llamaindex import SLMEmbedding

        index = VectorStoreIndex(
            index_struct=self._index.index_struct,
            storage_context=self._index.storage_context,
            embed_model=SLMEmbedding() if ours else HuggingFaceEmbedding(model_name=MODEL),
        )
        wanted = [MetadataFilter(key=key, value=value) for key, value in FILTER.items()]
        retriever = partial(index.as_retriever, similarity_top_k=K)
        return {
            RECALL: retriever().retrieve,
            FILTERED: retriever(filters=MetadataFilters(filters=wanted)).retrieve,
            ADD: lambda text: index.insert_nodes([TextNode(text=text)]),
        }


class CrossEncoded:
    """It has no filter, and no add short of building BM25 again."""

    def __init__(self, folder: Path) -> None:
        self._items: list[Item] = []
        self._baselines: Any = None

    def load(self, items: Sequence[Item], vectors: Vectors) -> None:
        self._items += items

    def on(self, ours: bool) -> Calls:
        from benchmarks.baselines import Baselines

        def encode_query(query: str) -> Any:
            return SimpleNamespace(vector=np.float32(self._embeddings.embed_query(query)))

        self._embeddings = _langchain_embeddings(ours)
        encoder = SimpleNamespace(
            encode_query=encode_query, encode_passages=CachedEncoder().encode_passages
        )
        self._baselines = self._baselines or Baselines(self._items, encoder)
        return {RECALL: self._baselines.by_name()["rank fusion + cross-encoder"]}


PEERS = {
    "mem0": Mem0,
    "LangGraph InMemoryStore": LangGraph,
    "LlamaIndex VectorStoreIndex": LlamaIndex,
    "cosine + BM25 + cross-encoder": CrossEncoded,
}
