"""Removes memories, with everything that was derived from them."""

from collections.abc import Sequence

import numpy as np

from slm_core.consistency import ledger
from slm_core.engine import Engine
from slm_core.index.filters import Filter
from slm_core.index.scope import ScopeIndex
from slm_core.records import Record, Row
from slm_core.storage.protocol import Mark, Writer


def forget(engine: Engine, scope: str, collection: str, ids: Sequence[str], *, echoes: bool) -> int:
    if echoes:
        with engine.indexes.writing(scope) as (writer, index):
            rows = list(writer.find(collection, ids).values())
            rows += _echoes(writer, index, collection, {row.record.id for row in rows})
            remove(engine, writer, rows)
    else:
        with engine.storage.writing(scope) as writer:
            rows = list(writer.find(collection, ids).values())
            remove(engine, writer, rows)
    engine.storage.scrub()
    return len(rows)


def forget_where(engine: Engine, scope: str, collection: str, where: Filter | None) -> list[Record]:
    with engine.indexes.writing(scope) as (writer, index):
        chosen = index.select([collection], None, where)
        rows = list(writer.rows(index.catalog.keys[chosen].tolist()).values())
        remove(engine, writer, rows)
    engine.storage.scrub()
    return [row.record for row in rows]


def erase(engine: Engine, scope: str) -> None:
    with engine.storage.writing(scope) as writer:
        writer.erase()
    engine.indexes.drop(scope)
    engine.storage.scrub()


def remove(engine: Engine, writer: Writer, rows: Sequence[Row]) -> None:
    ledger.delete(writer, rows)


def _echoes(writer: Writer, index: ScopeIndex, collection: str, ids: set[str]) -> list[Row]:
    """The replies that restate these memories, the replies that restate those, and so on."""
    marked = index.select([collection], None, None) & (index.catalog.marks & Mark.ECHO.value > 0)
    replies = writer.rows(index.catalog.keys[np.flatnonzero(marked)].tolist())
    echoes = []
    for _, reply in sorted(replies.items()):
        if reply.record.id not in ids and not ids.isdisjoint(reply.record.echo_of):
            ids.add(reply.record.id)
            echoes.append(reply)
    return echoes
