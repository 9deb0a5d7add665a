"""`Storage` on Postgres."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from slm_core.errors import StorageError
from slm_core.storage import sql
from slm_core.storage.codec import encode
from slm_core.storage.postgres.address import parse
from slm_core.storage.postgres.hnsw import Indexer
from slm_core.storage.postgres.migration import migrate
from slm_core.storage.postgres.scope import PostgresScope, PostgresSnapshot
from slm_core.storage.postgres.server import BUSY, Server
from slm_core.storage.schema import SCOPED_TABLES
from slm_core.storage.sql_store import NO_SCOPE, SqlStorage

_WRITER_SETTINGS = """
    SELECT set_config('lock_timeout', ?, true), set_config('synchronous_commit',
        coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), true)
"""


class PostgresStorage(SqlStorage):
    resident_passages = 100_000

    def __init__(self, url: str, embedder: str, *, create: bool) -> None:
        self._address = parse(url)
        self._server = Server(self._address)
        with self._server.session() as session:
            self._search_path = migrate(session, self._address, embedder, create=create)
        self._indexer = Indexer(self._server, self._search_path)

    @contextmanager
    def reading(self, scope: str) -> Iterator[PostgresScope]:
        with self._server.transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") as link:
            yield PostgresSnapshot(link, scope, self._search_path, self._indexer)

    @contextmanager
    def writing(self, scope: str, *, wait: bool = True) -> Iterator[PostgresScope]:
        # Each statement takes a new snapshot, so those after the lock see the last holder's work.
        with (
            self._server.turn_to_write(wait=wait),
            self._server.transaction("BEGIN ISOLATION LEVEL READ COMMITTED") as link,
        ):
            writer = PostgresScope(link, scope, self._search_path, self._indexer)
            writer.run(_WRITER_SETTINGS, f"{sql.WAIT_SECONDS * 1_000:.0f}")
            lock = (
                "pg_advisory_xact_lock(?) IS NOT NULL" if wait else "pg_try_advisory_xact_lock(?)"
            )
            if list(writer.run(f"SELECT {lock}", self._lock_of(scope))) != [(True,)]:
                raise StorageError(BUSY)
            yield writer
            writer.publish()
            obsolete_index = writer.started_over and writer.has_index()
        if obsolete_index:
            self._indexer.tend(scope, None)

    def scrub(self) -> None:
        """Deleted rows are invisible at once. When their bytes go is the server's affair."""

    def check(self) -> list[str]:
        """Postgres verifies each page that it reads, if it has checksums, and counts failures."""
        failures = self._column(
            "SELECT checksum_failures FROM pg_stat_database "
            "WHERE datname = current_database() AND checksum_failures > 0"
        )
        return [f"Postgres has met {count} pages with a wrong checksum." for count in failures]

    def compact(self) -> None:
        tables = ", ".join(f'"{self._address.schema}".{table}' for table in SCOPED_TABLES)
        with self._server.session() as session:
            session.execute(f"VACUUM (ANALYZE) {tables}")

    def backup(self, path: Path) -> None:
        """Writes a SQLite store. Each scope is copied as of one moment."""
        from slm_core.storage.sqlite.store import SqliteStorage

        first, *others = self.embedders()
        with closing(SqliteStorage(str(path), first, create=True)) as copy:
            with copy.writing(NO_SCOPE) as target:
                target.run_many("INSERT INTO embedders VALUES (?)", [[name] for name in others])
            for scope in self.scopes():
                with self.reading(scope) as source, copy.writing(scope) as target:
                    target.copy_from(source)
            copy.scrub()  # everything must be in the file itself before that is moved

    def size(self) -> int:
        total = "SELECT sum(pg_total_relation_size(name::regclass)) FROM unnest(?::text[]) name"
        return int(self._column(total, list(SCOPED_TABLES))[0])

    def close(self) -> None:
        self._server.close()

    def _lock_of(self, scope: str) -> int:
        digest = hashlib.blake2b(encode(f"{self._address.schema}.{scope}"), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)
