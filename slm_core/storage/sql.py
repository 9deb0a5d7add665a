"""Reading and writing one scope, in the SQL that SQLite and Postgres share."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from slm_core.errors import ModelError
from slm_core.records import Row
from slm_core.storage.codec import (
    OUTLINE_COLUMNS,
    ROW_COLUMNS,
    encode,
    to_columns,
    to_json,
    to_row,
)
from slm_core.storage.protocol import (
    PASSAGES_PER_KEY,
    Head,
    Outline,
    Passage,
    StoredClaim,
    StoredRemarks,
)
from slm_core.storage.schema import DERIVED_TABLES, SCOPED_TABLES

PASSAGE_ID = f"key * {PASSAGES_PER_KEY} + number"
PASSAGE_COLUMNS = "key, number, cues, terms, entities, periods"
NO_VECTOR = "substr(vector, 1, 0)"
WAIT_SECONDS = 60.0
"""How long a write waits for its turn."""
CLOSED = "This Memory is closed."

_LOGGED_CHANGES = 2_048  # an index that is further behind loads the scope afresh
_CHUNK = 4_096
_REMARK_COLUMNS = ", ".join(StoredRemarks._fields)


class SqlScope(ABC):
    """Implements `Reader` and `Writer` inside a transaction that its database has opened."""

    _row_columns = tuple(ROW_COLUMNS.split(", "))
    _passage_columns: tuple[str, ...] = Passage._fields

    def __init__(self, scope: str) -> None:
        self.scope = scope
        self._scope = encode(scope)
        self._head: Head | None = None
        self._changed: set[int] = set()
        self.started_over = False
        """Whether the scope lost all of its passages in this transaction."""

    @abstractmethod
    def run(self, sql: str, *parameters: Any) -> Iterable[Any]: ...

    @abstractmethod
    def run_many(self, sql: str, parameters: Iterable[Sequence[Any]]) -> None: ...

    @abstractmethod
    def one_of(self, values: Sequence[int] | Sequence[bytes]) -> tuple[str, Any]:
        """The SQL that tests for being among the values, and its one parameter."""

    def changes(self, since: int | None) -> tuple[Head | None, list[int] | None]:
        sql = """
            SELECT epoch, scopes.revision, embedder, dimensions, passages, key FROM scopes
            LEFT JOIN changes ON changes.scope = scopes.scope AND changes.revision > ?
            WHERE scopes.scope = ?
        """
        found = list(self.run(sql, 2**62 if since is None else since, self._scope))
        if not found:
            return None, None
        head = Head(*found[0][:-1])
        if since is None or not 0 <= head.revision - since <= _LOGGED_CHANGES:
            return head, None
        return head, sorted({key for *_, key in found if key is not None})

    def catch_up(
        self, since: int | None, resident_passages: int
    ) -> tuple[Head | None, list[int] | None]:
        return self.changes(since)

    def lifetime(self) -> object:
        return None

    def outlines(self, keys: Sequence[int] | None) -> Iterator[list[Outline]]:
        return chunks(self._select(OUTLINE_COLUMNS, "memories", keys, "ORDER BY key"))

    def passages(self, keys: Sequence[int] | None, *, vectors: bool) -> Iterator[list[Passage]]:
        columns = f"{PASSAGE_COLUMNS}, {'vector' if vectors else NO_VECTOR}"
        return chunks(self._select(columns, "passages", keys, "ORDER BY key, number"))

    def vectors(self, passages: Sequence[int]) -> dict[int, bytes]:
        return self._by_passage("vector", "passages", passages)

    def signs(self, passages: Sequence[int]) -> dict[int, bytes]:
        return self._by_passage("signs", "tokens", passages)

    def rows(self, keys: Sequence[int]) -> dict[int, Row]:
        found = self._select(ROW_COLUMNS, "memories", keys, "ORDER BY key")
        return {columns[0]: to_row(self.scope, columns) for columns in found}

    def find(self, collection: str, ids: Sequence[str]) -> dict[str, Row]:
        wanted = [encode(id) for id in ids]
        found = self._select(
            ROW_COLUMNS, "memories", wanted, "AND collection = ?", encode(collection), by="id"
        )
        rows = sorted((to_row(self.scope, columns) for columns in found), key=lambda row: row.key)
        return {row.record.id: row for row in rows}

    def supplied_size(self, collection: str) -> int | None:
        having_one = "AND collection = ? AND vector IS NOT NULL LIMIT 1"
        found = list(
            self._select("length(vector) / 4", "memories", None, having_one, encode(collection))
        )
        return found[0][0] if found else None

    def claims_in(self, slots: Sequence[int] | None) -> list[StoredClaim]:
        return self._claims(slots, by="slot")

    def claims_of(self, keys: Sequence[int]) -> list[StoredClaim]:
        return self._claims(keys, by="key")

    def remarks_of(self, keys: Sequence[int] | None) -> list[StoredRemarks]:
        return _remarks(self._select(_REMARK_COLUMNS, "remarks", keys))

    def remarks_beside(self, places: Sequence[StoredRemarks], reach: int) -> list[StoredRemarks]:
        side, order = (">", "ASC") if reach > 0 else ("<", "DESC")
        rest = (
            f"AND slot = ? AND (said, key) {side} (?, ?) ORDER BY said {order}, key {order} LIMIT ?"
        )
        found: set[Any] = set()
        for chunk in chunks(places):
            # All are sent before any is read, which makes one round trip of them.
            sent = [
                self._select(_REMARK_COLUMNS, "remarks", None, rest, *place[:3], abs(reach))
                for place in chunk
            ]
            found.update(*sent)
        return _remarks(found)

    def expired(self, now: int) -> list[int]:
        return [key for (key,) in self._select("key", "memories", None, "AND expires <= ?", now)]

    def anchors(self, keys: Sequence[int] | None) -> list[tuple[int, int, bytes]]:
        ageing = "AND length(anchor) > 0 ORDER BY key"
        return list(self._select("key, state, anchor", "memories", keys, ageing))

    def new_keys(self, count: int) -> range:
        # Each new memory is a change, so the revision stays ahead of every key.
        head = self._current_head()
        self._head = head._replace(revision=head.revision + count)
        return range(head.revision + 1, head.revision + count + 1)

    def insert(self, rows: Sequence[Row]) -> None:
        self._insert("memories", self._row_columns, map(self._row_values, rows))
        self._changed.update(row.key for row in rows)

    def update(self, rows: Sequence[Row]) -> None:
        columns = ", ".join(f"{column} = ?" for column in self._row_columns[3:])
        sql = f"UPDATE memories SET {columns} WHERE scope = ? AND key = ?"
        self.run_many(sql, ((*self._row_values(row)[3:], self._scope, row.key) for row in rows))
        self._changed.update(row.key for row in rows)

    def delete(self, keys: Sequence[int]) -> None:
        if not keys:
            return
        ((passages,),) = self._select("count(*)", "passages", keys)
        head = self._current_head()
        self._head = head._replace(passages=head.passages - passages)
        among, values = self.one_of(keys)
        for table in ("memories", *DERIVED_TABLES):
            self.run(f"DELETE FROM {table} WHERE scope = ? AND key {among}", self._scope, values)
        self._changed.update(keys)

    def add_passages(
        self, passages: Sequence[Passage], signs: Sequence[bytes], embedder: str
    ) -> None:
        if not passages:
            return
        head, dimensions = self._current_head(), len(passages[0].vector)
        head.check_embedder(embedder, dimensions)
        if not head.dimensions and (embedder,) not in list(self.run("SELECT name FROM embedders")):
            raise ModelError(f"This store has moved on from the embedder {embedder}. Reopen it.")
        self._head = head._replace(
            embedder=embedder, dimensions=dimensions, passages=head.passages + len(passages)
        )
        self._insert("passages", self._passage_columns, map(self._passage_values, passages))
        tokens = ((*at[:2], bits) for at, bits in zip(passages, signs, strict=True))
        self._insert("tokens", ("key", "number", "signs"), tokens)

    def add_claims(self, claims: Sequence[StoredClaim]) -> None:
        values = ((slot, key, to_json(body)) for slot, key, body in claims)
        self._insert("claims", StoredClaim._fields, values)

    def add_remarks(self, remarks: Sequence[StoredRemarks]) -> None:
        values = ((*place, to_json(body)) for *place, body in remarks)
        self._insert("remarks", StoredRemarks._fields, values)

    def set_anchors(self, anchors: Sequence[tuple[int, bytes]]) -> None:
        self._set("anchor", anchors)

    def set_states(self, states: Sequence[tuple[int, int]]) -> None:
        self._set("state", states)
        self._changed.update(key for key, _ in states)

    def drop_derived(self) -> None:
        self._start_over()
        for table in DERIVED_TABLES:
            self.run(f"DELETE FROM {table} WHERE scope = ?", self._scope)

    def erase(self) -> None:
        for table in SCOPED_TABLES:
            self.run(f"DELETE FROM {table} WHERE scope = ?", self._scope)
        self._head, self._changed, self.started_over = None, set(), True

    def publish(self) -> None:
        """Log what changed, so that every process's index can catch up. Call before committing."""
        if self._head is None and not self._changed:
            return
        if not self._current_head().passages:
            if not list(self._select("1", "memories", None, "LIMIT 1")):
                self.erase()  # not even its name outlasts a scope's last memory
                return
            if self._current_head().dimensions:
                self._start_over()  # nothing ties it to its embedder any more
        head = self._current_head()
        revision = head.revision + len(self._changed)
        self.run(
            """
            INSERT INTO scopes VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (scope) DO UPDATE SET
                epoch = excluded.epoch, revision = excluded.revision, embedder = excluded.embedder,
                dimensions = excluded.dimensions, passages = excluded.passages
            """,
            self._scope,
            *head._replace(revision=revision),
        )
        oldest = revision - _LOGGED_CHANGES
        self.run("DELETE FROM changes WHERE scope = ? AND revision <= ?", self._scope, oldest)
        numbered = enumerate(self._changed, head.revision + 1)
        self._insert("changes", ("revision", "key"), (new for new in numbered if new[0] > oldest))

    def _row_values(self, row: Row) -> tuple[Any, ...]:
        return to_columns(row)

    def _passage_values(self, passage: Passage) -> tuple[Any, ...]:
        return passage

    def _insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        sql = f"INSERT INTO {table} (scope, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})"
        self.run_many(sql, ((self._scope, *values) for values in rows))

    def _start_over(self) -> None:
        self._head, self.started_over = _new_head(self._current_head().revision), True

    def _current_head(self) -> Head:
        self._head = self._head or self.changes(None)[0] or _new_head(0)
        return self._head

    def _select(
        self,
        columns: str,
        table: str,
        values: Sequence[int] | Sequence[bytes] | None,
        rest: str = "",
        *parameters: Any,
        by: str = "key",
    ) -> Iterable[Any]:
        """This scope's rows: those whose column `by` is among the values, or all."""
        sql = f"SELECT {columns} FROM {table} WHERE scope = ?"
        if values is None:
            return self.run(f"{sql} {rest}", self._scope, *parameters)
        if not values:
            return ()
        among, array = self.one_of(values)
        return self.run(f"{sql} AND {by} {among} {rest}", self._scope, array, *parameters)

    def _by_passage(self, column: str, table: str, passages: Sequence[int]) -> dict[int, bytes]:
        keys = list({passage // PASSAGES_PER_KEY for passage in passages})
        among, array = self.one_of(passages)
        columns, exactly = f"{PASSAGE_ID}, {column}", f"AND {PASSAGE_ID} {among}"
        return dict(self._select(columns, table, keys, exactly, array))

    def _claims(self, values: Sequence[int] | None, by: str) -> list[StoredClaim]:
        found = sorted(self._select("key, slot, body", "claims", values, by=by))
        return [StoredClaim(slot, key, json.loads(body)) for key, slot, body in found]

    def _set(self, column: str, values: Sequence[tuple[int, Any]]) -> None:
        sql = f"UPDATE memories SET {column} = ? WHERE scope = ? AND key = ?"
        self.run_many(sql, ((value, self._scope, key) for key, value in values))


def _remarks(found: Iterable[Any]) -> list[StoredRemarks]:
    return [StoredRemarks(slot, said, key, json.loads(body)) for slot, said, key, body in found]


def _new_head(revision: int) -> Head:
    return Head(secrets.randbits(63), revision, embedder="", dimensions=0, passages=0)


def chunks(found: Iterable[Any]) -> Iterator[list[Any]]:
    rows = iter(found)
    while chunk := list(islice(rows, _CHUNK)):
        yield chunk
