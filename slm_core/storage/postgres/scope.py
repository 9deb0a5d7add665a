"""One scope inside a Postgres transaction."""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import psycopg
from numpy.typing import NDArray

from slm_core.records import Row
from slm_core.storage.codec import OUTLINE_COLUMNS
from slm_core.storage.postgres import hnsw
from slm_core.storage.postgres.server import Connection, Packed
from slm_core.storage.protocol import Head, Outline, Passage
from slm_core.storage.sql import NO_VECTOR, PASSAGE_COLUMNS, PASSAGE_ID, SqlScope, chunks

_WIDEST_BEAM = 1_000  # pgvector's limit
# Set for each transaction, not for the session, which a pooler such as PgBouncer may share out.
# Scopes differ too much in size for one plan, and a table that was small need not stay so.
_BEGINNING = """
    SELECT extract(epoch FROM pg_postmaster_start_time())::float8,
        set_config('search_path', $1, true), set_config('jit', 'off', true),
        set_config('plan_cache_mode', 'force_custom_plan', true),
        set_config('enable_seqscan', 'off', true)
"""


class _ReadAhead(NamedTuple):
    keys: list[int] | None
    outlines: Iterable[Any]
    passages: Iterable[Any]


class PostgresScope(SqlScope):
    _row_columns = (*SqlScope._row_columns, "embedding")
    _passage_columns = (*SqlScope._passage_columns, "embedding")

    def __init__(
        self, connection: Connection, scope: str, search_path: str, indexer: hnsw.Indexer
    ) -> None:
        super().__init__(scope)
        self._connection = connection
        self._indexer = indexer
        self._begun_row: Any = None
        self._begun = connection.execute(_BEGINNING, [search_path], binary=True)

    def run(self, sql: str, *parameters: Any) -> Iterable[Any]:
        """Sends the statement. Only reading its result waits, for it and for all before it."""
        return _rows(self._connection.execute(_numbered(sql), parameters, binary=True))

    def run_many(self, sql: str, parameters: Iterable[Sequence[Any]]) -> None:
        self._connection.cursor().executemany(_numbered(sql), parameters)

    def one_of(self, values: Sequence[Any]) -> tuple[str, Any]:
        if values and isinstance(values[0], bytes):
            return "= ANY(?::bytea[])", list(values)
        return "= ANY(?::bigint[])", "{" + ",".join(map(str, values)) + "}"

    def lifetime(self) -> object:
        """A failover or a recovery from a backup brings a server that started at another time."""
        self._begun_row = self._begun_row or self._begun.fetchone()
        return self._begun_row and self._begun_row[0]

    def nearest(self, vector: bytes, limit: int, among: Sequence[int] | None) -> list[int]:
        query, head = _packed(np.frombuffer(vector, np.int8), ">f2"), self._current_head()
        self._indexer.want(self.scope, head)
        if (head.passages if among is None else len(among)) >= hnsw.SMALLEST_INDEXED:
            found = self._through_index(query, head.dimensions, limit, among)
            if len(found) == limit:  # else the filter left too few of those that HNSW visited
                return found
        order = "ORDER BY embedding <=> ?::halfvec LIMIT ?"
        return [id for (id,) in self._select(PASSAGE_ID, "passages", among, order, query, limit)]

    def nearest_supplied(self, vector: bytes, limit: int, among: Sequence[int]) -> dict[int, float]:
        sql = """
            SELECT key, coalesce(nullif(1 - (embedding <=> ?::vector), 'NaN'), 0) AS cosine
            FROM memories WHERE scope = ? AND key = ANY(?::bigint[])
            ORDER BY cosine DESC, key LIMIT ?
        """
        query = _packed(np.frombuffer(vector, np.float32), ">f4")
        return dict(self.run(sql, query, self._scope, self.one_of(among)[1], limit))

    def has_index(self) -> bool:
        return bool(list(self.run(hnsw.FIND, hnsw.prefix(self.scope))))

    def _through_index(
        self, query: Packed, dimensions: int, limit: int, among: Sequence[int] | None
    ) -> list[int]:
        self.run(
            """
            SELECT set_config('hnsw.ef_search', ?, true), set_config('enable_sort', 'off', true),
                set_config('hnsw.iterative_scan', 'relaxed_order', true)
            """,
            str(min(limit, _WIDEST_BEAM)),
        )
        order = f"AND {hnsw.covered(dimensions)} ORDER BY {hnsw.distance(dimensions)} LIMIT ?"
        found = self._select(PASSAGE_ID, "passages", among, order, query, limit)
        self.run("SET LOCAL enable_sort = on")
        return [id for (id,) in found]

    def _row_values(self, row: Row) -> tuple[Any, ...]:
        vector = row.record.vector
        return *super()._row_values(row), None if vector is None else _packed(vector, ">f4")

    def _passage_values(self, passage: Passage) -> tuple[Any, ...]:
        return *passage, _packed(np.frombuffer(passage.vector, np.int8), ">f2")


class PostgresSnapshot(PostgresScope):
    """A scope that is only read, so that what is fetched early stays true."""

    _ahead: _ReadAhead | None = None

    def catch_up(
        self, since: int | None, resident_passages: int
    ) -> tuple[Head | None, list[int] | None]:
        """One round trip brings the changes, and all that the index will ask about them."""
        changed = "AND key = ANY(ARRAY(SELECT key FROM changes WHERE scope = ? AND revision > ?))"
        which, values = ("", ()) if since is None else (changed, (self._scope, since))
        outlines = self._select(OUTLINE_COLUMNS, "memories", None, f"{which} ORDER BY key", *values)
        passages = self.run(
            f"""
            SELECT {PASSAGE_COLUMNS}, CASE
                WHEN (SELECT passages FROM scopes WHERE scope = ?) <= ? THEN vector ELSE {NO_VECTOR}
            END FROM passages WHERE scope = ? {which} ORDER BY key, number
            """,
            *(self._scope, resident_passages, self._scope, *values),
        )
        self._head, keys = self.changes(since)
        if since is None or keys:
            self._ahead = _ReadAhead(keys, outlines, passages)
        return self._head, keys

    def outlines(self, keys: Sequence[int] | None) -> Iterator[list[Outline]]:
        if self._ahead and self._ahead.keys is keys:
            return chunks(self._ahead.outlines)
        return super().outlines(keys)

    def passages(self, keys: Sequence[int] | None, *, vectors: bool) -> Iterator[list[Passage]]:
        ahead, self._ahead = self._ahead, None
        if ahead and ahead.keys is keys:
            return chunks(ahead.passages)
        return super().passages(keys, vectors=vectors)


def _rows(cursor: psycopg.Cursor[Any]) -> Iterator[Any]:
    yield from cursor.fetchall()


@lru_cache(maxsize=256)
def _numbered(sql: str) -> str:
    numbers = count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql)


def _packed(vector: NDArray[Any], element: str) -> Packed:
    """pgvector's binary form: the length, two unused bytes and big-endian numbers."""
    return Packed(struct.pack(">HH", len(vector), 0) + vector.astype(element).tobytes())
