"""Recall as a LlamaIndex retriever."""

import asyncio
import copy
from collections.abc import Iterable, Mapping
from typing import Any, Self

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.callbacks import CallbackManager
from llama_index.core.schema import NodeWithScore, QueryBundle, QueryType
from llama_index.core.vector_stores.types import MetadataFilters

from slm_core import chat
from slm_core.chat import Location, Source, UserId
from slm_llamaindex.filters import as_where
from slm_llamaindex.nodes import as_node


class SLMRetriever(BaseRetriever):
    """Searches a scope's conversation and documents. Takes the options of `Memory.recall`."""

    def __init__(
        self,
        memory: Location,
        *,
        scope: UserId | None = None,
        similarity_top_k: int = 4,
        filters: MetadataFilters | None = None,
        collections: Iterable[str] | None = None,
        callback_manager: CallbackManager | None = None,
        **options: Any,
    ) -> None:
        super().__init__(callback_manager)
        self.similarity_top_k = similarity_top_k
        self._source = Source(memory, scope)
        self._filters = filters
        self._options = {"collections": collections} | options

    def retrieve(self, str_or_query_bundle: QueryType, **options: Any) -> list[NodeWithScore]:
        """`scope` and the options of `Memory.recall` hold for this call alone."""
        return super(SLMRetriever, self._with(options)).retrieve(str_or_query_bundle)

    async def aretrieve(
        self, str_or_query_bundle: QueryType, **options: Any
    ) -> list[NodeWithScore]:
        return await super(SLMRetriever, self._with(options)).aretrieve(str_or_query_bundle)

    def confirm(self, query: str, ids: str | Iterable[str], *, scope: UserId | None = None) -> None:
        """Say that the nodes with these ids answered the query."""
        chat.confirm(self._source.open(scope), self._options["collections"], query, ids)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        options: dict[str, Any] = {"k": self.similarity_top_k} | self._options
        memory = self._source.open(options.pop("scope", None))
        options["collections"] = chat.searched_collections(memory, options["collections"])
        options["where"] = as_where(self._filters, where=options.get("where"))
        found: dict[str, NodeWithScore] = {}
        for hit in memory.recall(query_bundle.query_str, **options):
            node = as_node(hit)
            if node.node_id in found:  # two collections may share an id, and one would be dropped
                node.node_id = f"{hit.scope}/{hit.collection}/{hit.id}"
            found[node.node_id] = NodeWithScore(node=node, score=hit.score)
        return list(found.values())

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)

    def _with(self, options: Mapping[str, Any]) -> Self:
        if not options:
            return self
        retriever = copy.copy(self)
        retriever._options = self._options | dict(options)
        return retriever
