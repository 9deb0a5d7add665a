"""Makes a fork wait for a quiet moment, so that the child inherits nothing half-done.

A child gets copies of its parent's locks and connections, but not the threads that would release
them. So work that holds one runs in `postponed()`, and whoever keeps one between calls is `tell`ed.
"""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import MethodType
from typing import Any, Literal, TypeAlias, cast
from weakref import WeakKeyDictionary

PATIENCE_SECONDS = 30.0

Moment: TypeAlias = Literal["before", "in child"]


class _Gate:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._inside: Counter[int] = Counter()
        self._forking: set[int] = set()
        self._listeners: dict[Moment, WeakKeyDictionary[object, Callable[[Any], None]]] = {
            "before": WeakKeyDictionary(),
            "in child": WeakKeyDictionary(),
        }

    @contextmanager
    def postponed(self) -> Iterator[None]:
        """Other threads' forks wait until this block ends. Blocks may nest."""
        thread = threading.get_ident()
        with self._changed:
            # A finalizer may get here on the very thread that is forking.
            while self._forking and thread not in self._inside and thread not in self._forking:
                self._changed.wait()
            self._inside[thread] += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside[thread] -= 1
                if not self._inside[thread]:
                    del self._inside[thread]
                    self._changed.notify_all()

    def tell(self, moment: Moment, method: Callable[[], None]) -> None:
        """Call a bound method at every fork, for as long as its object lives."""
        bound = cast(MethodType, method)
        with self._changed:
            self._listeners[moment][bound.__self__] = bound.__func__

    def close(self) -> None:
        self._changed.acquire()
        self._forking.add(thread := threading.get_ident())
        self._changed.wait_for(lambda: self._inside.keys() <= {thread}, PATIENCE_SECONDS)
        self._announce("before")

    def open_in_parent(self) -> None:
        self._forking.discard(threading.get_ident())
        self._changed.notify_all()
        self._changed.release()

    def open_in_child(self) -> None:
        thread = threading.get_ident()
        self._changed, self._forking = threading.Condition(), set()
        self._inside = +Counter({thread: self._inside[thread]})
        self._announce("in child")

    def _announce(self, moment: Moment) -> None:
        for owner, function in list(self._listeners[moment].items()):
            function(owner)


_gate = _Gate()
postponed, tell = _gate.postponed, _gate.tell

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_gate.close,
        after_in_parent=_gate.open_in_parent,
        after_in_child=_gate.open_in_child,
    )
