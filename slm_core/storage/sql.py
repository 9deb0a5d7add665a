"""Reading and writing one scope, in the SQL that SQLite and Postgres share."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from slm_core.records import Row
from slm_core.storage.codec import (
    OUTLINE_COLUMNS,
    ROW_COLUMNS,
    decode,
    encode,
    to_columns,
    to_json,
    to_row,
)
from slm_core.storage.protocol import PASSAGES_PER_KEY, Head, Outline, Passage, StoredClaim

PASSAGE_ID = f"key * {PASSAGES_PER_KEY} + number"
LIST_SCOPES = """
    SELECT scope FROM scopes
    WHERE EXISTS (SELECT 1 FROM memories WHERE memories.scope = scopes.scope) ORDER BY scope
"""

_LOGGED_CHANGES = 2_048  # an index that is further behind loads the scope afresh
_CHUNK = 4_096
_DERIVED = ("passages", "tokens", "claims")
_ROW_SLOTS = ", ".join("?" for _ in ROW_COLUMNS.split(","))


class SqlScope(ABC):
    """Implements `Reader` and `Writer` inside a transaction that its database has opened."""

    def __init__(self, scope: str) -> None:
        self.scope = scope
        self._scope = encode(scope)
        self._head: Head | None = None
        self._changed: set[int] = set()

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

    def outlines(self, keys: Sequence[int] | None) -> Iterator[list[Outline]]:
        return _chunks(self._select(OUTLINE_COLUMNS, "memories", keys, "ORDER BY key"))

    def passages(self, keys: Sequence[int] | None, *, vectors: bool) -> Iterator[list[Passage]]:
        vector = "vector" if vectors else "substr(vector, 1, 0)"
        columns = f"key, number, cues, terms, entities, periods, {vector}"
        return _chunks(self._select(columns, "passages", keys, "ORDER BY key, number"))

    def vectors(self, passages: Sequence[int]) -> dict[int, bytes]:
        return self._by_passage("vector", "passages", passages)

    def signs(self, passages: Sequence[int]) -> dict[int, bytes]:
        return self._by_passage("signs", "tokens", passages)

    def rows(self, keys: Sequence[int]) -> dict[int, Row]:
        found = self._select(ROW_COLUMNS, "memories", keys)
        return {columns[0]: to_row(self.scope, columns) for columns in found}

    def find(self, collection: str, ids: Sequence[str]) -> dict[str, Row]:
        wanted = [encode(id) for id in ids]
        found = self._select(
            ROW_COLUMNS, "memories", wanted, "AND collection = ?", encode(collection), by="id"
        )
        return {decode(columns[1]): to_row(self.scope, columns) for columns in found}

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
        sql = f"INSERT INTO memories (scope, {ROW_COLUMNS}) VALUES (?, {_ROW_SLOTS})"
        self.run_many(sql, ((self._scope, *to_columns(row)) for row in rows))
        self._changed.update(row.key for row in rows)

    def update(self, rows: Sequence[Row]) -> None:
        columns = ", ".join(f"{column} = ?" for column in ROW_COLUMNS.split(", ")[3:])
        sql = f"UPDATE memories SET {columns} WHERE scope = ? AND key = ?"
        self.run_many(sql, ((*to_columns(row)[3:], self._scope, row.key) for row in rows))
        self._changed.update(row.key for row in rows)

    def delete(self, keys: Sequence[int]) -> None:
        if not keys:
            return
        ((passages,),) = self._select("count(*)", "passages", keys)
        head = self._current_head()
        self._head = head._replace(passages=head.passages - passages)
        among, values = self.one_of(keys)
        for table in ("memories", *_DERIVED):
            self.run(f"DELETE FROM {table} WHERE scope = ? AND key {among}", self._scope, values)
        self._changed.update(keys)

    def add_passages(
        self, passages: Sequence[Passage], signs: Sequence[bytes], embedder: str
    ) -> None:
        if not passages:
            return
        head, dimensions = self._current_head(), len(passages[0].vector)
        head.check_embedder(embedder, dimensions)
        self._head = head._replace(
            embedder=embedder, dimensions=dimensions, passages=head.passages + len(passages)
        )
        self.run_many(
            f"INSERT INTO passages (scope, {', '.join(Passage._fields)}) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((self._scope, *passage) for passage in passages),
        )
        self.run_many(
            "INSERT INTO tokens VALUES (?, ?, ?, ?)",
            ((self._scope, *at[:2], bits) for at, bits in zip(passages, signs, strict=True)),
        )

    def add_claims(self, claims: Sequence[StoredClaim]) -> None:
        self.run_many(
            "INSERT INTO claims VALUES (?, ?, ?, ?)",
            ((self._scope, slot, key, to_json(body)) for slot, key, body in claims),
        )

    def set_anchors(self, anchors: Sequence[tuple[int, bytes]]) -> None:
        self._set("anchor", anchors)

    def set_states(self, states: Sequence[tuple[int, int]]) -> None:
        self._set("state", states)
        self._changed.update(key for key, _ in states)

    def drop_derived(self) -> None:
        self._head = _new_head(self._current_head().revision)
        for table in _DERIVED:
            self.run(f"DELETE FROM {table} WHERE scope = ?", self._scope)

    def erase(self) -> None:
        for table in ("memories", *_DERIVED, "changes", "scopes"):
            self.run(f"DELETE FROM {table} WHERE scope = ?", self._scope)
        self._head, self._changed = None, set()

    def publish(self) -> None:
        """Log what changed, so that every process's index can catch up. Call before committing."""
        if self._head is None and not self._changed:
            return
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
        self.run_many(
            "INSERT INTO changes VALUES (?, ?, ?)",
            ((self._scope, number, key) for number, key in numbered if number > oldest),
        )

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
        found = self._select("slot, key, body", "claims", values, by=by)
        return [StoredClaim(slot, key, json.loads(body)) for slot, key, body in found]

    def _set(self, column: str, values: Sequence[tuple[int, Any]]) -> None:
        sql = f"UPDATE memories SET {column} = ? WHERE scope = ? AND key = ?"
        self.run_many(sql, ((value, self._scope, key) for key, value in values))


def _new_head(revision: int) -> Head:
    return Head(secrets.randbits(63), revision, embedder="", dimensions=0, passages=0)


def _chunks(found: Iterable[Any]) -> Iterator[list[Any]]:
    rows = iter(found)
    while chunk := list(islice(rows, _CHUNK)):
        yield chunk
