"""What a slot's timeline says of its memories, remembered where replaying it would be slow."""

import threading
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from slm_core.consistency.facts import Fact
from slm_core.consistency.timeline import Timeline
from slm_core.records import Span

_LONG = 16
_REMEMBERED_FACTS = 20_000


class Verdict(NamedTuple):
    key: int
    span: Span
    by: str
    since: int


@dataclass
class _Replay:
    timeline: Timeline = field(default_factory=Timeline)
    bodies: list[Any] = field(default_factory=list)
    verdicts: frozenset[Verdict] = frozenset()


_replays: dict[tuple[str, int], _Replay] = {}
_lock = threading.Lock()


def verdicts(scope: str, slot: int, bodies: list[Any]) -> frozenset[Verdict]:
    """A replay is resumed only if the slot begins with the very facts that it has seen."""
    with _lock:
        replay = _replays.pop((scope, slot), None)
    if replay is None or replay.bodies != bodies[: len(replay.bodies)]:
        replay = _Replay()
    found = replay.verdicts.union(
        Verdict(fact.key, fact.span, by.id, max(by.said, fact.said))
        for body in bodies[len(replay.bodies) :]
        for fact, by, settled in replay.timeline.add(Fact.of(body))
        if settled
    )
    if len(bodies) >= _LONG:
        with _lock:
            if sum(len(other.bodies) for other in _replays.values()) > _REMEMBERED_FACTS:
                _replays.clear()
            _replays[scope, slot] = _Replay(replay.timeline, bodies, found)
    return found
