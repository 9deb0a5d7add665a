"""A collection of documents as a LlamaIndex vector store."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

from llama_index.core.schema import BaseNode
from llama_index.core.vector_stores.types import (
    BasePydanticVectorStore,
    MetadataFilters,
    VectorStoreQuery,
    VectorStoreQueryResult,
)
from llama_index.core.vector_stores.types import VectorStoreQueryMode as Mode
from pydantic import BaseModel, ConfigDict, PrivateAttr

from slm_core import InputError, Memory
from slm_core.chat import Location, Source, UserId, documents_of
from slm_llamaindex.filters import as_where
from slm_llamaindex.nodes import as_item, as_node

_CHANNELS_OF_ALPHA: dict[float | None, list[str]] = {0: ["bm25"], 1: ["semantic"]}


class SLMVectorStore(BasePydanticVectorStore):
    """A query with text is a full hybrid recall, and its similarity is relevance from 0 to 1.

    Recall encodes the query itself. With `is_embedding_query=True` the index also embeds it, and
    the vectors of the index's own model count too.
    """

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    stores_text: bool = True
    is_embedding_query: bool = False
    memory: str | None = None
    """The location, without any password."""
    scope: str | None = None
    collection: str | None = None
    _source: Source = PrivateAttr()

    def __init__(self, memory: Location, *, scope: UserId | None = None, **fields: Any) -> None:
        source = Source(memory, scope)
        fields |= {"memory": source.location, "scope": source.scope}
        super().__init__(**fields)
        self._source = source

    # LlamaIndex's own versions quietly drop from the live object what they cannot pickle.
    __getstate__ = BaseModel.__getstate__
    __setstate__ = BaseModel.__setstate__

    @classmethod
    def class_name(cls) -> str:
        return "SLMVectorStore"

    @property
    def client(self) -> Memory:
        return documents_of(self._source.open(self.scope), self.collection)

    def add(self, nodes: Sequence[BaseNode], **ignored: Any) -> list[str]:
        """Store all of the nodes or none. One whose id exists is replaced."""
        return self.client.add_many(map(as_item, nodes))

    def get_nodes(
        self, node_ids: list[str] | None = None, filters: MetadataFilters | None = None
    ) -> list[BaseNode]:
        """The nodes that have these ids and pass the filters; given neither, all."""
        records = self.client.list(where=as_where(filters, node_ids=node_ids), limit=None)
        if node_ids:
            order = {id: place for place, id in enumerate(node_ids)}
            records.sort(key=lambda record: order[record.id])
        nodes = [as_node(record) for record in records]
        for node, record in zip(nodes, records, strict=True):
            node.embedding = None if record.vector is None else record.vector.tolist()
        return nodes

    def delete(self, ref_doc_id: str, **ignored: Any) -> None:
        """Remove a source document's nodes, and the document itself if it was stored whole."""
        self.client.forget_where({"$or": [{"$session": ref_doc_id}, {"$id": ref_doc_id}]})

    def delete_nodes(
        self,
        node_ids: list[str] | None = None,
        filters: MetadataFilters | None = None,
        **ignored: Any,
    ) -> None:
        """Remove the nodes that have these ids and pass the filters; given neither, none."""
        if where := as_where(filters, node_ids=node_ids):
            self.client.forget_where(where)

    def clear(self) -> None:
        """Remove the documents. The scope's conversation stays."""
        self.client.clear()

    def confirm(self, query: str, ids: str | Iterable[str]) -> None:
        """Say that the nodes with these ids answered the query."""
        self.client.confirm(query, ids)

    def query(self, query: VectorStoreQuery, **options: Any) -> VectorStoreQueryResult:
        # An index sends empty lists of ids to mean no restriction.
        where = as_where(
            query.filters, node_ids=query.node_ids or None, doc_ids=query.doc_ids or None
        )
        k, channels, diversity = _plan(query, options.get("mmr_threshold", query.mmr_threshold))
        common: dict[str, Any] = {"where": where, "diversity": diversity}
        vector = query.query_embedding
        if vector and (not query.query_str or channels == _CHANNELS_OF_ALPHA[1]):
            hits = self.client.nearest(vector, k, **common)
        elif query.query_str is not None:
            common |= {"now": options.get("now"), "vector": None if channels else vector}
            hits = self.client.recall(query.query_str, k, channels=channels, **common)
        else:
            raise InputError(
                "The query has no text and no embedding. To list nodes, use get_nodes."
            )
        return VectorStoreQueryResult(
            nodes=[as_node(hit) for hit in hits],
            similarities=[hit.score for hit in hits],
            ids=[hit.id for hit in hits],
        )

    async def async_add(self, nodes: Sequence[BaseNode], **ignored: Any) -> list[str]:
        return await asyncio.to_thread(self.add, nodes)

    async def aget_nodes(
        self, node_ids: list[str] | None = None, filters: MetadataFilters | None = None
    ) -> list[BaseNode]:
        return await asyncio.to_thread(self.get_nodes, node_ids, filters)

    async def adelete(self, ref_doc_id: str, **ignored: Any) -> None:
        await asyncio.to_thread(self.delete, ref_doc_id)

    async def adelete_nodes(
        self,
        node_ids: list[str] | None = None,
        filters: MetadataFilters | None = None,
        **ignored: Any,
    ) -> None:
        await asyncio.to_thread(self.delete_nodes, node_ids, filters)

    async def aclear(self) -> None:
        await asyncio.to_thread(self.clear)

    async def aquery(self, query: VectorStoreQuery, **options: Any) -> VectorStoreQueryResult:
        return await asyncio.to_thread(self.query, query, **options)


def _plan(query: VectorStoreQuery, threshold: float | None) -> tuple[int, list[str] | None, float]:
    """How many hits the query's mode asks for, from which channels, and how diverse."""
    k = query.similarity_top_k
    match query.mode:
        case Mode.DEFAULT:
            return k, None, 0.0
        case Mode.SPARSE | Mode.TEXT_SEARCH:
            return query.sparse_top_k or k, ["bm25"], 0.0
        case Mode.HYBRID | Mode.SEMANTIC_HYBRID:
            return query.hybrid_top_k or k, _CHANNELS_OF_ALPHA.get(query.alpha), 0.0
        case Mode.MMR:
            return k, None, 0.5 if threshold is None else 1 - threshold
    raise InputError(f"{query.mode} is not supported. Use default, sparse, hybrid or mmr.")
