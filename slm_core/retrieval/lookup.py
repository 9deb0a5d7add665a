"""Reading memories without a text query: by id, by filter, by scene or by vector."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from slm_core.engine import Engine
from slm_core.errors import NotFoundError
from slm_core.geometry.vectors import unit
from slm_core.index.filters import Filter
from slm_core.index.scope import ScopeIndex
from slm_core.records import Explanation, Floats, Hit, Ints, Mask, Record, to_micros
from slm_core.retrieval.diversity import diverse
from slm_core.retrieval.hits import as_hit
from slm_core.retrieval.pipeline import Request
from slm_core.retrieval.scenes import scene_of
from slm_core.retrieval.supplied import nearest_rows
from slm_core.storage.protocol import Reader


def get_many(engine: Engine, scope: str, collection: str, ids: Sequence[str]) -> list[Record]:
    with engine.storage.reading(scope) as reader:
        found = reader.find(collection, ids)
    now = datetime.now(UTC)
    records = (found[id].record for id in ids if id in found)
    return [record for record in records if not record.expires_at or record.expires_at > now]


def count(engine: Engine, scope: str, collection: str, where: Filter | None) -> int:
    with engine.indexes.reading(scope) as (_, index):
        return int(_present(index, [collection], where).sum())


def page(
    engine: Engine,
    scope: str,
    collection: str,
    where: Filter | None,
    part: slice,
    *,
    newest_first: bool,
) -> list[Record]:
    with engine.indexes.reading(scope) as (reader, index):
        rows = index.catalog.chronological(np.flatnonzero(_present(index, [collection], where)))
        return _records(reader, index, (rows[::-1] if newest_first else rows)[part])


def scene(engine: Engine, scope: str, collection: str, id: str) -> list[Record]:
    with engine.indexes.reading(scope) as (reader, index):
        if not (found := reader.find(collection, [id])):
            raise NotFoundError(f"No memory has the id {id!r}.")
        rows = scene_of(index, reader, int(index.catalog.rows_of([found[id].key])[0]))
        return _records(reader, index, rows[_present(index, [collection], None)[rows]])


def nearest(engine: Engine, scope: str, vector: Floats, request: Request) -> list[Hit]:
    with engine.indexes.reading(scope) as (reader, index):
        allowed = _present(index, request.collections, request.where)
        rows, cosines = nearest_rows(
            index, reader, allowed, vector, max(request.k, request.fetch_k)
        )
        records = _records(reader, index, rows)
    ranks: Sequence[int] = range(len(records))
    if request.diversity and records:
        vectors = unit(np.array([record.vector for record in records]))
        ranks = diverse(np.array(cosines), vectors, request.k, request.diversity)
    return [
        as_hit(
            records[rank],
            score=min(max(cosines[rank], 0.0), 1.0),
            span=(0, len(records[rank].text)),
            explanation=Explanation(
                query_type="vector",
                channels={"vector": rank + 1},
                channel_scores={"vector": cosines[rank]},
                via="vector",
                signals={},
                adjustments={},
            ),
        )
        for rank in ranks[: request.k]
    ]


def _present(index: ScopeIndex, collections: Sequence[str], where: Filter | None) -> Mask:
    return index.select(collections, to_micros(datetime.now(UTC)), where)


def _records(reader: Reader, index: ScopeIndex, rows: Ints) -> list[Record]:
    keys: list[int] = index.catalog.keys[rows].tolist()
    stored = reader.rows(keys)
    return [stored[key].record for key in keys]
