"""Changes to stored memories that leave their text alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from slm_core.engine import Engine
from slm_core.errors import NotFoundError
from slm_core.geometry.vectors import quantise
from slm_core.language.queries import encodable_query
from slm_core.lifecycle.anchors import reweighted
from slm_core.records import Record, Row
from slm_core.storage.protocol import Reader
from slm_core.writing.drafts import checked_fields

CONFIRMED = "confirmed"
"""The note that holds a memory's confirmed queries."""
_KEPT_QUERIES = 50


def existing(reader: Reader, collection: str, ids: Sequence[str]) -> list[Row]:
    found = reader.find(collection, ids)
    if missing := [id for id in ids if id not in found]:
        raise NotFoundError(f"No memory has the id {missing[0]!r}.")
    return [found[id] for id in ids]


def update(
    engine: Engine, scope: str, collection: str, id: str, changes: Mapping[str, Any]
) -> Record:
    fields = checked_fields(engine, changes)
    with engine.storage.writing(scope) as writer:
        (row,) = existing(writer, collection, [id])
        row = replace(row, record=replace(row.record, **fields))
        if "importance" in fields:
            row = reweighted(row, importance=fields["importance"])
        writer.update([row])
    return row.record


def prolong(engine: Engine, scope: str, collection: str, expiries: Mapping[str, datetime]) -> None:
    with engine.storage.writing(scope) as writer:
        writer.update(
            [
                replace(row, record=replace(row.record, expires_at=expiries[id]))
                for id, row in writer.find(collection, list(expiries)).items()
                if row.record.expires_at and row.record.expires_at < expiries[id]
            ]
        )


def confirm(engine: Engine, scope: str, collection: str, query: str, ids: Sequence[str]) -> None:
    """Keep the query with each memory that answered it, for its metric to learn from."""
    query = encodable_query(query)
    vector = feedback_vectors(engine, [query])
    with engine.storage.writing(scope) as writer:
        rows = existing(writer, collection, ids)
        if head := writer.changes(None)[0]:
            head.check_embedder(engine.encoder.name, len(vector))
        writer.update(
            [
                _confirmed(row, query, vector)
                for row in rows
                if query not in row.notes.get(CONFIRMED, ())
            ]
        )


def feedback_vectors(engine: Engine, queries: Sequence[str]) -> bytes:
    return b"".join(quantise(engine.encoder.encode_query(query).vector) for query in queries)


def _confirmed(row: Row, query: str, vector: bytes) -> Row:
    queries = [*row.notes.get(CONFIRMED, ()), query][-_KEPT_QUERIES:]
    feedback = (row.feedback + vector)[-len(queries) * len(vector) :]
    row = replace(row, notes=row.notes | {CONFIRMED: queries}, feedback=feedback)
    return reweighted(row, relevance=len(queries) / (len(queries) + 1))
