"""Recall as a LangChain retriever."""

import asyncio
from collections.abc import Iterable
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from pydantic import ConfigDict, PrivateAttr

from slm_core import Hit, chat
from slm_core.chat import Location, Source, UserId


class SLMRetriever(BaseRetriever):
    """Searches a scope's conversation and documents.

    `invoke` takes `scope`, any of the fields below, and the other options of `Memory.recall`.
    """

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    k: int = 4
    min_score: float = 0.0
    where: dict[Any, Any] | None = None
    collections: list[str] | None = None
    _source: Source = PrivateAttr()

    def __init__(self, memory: Location, *, scope: UserId | None = None, **fields: Any) -> None:
        # The location is no field, since fields show in reprs, traces and validation errors.
        super().__init__(**fields)
        self._source = Source(memory, scope)

    def confirm(self, query: str, ids: str | Iterable[str], *, scope: UserId | None = None) -> None:
        """Say that the documents with these ids answered the query."""
        chat.confirm(self._source.open(scope), self.collections, query, ids)

    def _get_relevant_documents(
        self, query: str, *, run_manager: object, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own
        memory = self._source.open(options.pop("scope", None))
        own: dict[str, Any] = {"k": self.k, "min_score": self.min_score, "where": self.where}
        collections = chat.searched_collections(
            memory, options.pop("collections", self.collections)
        )
        hits = memory.recall(query, collections=collections, **own | options)
        return [_document(hit) for hit in hits]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: object, **options: Any
    ) -> list[Document]:
        return await asyncio.to_thread(
            self._get_relevant_documents, query, run_manager=run_manager, **options
        )


def _document(hit: Hit) -> Document:
    metadata = {"score": hit.score} | chat.provenance(hit) | hit.metadata
    return Document(hit.text, id=hit.id, metadata=metadata)
