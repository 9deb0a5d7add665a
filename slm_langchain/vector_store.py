"""A collection of documents as a LangChain vector store."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self, TypeAlias

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import VectorStore

from slm_core import Hit, InputError, Memory, Record
from slm_core.chat import Location, Source, UserId, documents_of
from slm_langchain.embeddings import SLMEmbeddings, second_opinion

Filter: TypeAlias = Mapping[Any, Any] | Callable[[Document], bool]


class SLMVectorStore(VectorStore):
    """A search by text is a full hybrid recall, and its score is relevance from 0 to 1.

    The vectors of `embedding` serve searches by vector. Those of a model of your own also count
    in searches by text, which take `filter`, `scope` and the options of `Memory.recall`.
    """

    def __init__(
        self,
        memory: Location,
        *,
        scope: UserId | None = None,
        embedding: Embeddings | None = None,
        collection: str | None = None,
    ) -> None:
        self._source, self._collection = Source(memory, scope), collection
        self._embedding = SLMEmbeddings() if embedding is None else embedding

    @classmethod
    def from_texts(
        cls,
        texts: list[str],
        embedding: Embeddings | None = None,
        metadatas: list[dict[str, Any]] | None = None,
        *,
        ids: list[str] | None = None,
        memory: Location = "",
        **options: Any,
    ) -> Self:
        """`memory` is required, though the base class's signature cannot say so."""
        store = cls(memory, embedding=embedding, **options)
        store.add_texts(texts, metadatas, ids=ids)
        return store

    @property
    def embeddings(self) -> Embeddings:
        return self._embedding

    def add_documents(
        self,
        documents: list[Document],
        ids: Sequence[str | None] | None = None,
        *,
        scope: UserId | None = None,
        **ignored: Any,
    ) -> list[str]:
        """Store all of the documents or none. One whose id exists is replaced."""
        if ids is not None and len(ids) != len(documents):
            raise InputError(f"There are {len(ids)} ids for {len(documents)} documents.")
        texts = [document.page_content for document in documents]
        vectors = self._embedding.embed_documents(texts) if texts else []
        return self._documents(scope).add_many(
            {
                "text": document.page_content,
                "id": id or document.id or None,
                "metadata": document.metadata,
                "searchable": bool(document.page_content.strip()),
                "vector": vector,
            }
            for document, id, vector in zip(
                documents, ids or [None] * len(documents), vectors, strict=True
            )
        )

    def delete(  # type: ignore[override]
        self,
        ids: list[str] | None = None,
        *,
        filter: Filter | None = None,
        scope: UserId | None = None,
    ) -> bool:
        """Remove the documents that have these ids and pass the filter; given neither, all."""
        memory = self._documents(scope)
        if filter is not None:
            where = _where(memory, filter) or {}
            memory.forget_where(where if ids is None else {"$and": [where, {"$id": {"$in": ids}}]})
        elif ids is not None:
            memory.forget(ids)
        else:
            memory.clear()
        return True

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        return [_document(record) for record in self._documents().get_many(ids)]

    def confirm(self, query: str, ids: str | Iterable[str], *, scope: UserId | None = None) -> None:
        """Say that the documents with these ids answered the query."""
        self._documents(scope).confirm(query, ids)

    def similarity_search(self, query: str, k: int = 4, **options: Any) -> list[Document]:
        return [_document(hit) for hit in self._search(query, k, **options)]

    def similarity_search_with_score(
        self, query: str, k: int = 4, **options: Any
    ) -> list[tuple[Document, float]]:
        return [(_document(hit), hit.score) for hit in self._search(query, k, **options)]

    def similarity_search_by_vector(
        self, embedding: list[float], k: int = 4, **options: Any
    ) -> list[Document]:
        return [_document(hit) for hit in self._search(embedding, k, **options)]

    def max_marginal_relevance_search(
        self, query: str, k: int = 4, fetch_k: int = 20, lambda_mult: float = 0.5, **options: Any
    ) -> list[Document]:
        options |= {"fetch_k": fetch_k, "diversity": 1 - lambda_mult}
        return self.similarity_search(query, k, **options)

    def max_marginal_relevance_search_by_vector(
        self,
        embedding: list[float],
        k: int = 4,
        fetch_k: int = 20,
        lambda_mult: float = 0.5,
        **options: Any,
    ) -> list[Document]:
        options |= {"fetch_k": fetch_k, "diversity": 1 - lambda_mult}
        return self.similarity_search_by_vector(embedding, k, **options)

    def _select_relevance_score_fn(self) -> Callable[[float], float]:
        return float

    def _search(
        self,
        query: str | list[float],
        k: int,
        *,
        filter: Filter | None = None,
        scope: UserId | None = None,
        score_threshold: float | None = None,
        **options: Any,
    ) -> list[Hit]:
        memory = self._documents(scope)
        where = _where(memory, filter)
        if isinstance(query, str):
            vector = second_opinion(self._embedding, query)
            hits = memory.recall(query, k, where=where, vector=vector, **options)
        else:
            hits = memory.nearest(query, k, where=where, **options)
        return [hit for hit in hits if hit.score >= (score_threshold or 0)]

    def _documents(self, scope: UserId | None = None) -> Memory:
        return documents_of(self._source.open(scope), self._collection)


def _where(memory: Memory, filter: Filter | None) -> Mapping[Any, Any] | None:
    if not callable(filter):
        return filter
    records = memory.list(limit=None)
    return {"$id": {"$in": [record.id for record in records if filter(_document(record))]}}


def _document(record: Record) -> Document:
    return Document(record.text, id=record.id, metadata=record.metadata)
