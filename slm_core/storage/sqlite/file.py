"""One SQLite file: its connections, and the turns that threads and processes take on it."""

import ctypes
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from random import SystemRandom
from urllib.parse import quote

import apsw
import sqlite_vec

from slm_core import forks
from slm_core.errors import StorageError
from slm_core.storage import sql
from slm_core.storage.sqlite.failures import BUSY, DAMAGED, explained, failure

IN_MEMORY = ":memory:"
SCRUB_SECONDS = 20.0

_SCRUB_ATTEMPTS = 5
_IDLE_CONNECTIONS = 16
_SETTINGS = f"""
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON; -- on macOS, a plain fsync stops at the drive's cache
    PRAGMA secure_delete = ON; -- leaves copies of moved cells before SQLite 3.55
    PRAGMA journal_size_limit = {16 * 2**20};
"""
_chance = SystemRandom()  # leaves the caller's seeded generator alone
_forked_in_use: set[Path] = set()


def address(path: Path) -> str:
    """The path as SQLite's URI. Unlike `Path.as_uri`, it also suits Windows network shares."""
    return "file:" + quote(os.fsencode(path))


class File:
    def __init__(self, location: str) -> None:
        self.on_disk = location != IN_MEMORY
        self.path = Path(location)
        self._address = address(self.path) if self.on_disk else f"file:/{uuid.uuid4()}?vfs=memdb"
        self._identity = self._stat()[:2]
        self._idle: list[apsw.Connection] = []
        self._lent: set[apsw.Connection] = set()
        self._pinned = threading.local()
        self._turn = threading.Lock()
        self._times_emptied = 0
        self._closed = False
        # A database in memory lasts as long as one connection to it does.
        self._keeper = None if self.on_disk else self._connect("")
        forks.tell("before", self._close_idle)
        forks.tell("in child", self._after_fork)

    @property
    def writable(self) -> bool:
        places = (self.path, self.path.parent) if self.on_disk else ()
        return all(os.access(place, os.W_OK) for place in places)

    @property
    def logged_bytes(self) -> int | None:
        """The size of the write-ahead log, if there is one."""
        try:
            return Path(f"{self.path}-wal").stat().st_size
        except FileNotFoundError:
            return None

    @contextmanager
    def transaction(self, *, write: bool, wait: bool = True) -> Iterator[apsw.Connection]:
        if pinned := getattr(self._pinned, "connection", None):
            with explained(self.path):
                yield pinned
            return
        seconds = sql.WAIT_SECONDS if wait else 0.0
        with self.alone(seconds) if write else self.connection(seconds) as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            self._check_inheritance()
            connection.execute("COMMIT")

    @contextmanager
    def as_one_transaction(self) -> Iterator[None]:
        """Makes all of this thread's transactions in the block commit together."""
        with self.transaction(write=True) as connection:
            self._pinned.connection = connection
            try:
                yield
            finally:
                self._pinned.connection = None

    def use_write_ahead_log(self) -> None:
        deadline = time.monotonic() + sql.WAIT_SECONDS
        with self.alone(sql.WAIT_SECONDS) as connection:
            connection.pragma("page_size", 8192)
            # SQLite does not wait here for others who are making the same switch.
            while not _unless_busy(lambda: connection.pragma("journal_mode", "WAL")):
                if not _pause_before(deadline):
                    raise failure(self.path, BUSY)

    def empty_log(self) -> bool:
        """Move the log into the file and cut it to nothing. False if others prevent that."""
        emptied_before, deadline = self._times_emptied, time.monotonic() + sql.WAIT_SECONDS
        for _ in range(_SCRUB_ATTEMPTS):
            with self.alone(sql.WAIT_SECONDS) as connection:
                if self._times_emptied > emptied_before:  # another thread has done it for both
                    return True
                if _checkpointed(connection, SCRUB_SECONDS / _SCRUB_ATTEMPTS, deadline):
                    self._times_emptied += 1
                    return True
            if time.monotonic() > deadline:
                break
            time.sleep(SCRUB_SECONDS / 100)  # the attempt held up every writer
        return False

    @contextmanager
    def alone(self, seconds: float) -> Iterator[apsw.Connection]:
        """A connection for writing. Threads queue here, so only one of them polls the file."""
        with forks.postponed():
            turn = self._turn  # a fork inside the block gives the child a new one
            if not turn.acquire(timeout=seconds):
                raise failure(self.path, BUSY)
            try:
                with self.connection(seconds) as connection:
                    if self._stat()[:2] != self._identity:  # else the write would be lost
                        raise failure(self.path, "was replaced while it was open")
                    yield connection
            finally:
                turn.release()

    @contextmanager
    def connection(self, seconds: float) -> Iterator[apsw.Connection]:
        """A connection that waits this long for others' locks."""
        with forks.postponed(), explained(self.path):
            if self._closed:
                raise StorageError(sql.CLOSED)
            self._check_inheritance()
            try:
                connection, frozen = self._idle.pop(), False
            except IndexError:
                # Without the right to write, SQLite cannot make the log that even a reader needs.
                frozen = not self.writable and self.logged_bytes is None
                connection = self._connect("?immutable=1" if frozen else "")
            self._lent.add(connection)
            try:
                connection.set_busy_handler(_waiting(seconds))
                with self._unchanged() if frozen else nullcontext():
                    yield connection
            finally:
                self._take_back(connection, keep=not frozen)

    def close(self) -> None:
        """Transactions that have begun will finish. No other will begin."""
        with forks.postponed():
            self._closed = True
            self._close_idle()
            if self._keeper:
                self._keeper.close()

    def _connect(self, options: str) -> apsw.Connection:
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
        connection = apsw.Connection(self._address + options, flags=flags)
        try:
            connection.set_busy_handler(_waiting(sql.WAIT_SECONDS))
            connection.execute(_SETTINGS).fetchall()
            connection.enable_load_extension(True)
            connection.load_extension(sqlite_vec.loadable_path())
            connection.enable_load_extension(False)
        except BaseException as error:
            connection.close()
            if isinstance(error, apsw.SQLError):  # the header or the schema makes no sense
                raise failure(self.path, DAMAGED) from error
            raise
        return connection

    def _take_back(self, connection: apsw.Connection, *, keep: bool) -> None:
        if self.path in _forked_in_use:
            return
        # After a failure, an open transaction or a half-read cursor would hold on to its snapshot.
        clean = not connection.in_transaction and connection.txn_state() == apsw.SQLITE_TXN_NONE
        if keep and clean and len(self._idle) < _IDLE_CONNECTIONS:
            self._idle.append(connection)
        else:
            connection.close(force=True)  # which rolls back
        self._lent.discard(connection)
        if self._closed:
            self._close_idle()

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        """An immutable connection takes no locks, so a writer can only be noticed afterwards."""
        before = self._stat()
        yield
        if self._stat() != before:
            raise failure(self.path, "is read-only here, and changed while being read. Try again")

    def _stat(self) -> tuple[int, ...]:
        if not self.on_disk:
            return ()
        status = self.path.stat()
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns

    def _close_idle(self) -> None:
        # SQLite counts a file's POSIX locks per process. A child that inherited the count, but
        # not the locks, would let others delete the log that it is writing to.
        with suppress(IndexError):
            while True:
                self._idle.pop().close(force=True)

    def _after_fork(self) -> None:
        self._turn = threading.Lock()
        for connection in self._lent:
            _forked_in_use.add(self.path)
            # Closing it, even at exit, would roll back in memory that the parent shares.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))

    def _check_inheritance(self) -> None:
        if self.path in _forked_in_use:
            raise failure(
                self.path,
                "was in the middle of a long call when this process was forked, so only the "
                "parent can use it. Fork at another time, or use the spawn start method",
            )


def _checkpointed(connection: apsw.Connection, seconds: float, deadline: float) -> bool:
    """Keeps writers out for up to `seconds`, until the readers of the log have left."""
    # In short tries, because one long wait starves when new readers take over an old one's slot.
    connection.set_busy_handler(_waiting(seconds / 16))
    while seconds > 0:
        began = time.monotonic()
        busy, pages, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").get
        if not busy:
            return True
        if pages >= 0:
            seconds -= time.monotonic() - began
        elif not _pause_before(deadline):  # it never began, because another process was at it
            break
    return False


def _waiting(seconds: float) -> Callable[[int], bool]:
    """A busy handler. SQLite's own backs off, so who has waited longest has the worst chances."""
    deadline = 0.0

    def handler(attempts: int) -> bool:
        nonlocal deadline
        deadline = deadline if attempts else time.monotonic() + seconds
        return _pause_before(deadline)

    return handler


def _pause_before(deadline: float) -> bool:
    if time.monotonic() >= deadline:
        return False
    time.sleep(_chance.uniform(0.0002, 0.002))
    return True


def _unless_busy(action: Callable[[], object]) -> bool:
    try:
        action()
    except apsw.BusyError:
        return False
    return True
