"""Counts recalls for the lifecycle, without making a recall wait for a write or fail with one."""

import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress

from slm_core import forks
from slm_core.errors import StorageError
from slm_core.lifecycle.anchors import record_accesses
from slm_core.storage.protocol import Storage

_DELAY_SECONDS = 5.0
_PENDING_RECALLS = 10_000
_VISITS_PER_FLUSH = 16  # the pull grows with the logarithm of the count, so more add little


class AccessLog:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._pending: deque[tuple[str, int, Sequence[int], float]] = deque(maxlen=_PENDING_RECALLS)
        self._timer: threading.Timer | None = None
        forks.tell("in child", self._leave_to_parent)

    def note(self, scope: str, epoch: int, keys: Sequence[int], day: float) -> None:
        self._pending.append((scope, epoch, keys, day))
        if not (self._timer and self._timer.is_alive()):
            timer = threading.Timer(_DELAY_SECONDS, self.flush)
            timer.daemon = True
            with suppress(RuntimeError):  # no new threads at exit, where `close` flushes
                timer.start()
                self._timer = timer

    def flush(self, *, wait: bool = False) -> None:
        """Write what is pending. What a busy or read-only store refuses stays pending."""
        recalls = defaultdict(list)
        while entry := self._next():
            recalls[entry[:2]].append(entry)
        for (scope, epoch), entries in recalls.items():
            days: dict[int, list[float]] = defaultdict(list)
            for *_, keys, day in entries:
                for key in keys:
                    days[key] = [*days[key], day][-_VISITS_PER_FLUSH:]
            try:
                with self._storage.writing(scope, wait=wait) as writer:
                    head, _ = writer.changes(None)
                    if head and head.epoch == epoch:  # else the keys mean other memories now
                        record_accesses(writer, days)
            except StorageError:
                self._pending.extend(entries)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            if self._timer is not threading.current_thread():
                self._timer.join()
        self.flush()

    def _leave_to_parent(self) -> None:
        self._pending.clear()
        self._timer = None

    def _next(self) -> tuple[str, int, Sequence[int], float] | None:
        try:
            return self._pending.popleft()
        except IndexError:
            return None
