"""Storage in one SQLite file."""

import os
import threading
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw
import numpy as np
import sqlite_vec

from slm_core.errors import StorageError
from slm_core.storage.codec import decode
from slm_core.storage.schema import FORMAT_VERSION, MIGRATIONS
from slm_core.storage.sql import LIST_SCOPES, PASSAGE_ID, SqlScope

_APPLICATION_ID = int.from_bytes(b"SLMm")
_BUSY_MS = 60_000


class SqliteScope(SqlScope):
    def __init__(self, connection: apsw.Connection, scope: str) -> None:
        super().__init__(scope)
        self._connection = connection

    def run(self, sql: str, *parameters: Any) -> Iterable[Any]:
        return self._connection.execute(sql, parameters)

    def run_many(self, sql: str, parameters: Iterable[Sequence[Any]]) -> None:
        self._connection.executemany(sql, parameters)

    def one_of(self, values: Sequence[Any]) -> tuple[str, Any]:
        blobs = bool(values) and isinstance(values[0], bytes)
        return "IN carray(?)", apsw.carray(tuple(values) if blobs else np.array(values, np.int64))

    def nearest(self, vector: bytes, limit: int, among: Sequence[int] | None) -> list[int]:
        order = "ORDER BY vec_distance_cosine(vec_int8(vector), vec_int8(?)) NULLS LAST LIMIT ?"
        return [id for (id,) in self._select(PASSAGE_ID, "passages", among, order, vector, limit)]

    def nearest_supplied(self, vector: bytes, limit: int, among: Sequence[int]) -> dict[int, float]:
        sql = """
            SELECT key, coalesce(1 - vec_distance_cosine(vector, ?), 0) AS cosine FROM memories
            WHERE scope = ? AND key IN carray(?) ORDER BY cosine DESC, key LIMIT ?
        """
        return dict(self.run(sql, vector, self._scope, self.one_of(among)[1], limit))


class SqliteStorage:
    resident_passages = 2_000_000

    def __init__(self, path: str, embedder: str, *, create: bool) -> None:
        self._in_memory = path == ":memory:"
        self._path = Path(path).expanduser().absolute()
        self._address = (
            f"file:/{uuid.uuid4()}?vfs=memdb" if self._in_memory else self._path.as_uri()
        )
        self._idle: list[apsw.Connection] = []
        self._pinned = threading.local()
        self._closed = False
        if not self._in_memory and not self._path.exists():
            if not create:
                raise StorageError(f"There is no store at {self._path}.")
            with self._translated():
                self._path.parent.mkdir(parents=True, exist_ok=True)
                os.close(os.open(self._path, os.O_CREAT | os.O_WRONLY, 0o600))
        self._migrate(embedder)

    @contextmanager
    def reading(self, scope: str) -> Iterator[SqliteScope]:
        with self._transaction("BEGIN") as connection:
            yield SqliteScope(connection, scope)

    @contextmanager
    def writing(self, scope: str, *, wait: bool = True) -> Iterator[SqliteScope]:
        with self._transaction("BEGIN IMMEDIATE", wait=wait) as connection:
            writer = SqliteScope(connection, scope)
            yield writer
            writer.publish()

    def scopes(self) -> list[str]:
        return [decode(scope) for scope in self._column(LIST_SCOPES)]

    def embedders(self) -> list[str]:
        return self._column("SELECT name FROM embedders")

    @contextmanager
    def moving_to(self, embedder: str) -> Iterator[None]:
        with self._transaction("BEGIN IMMEDIATE") as connection:
            self._pinned.connection = connection
            try:
                yield
            finally:
                self._pinned.connection = None
            connection.execute("UPDATE embedders SET name = ?", (embedder,))

    def scrub(self) -> None:
        if self._column("PRAGMA wal_checkpoint(TRUNCATE)")[0]:
            raise StorageError(
                "Forgotten, but a long reader keeps the text in the write-ahead log."
            )

    def check(self) -> list[str]:
        return [problem for problem in self._column("PRAGMA integrity_check") if problem != "ok"]

    def compact(self) -> None:
        self._column("VACUUM")
        self.scrub()

    def backup(self, path: Path) -> None:
        with self._connection() as connection:
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            connection.execute("VACUUM INTO ?", (path.absolute().as_uri(),))

    def size(self) -> int:
        sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self._column(sql)[0])

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    def _migrate(self, embedder: str) -> None:
        if self._version() == FORMAT_VERSION:
            return
        self._column("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")
        with self._transaction("BEGIN IMMEDIATE") as connection:
            version = connection.pragma("user_version")
            for migration in MIGRATIONS[version:]:
                connection.execute(migration.format(bytes="BLOB", narrow="WITHOUT ROWID"))
            if not version:
                connection.execute("INSERT INTO embedders VALUES (?)", (embedder,))
            connection.pragma("application_id", _APPLICATION_ID)
            connection.pragma("user_version", FORMAT_VERSION)

    def _version(self) -> int:
        with self._transaction("BEGIN") as connection:
            ours = connection.pragma("application_id") == _APPLICATION_ID
            if not ours and connection.execute("SELECT count(*) FROM sqlite_schema").get:
                raise StorageError(f"{self._path} is another program's database.")
            version = int(connection.pragma("user_version"))
        if version > FORMAT_VERSION:
            raise StorageError(f"{self._path} has the newer format {version}. Upgrade slm-memory.")
        return version

    def _column(self, sql: str) -> list[Any]:
        with self._connection() as connection:
            return [row[0] for row in connection.execute(sql)]

    @contextmanager
    def _transaction(self, begin: str, *, wait: bool = True) -> Iterator[apsw.Connection]:
        with self._connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.set_busy_timeout(_BUSY_MS if wait else 0)
            try:
                connection.execute(begin)
                yield connection
                connection.execute("COMMIT")
            finally:
                connection.set_busy_timeout(_BUSY_MS)
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    @contextmanager
    def _connection(self) -> Iterator[apsw.Connection]:
        if self._closed:
            raise StorageError("This Memory is closed.")
        with self._translated():
            if pinned := getattr(self._pinned, "connection", None):
                yield pinned
                return
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                self._idle.append(connection)

    def _connect(self) -> apsw.Connection:
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
        connection = apsw.Connection(self._address, flags=flags)
        connection.set_busy_timeout(_BUSY_MS)
        connection.enable_load_extension(True)
        connection.load_extension(sqlite_vec.loadable_path())
        connection.enable_load_extension(False)
        connection.pragma("synchronous", "FULL")
        connection.pragma("secure_delete", "ON")
        return connection

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except apsw.NotADBError as error:
            raise StorageError(f"{self._path} is not an slm-memory file.") from error
        except (apsw.Error, OSError) as error:
            raise StorageError(f"Cannot use {self._path}: {error}") from error
