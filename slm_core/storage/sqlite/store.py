"""`Storage` on a SQLite file."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw
import numpy as np

from slm_core import forks
from slm_core.errors import StorageError
from slm_core.storage import sql
from slm_core.storage.schema import FORMAT_VERSION, MIGRATIONS, SCOPED_TABLES, check_format
from slm_core.storage.sql import PASSAGE_ID, SqlScope
from slm_core.storage.sql_store import SqlStorage
from slm_core.storage.sqlite.failures import DAMAGED, FOREIGN, explained, failure
from slm_core.storage.sqlite.file import IN_MEMORY, File, address

_APPLICATION_ID = int.from_bytes(b"SLMm")
_creating = threading.Lock()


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

    def copy_from(self, source: SqlScope) -> None:
        """Take over a scope of another store, of either kind, row for row."""
        for table in SCOPED_TABLES:
            columns = [name for (name,) in self.run("SELECT name FROM pragma_table_info(?)", table)]
            rows = source._select(", ".join(columns[1:]), table, None)
            self._insert(table, columns[1:], rows)


class SqliteStorage(SqlStorage):
    resident_passages = 2_000_000

    def __init__(self, location: str, embedder: str, *, create: bool) -> None:
        with explained(Path(location)):
            self._file = File(location if location == IN_MEMORY else _found(location, create))
        try:
            self._migrate(embedder, create)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self, scope: str) -> Iterator[SqliteScope]:
        with self._file.transaction(write=False) as connection:
            yield SqliteScope(connection, scope)

    @contextmanager
    def writing(self, scope: str, *, wait: bool = True) -> Iterator[SqliteScope]:
        with self._file.transaction(write=True, wait=wait) as connection:
            writer = SqliteScope(connection, scope)
            yield writer
            writer.publish()

    @contextmanager
    def moving_to(self, embedder: str) -> Iterator[None]:
        with self._file.as_one_transaction(), super().moving_to(embedder):
            yield

    def scrub(self) -> None:
        try:
            if self._file.empty_log():
                return
            cause = "A long read or write by someone else is in the way."
        except StorageError as error:
            cause = str(error)
        raise StorageError(
            f"The change is made, but forgotten text may remain in the bytes of {self._file.path} "
            f"and its write-ahead log until the next forget, erase or compact. {cause}"
        )

    def check(self) -> list[str]:
        found = []
        with self._file.connection(sql.WAIT_SECONDS) as connection:
            try:
                for (problem,) in connection.execute("PRAGMA integrity_check"):
                    found.append(problem)
            except apsw.CorruptError as error:  # too damaged to go on checking
                found.append(str(error))
        return [] if found == ["ok"] else found

    def compact(self) -> None:
        with self._file.alone(sql.WAIT_SECONDS) as connection:
            connection.execute("VACUUM")
        self.scrub()

    def backup(self, path: Path) -> None:
        with self._file.connection(sql.WAIT_SECONDS) as connection, explained(path):
            path.touch(0o600, exist_ok=False)
            # Without the VFS named, the copy of a store in memory would be made in memory too.
            connection.execute("VACUUM INTO ?", (f"{address(path)}?vfs={apsw.vfs_names()[0]}",))

    def size(self) -> int:
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self._column(size)[0])

    def close(self) -> None:
        self._file.close()

    def _migrate(self, embedder: str, create: bool) -> None:
        with self._file.transaction(write=False) as connection:
            version, logged = self._version(connection), connection.pragma("journal_mode") == "wal"
        if not version and not create:
            raise failure(self._file.path, "is empty, so there is no store in it")
        if not logged and self._file.writable:  # a new file, or a backup
            self._file.use_write_ahead_log()
        if version == FORMAT_VERSION:
            return
        with self._file.transaction(write=True) as connection:
            version = self._version(connection)  # someone else may have got here first
            for migration in MIGRATIONS[version:]:
                connection.execute(migration.format(bytes="BLOB", narrow="WITHOUT ROWID"))
            if not version:
                connection.execute("INSERT INTO embedders VALUES (?)", (embedder,))
            connection.pragma("application_id", _APPLICATION_ID)
            connection.pragma("user_version", FORMAT_VERSION)

    def _version(self, connection: apsw.Connection) -> int:
        path, owner = self._file.path, connection.pragma("application_id")
        version = int(connection.pragma("user_version"))
        tables = connection.execute("SELECT count(*) FROM sqlite_schema").get
        if owner != _APPLICATION_ID and (owner or version or tables):
            raise failure(path, f"{FOREIGN}, but another program's database")
        check_format(version, str(path))
        if self._file.on_disk and not self._file.logged_bytes:
            # SQLite would read the lost end of a last page as zeros, and one byte as none.
            size = path.stat().st_size
            if size % connection.pragma("page_size") if owner else size == 1:
                raise failure(path, DAMAGED if owner else FOREIGN)
        return version


def _found(location: str, create: bool) -> str:
    """The file's real path. A new file is made here, because SQLite would let others read it."""
    path = Path(os.path.realpath(os.path.expanduser(location)))  # noqa: PTH111 (Path's can raise)
    # Closing any descriptor of a file drops all of this process's locks on it, so no other
    # thread may get as far as SQLite while the one that made the file is open.
    with forks.postponed(), _creating:
        if not path.exists():
            if not create:
                raise StorageError(f"There is no store at {path}.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
    if not path.is_file():
        raise failure(path, "is a folder or a device. Give the path of a file")
    return str(path)
