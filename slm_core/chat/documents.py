"""What retrievers, vector stores and embeddings do alike in every framework."""

from collections.abc import Iterable, Sequence
from typing import Any

from slm_core import checks
from slm_core.errors import NotFoundError
from slm_core.language.passages import encodable
from slm_core.memory import Memory
from slm_core.models.onnx import default_encoder
from slm_core.records import CONVERSATION, DOCUMENTS, Record

_EMBEDDED_CHARACTERS = 20_000  # far more than the model reads


def documents_of(memory: Memory, collection: str | None) -> Memory:
    """A vector store's collection, which is the conversation only if it is asked for by name."""
    if collection is None:
        collection = DOCUMENTS if memory.collection == CONVERSATION else memory.collection
    return memory.in_collection(collection)


def searched_collections(memory: Memory, collections: Iterable[str] | None) -> list[str]:
    """A retriever's collections: those named, else its view's, else conversation and documents."""
    if collections is not None:
        return checks.names(collections, "collection")
    return [CONVERSATION, DOCUMENTS] if memory.collection == CONVERSATION else [memory.collection]


def confirm(
    memory: Memory, collections: Iterable[str] | None, query: str, ids: str | Iterable[str]
) -> None:
    """`Memory.confirm` for ids from any of a retriever's collections."""
    wanted = checks.names(ids, "id")
    views = map(memory.in_collection, searched_collections(memory, collections))
    found = [(view, [record.id for record in view.get_many(wanted)]) for view in views]
    if missing := set(wanted).difference(*(held for _, held in found)):
        raise NotFoundError(f"No memory has the id {min(missing)!r}.")
    for view, held in found:
        if held:
            view.confirm(query, held)


def provenance(record: Record) -> dict[str, Any]:
    """Who said a memory and when, and whether it still holds. A document has none of these."""
    if record.collection != CONVERSATION:
        return {}
    facts = {
        "at": record.local_at.isoformat(timespec="seconds"),
        "speaker": record.speaker,
        "session": record.session,
        "superseded_by": record.superseded_by,
    }
    return {name: value for name, value in facts.items() if value is not None}


def embed_documents(texts: Sequence[str]) -> list[list[float]]:
    encodings = default_encoder().encode_passages([_embedded(text) for text in texts])
    return [encoding.vector.tolist() for encoding in encodings]


def embed_query(text: str) -> list[float]:
    vector: list[float] = default_encoder().encode_query(_embedded(text)).vector.tolist()
    return vector


def _embedded(text: str) -> str:
    return encodable(text[:_EMBEDDED_CHARACTERS])
