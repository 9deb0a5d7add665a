"""Counts what a store holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from slm_core.engine import Engine
from slm_core.records import CONVERSATION, STATES, from_micros, to_micros
from slm_core.storage.codec import decode
from slm_core.storage.protocol import Mark, Outline


@dataclass(frozen=True, slots=True)
class Stats:
    """What some scopes hold. An expired memory counts only under `expired`."""

    memories: int
    scopes: dict[str, int]
    collections: dict[str, int]
    states: dict[str, int]
    """Of the conversation, as `maintain` and recalls last left them."""
    superseded: int
    expired: int
    oldest: datetime | None
    newest: datetime | None
    embedder: str
    bytes: int
    """Of the whole store."""


def stats(engine: Engine, scopes: Sequence[str]) -> Stats:
    now = to_micros(engine.instant(None, "now"))
    by_scope, by_collection = Counter[str](), Counter[str]()
    by_state = dict.fromkeys(map(str, STATES), 0)
    superseded = expired = 0
    extremes: list[int] = []
    for scope in scopes:
        with engine.storage.reading(scope) as reader:
            for chunk in reader.outlines(None):
                outlines = map(Outline._make, chunk)
                present = [each for each in outlines if each.expires is None or each.expires > now]
                expired += len(chunk) - len(present)
                for outline in present:
                    collection = decode(outline.collection)
                    by_scope[scope] += 1
                    by_collection[collection] += 1
                    by_state[STATES[outline.state]] += collection == CONVERSATION
                    superseded += bool(outline.marks & Mark.SUPERSEDED.value)
                times = extremes + [outline.at for outline in present]
                extremes = [min(times), max(times)] if times else []
    oldest, newest = [from_micros(at) for at in extremes] or (None, None)
    return Stats(
        memories=by_scope.total(),
        scopes=dict(by_scope),
        collections=dict(by_collection),
        states=by_state,
        superseded=superseded,
        expired=expired,
        oldest=oldest,
        newest=newest,
        embedder=engine.encoder.name,
        bytes=engine.storage.size(),
    )
