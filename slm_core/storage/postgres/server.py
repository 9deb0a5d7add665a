"""Connections to one server, and transactions that wait for it as seldom as they can."""

import selectors
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeAlias

import psycopg
from psycopg.adapt import AdaptersMap, Dumper
from psycopg.pq import Format
from psycopg.types.numeric import Int8BinaryDumper
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from slm_core import forks
from slm_core.errors import StorageError
from slm_core.storage import sql
from slm_core.storage.postgres.address import Address

Connection: TypeAlias = psycopg.Connection[Any]

BUSY = "Another long write holds this scope. Try again when that has ended."
_CONNECTIONS = 10
_WRITERS = 7  # a writer may wait for a recall, so recalls must always find a connection
_GLANCE_SECONDS = 0.25
_inherited: list[object] = []


class Packed(bytes):
    """A value in the binary form of whichever type the statement expects."""


class _PackedDumper(Dumper):
    format = Format.BINARY

    def dump(self, obj: Packed) -> bytes:
        return obj


_ADAPTERS = AdaptersMap(psycopg.adapters)
_ADAPTERS.register_dumper(Packed, _PackedDumper)
_ADAPTERS.register_dumper(int, Int8BinaryDumper)  # else each size of number prepares a statement


class Server:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._options: dict[str, Any] = address.parameters | {
            "autocommit": True,
            "cursor_factory": psycopg.RawCursor,
            "context": _ADAPTERS,
        }
        self._closed = False
        self._pool = self._new_pool()
        forks.tell("in child", self._after_fork)

    @contextmanager
    def session(self) -> Iterator[Connection]:
        """A connection of its own, for what cannot run in a transaction."""
        with self._explained(), psycopg.connect(**self._options) as connection:
            yield connection

    @contextmanager
    def transaction(self, begin: str) -> Iterator[Connection]:
        """Statements are pipelined: the server is waited for only when a result is read."""
        with forks.postponed(), self._explained(), self._connection() as connection:
            pipeline = ExitStack()
            pipeline.enter_context(connection.pipeline())
            try:
                connection.execute(begin)
                yield connection
                connection.execute("COMMIT")
                pipeline.close()
            except BaseException:
                with suppress(psycopg.Error):
                    pipeline.close()
                with suppress(psycopg.Error):
                    connection.rollback()
                raise

    @contextmanager
    def turn_to_write(self, *, wait: bool) -> Iterator[None]:
        with forks.postponed():
            writers = self._writers
            if not writers.acquire(timeout=sql.WAIT_SECONDS if wait else 0):
                raise StorageError(BUSY)
            try:
                yield
            finally:
                writers.release()

    def close(self) -> None:
        """Transactions that have begun will finish. No other will begin."""
        self._closed = True
        self._pool.close()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        pool, deadline = self._pool, time.monotonic() + sql.WAIT_SECONDS
        while not (connection := self._take(pool)):
            if time.monotonic() > deadline:
                raise StorageError(f"All {_CONNECTIONS} connections to {self.address} stay busy.")
        try:
            yield connection
        finally:
            pool.putconn(connection)

    def _take(self, pool: ConnectionPool[Connection]) -> Connection | None:
        if pool.closed:
            pool.open()  # on first use, so that a forked child that never asks starts no threads
        try:
            connection = pool.getconn(_GLANCE_SECONDS)
        except PoolTimeout:
            if self._refused.is_set():  # the pool keeps the reason to itself
                psycopg.connect(**self._options).close()
                self._refused.clear()
            return None
        if _was_hung_up_on(connection):
            connection.close()
            pool.putconn(connection)
            return None
        return connection

    def _new_pool(self) -> ConnectionPool[Connection]:
        self._writers = threading.Semaphore(_WRITERS)
        self._refused = refused = threading.Event()
        return ConnectionPool(
            kwargs=self._options,
            name="slm-memory",
            min_size=0,
            max_size=_CONNECTIONS,
            num_workers=1,
            open=False,
            reconnect_timeout=0,  # no long back-off: the next call tries again
            reconnect_failed=lambda _: refused.set(),
        )

    def _after_fork(self) -> None:
        _inherited.append(self._pool)  # closing it would end the parent's sessions
        self._pool = self._new_pool()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        if self._closed:
            raise StorageError(sql.CLOSED)
        try:
            yield
        except PoolClosed as error:
            raise StorageError(sql.CLOSED) from error
        except psycopg.errors.LockNotAvailable as error:
            raise StorageError(BUSY) from error
        except psycopg.Error as error:
            # The server's details can quote a row, and so a user's text.
            cause = error.diag.message_primary or " ".join(str(error).split())
            raise StorageError(f"Cannot use {self.address}: {cause}") from None


def _was_hung_up_on(connection: Connection) -> bool:
    """An idle connection has something to read only if the server has ended it."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))
