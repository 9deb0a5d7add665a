"""The indexes of the scopes in use, each brought up to date before it is handed out."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from slm_core import forks
from slm_core.index.scope import ScopeIndex
from slm_core.settings import Settings
from slm_core.storage.protocol import Head, Reader, Storage, Writer

_LOCKS = 64
_ABSENT = Head(epoch=-1, revision=0, embedder="", dimensions=0, passages=0)


class IndexCache:
    def __init__(self, storage: Storage, settings: Settings) -> None:
        self._storage = storage
        self._budget = settings.cache_bytes
        chosen = settings.resident_passages
        self._resident_passages = storage.resident_passages if chosen is None else chosen
        self._idle: OrderedDict[str, tuple[ScopeIndex, int]] = OrderedDict()
        self._lifetimes: WeakKeyDictionary[ScopeIndex, object] = WeakKeyDictionary()
        self._renew_locks()
        forks.tell("in child", self._renew_locks)

    @contextmanager
    def reading(self, scope: str) -> Iterator[tuple[Reader, ScopeIndex]]:
        """A snapshot of the scope, and its index as of that snapshot."""
        # The lock comes first, so that no snapshot is older than the index it is used with.
        with forks.postponed(), self._lock_of(scope), self._storage.reading(scope) as reader:
            index = self._current(reader)
            yield reader, index
            self._keep(scope, index)

    @contextmanager
    def writing(self, scope: str) -> Iterator[tuple[Writer, ScopeIndex]]:
        """A transaction, and the index as of its start, for writes that a filter decides."""
        # A writer has the latest state anyway, and recalls should not queue while it waits.
        with self._storage.writing(scope) as writer, self._lock_of(scope):
            index = self._current(writer)
            yield writer, index
            self._keep(scope, index)

    @contextmanager
    def last_seen(self, scope: str) -> Iterator[ScopeIndex | None]:
        """The index as it was left, without asking storage. Good for a guess, and no more."""
        with forks.postponed(), self._lock_of(scope):
            yield self._idle.get(scope, (None, 0))[0]

    def drop(self, scope: str) -> None:
        with self._lock_of(scope):
            self._take(scope)

    def clear(self) -> None:
        with self._lock:
            self._idle.clear()
            self._bytes = 0

    def _current(self, reader: Reader) -> ScopeIndex:
        # An index is out of the cache while in use, so one that fails half-way is not kept.
        index = self._take(reader.scope)
        since = index.head.revision if index else None
        head, changed = reader.catch_up(since, self._resident_passages)
        head = head or _ABSENT
        resident = head.passages <= self._resident_passages
        if index and self._lifetimes[index] != reader.lifetime():
            index = None
        if index and index.head == head:
            return index
        if index and changed and _can_follow(index, head, resident):
            index.follow(reader, head, changed)
            return index
        del index  # frees its memory before the next is loaded
        loaded = ScopeIndex(reader, head, resident=resident)
        self._lifetimes[loaded] = reader.lifetime()
        return loaded

    def _take(self, scope: str) -> ScopeIndex | None:
        with self._lock:
            index, size = self._idle.pop(scope, (None, 0))
            self._bytes -= size
            return index

    def _keep(self, scope: str, index: ScopeIndex) -> None:
        with self._lock:
            self._idle[scope] = index, index.nbytes
            self._bytes += self._idle[scope][1]
            while self._bytes > self._budget and len(self._idle) > 1:
                self._bytes -= self._idle.popitem(last=False)[1][1]

    def _lock_of(self, scope: str) -> threading.Lock:
        return self._scope_locks[hash(scope) % _LOCKS]

    def _renew_locks(self) -> None:
        """A lock that another thread held at a fork would never be released in the child."""
        self._lock = threading.Lock()
        self._scope_locks = [threading.Lock() for _ in range(_LOCKS)]
        self._bytes = sum(size for _, size in self._idle.values())


def _can_follow(index: ScopeIndex, head: Head, resident: bool) -> bool:
    retired = len(index.catalog) - int(index.catalog.alive.sum())
    return (
        index.head.epoch == head.epoch
        and index.passages.resident == resident
        and retired <= 64 + len(index.catalog) // 4
    )
