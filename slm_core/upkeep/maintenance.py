"""Refreshes lifecycle states and removes what has expired, on request or on a timer."""

import logging
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta

from slm_core.engine import Engine
from slm_core.errors import SLMError
from slm_core.lifecycle.anchors import refresh_states
from slm_core.records import DAY, to_micros
from slm_core.writing.forgetting import remove


@dataclass(frozen=True, slots=True)
class Maintenance:
    """What `maintain` left behind."""

    states: dict[str, int]
    """How many memories of the conversation are in each state."""
    expired: int
    """How many memories it removed because their `expires_at` had passed."""


def maintain(engine: Engine, scope: str, now: datetime) -> Maintenance:
    engine.accesses.flush(wait=True)
    # A `now` in the future previews the states, which is harmless. It must not remove anything.
    deadline = to_micros(min(now, engine.instant(None, "now")))
    with engine.storage.writing(scope) as writer:
        expired = list(writer.rows(writer.expired(deadline)).values())
        remove(engine, writer, expired)
        states = refresh_states(writer, to_micros(now) / DAY)
    if expired:
        engine.storage.scrub()
    return Maintenance(states, len(expired))


class Maintainer(threading.Thread):
    """Maintains every scope of the store at an interval, until it is stopped."""

    def __init__(self, engine: Engine, interval: timedelta) -> None:
        super().__init__(name="slm-memory maintenance", daemon=True)
        self._engine, self._interval, self._stopping = engine, interval, threading.Event()

    def run(self) -> None:
        while not self._stopping.wait(self._interval.total_seconds()):
            try:
                for scope in self._engine.storage.scopes():
                    if not self._stopping.is_set():
                        maintain(self._engine, scope, self._engine.instant(None, "now"))
            except SLMError as error:
                logging.getLogger("slm_core").warning("Maintenance will be retried: %s", error)

    def stop(self) -> None:
        self._stopping.set()
        if self is not threading.current_thread():
            self.join()
