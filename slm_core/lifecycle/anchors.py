"""Moves memories' Langevin anchors when something happens to them."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slm_core.geometry import langevin
from slm_core.records import CONVERSATION, DAY, STATES, Row, to_micros
from slm_core.storage.protocol import Writer


def anchored(rows: Sequence[Row]) -> list[Row]:
    """The rows, with an anchor for each that ages and has none. Neglect counts from `at`."""
    new = [row for row in rows if row.record.collection == CONVERSATION and not row.anchor]
    days = np.minimum([to_micros(row.record.at) / DAY for row in new], _today())
    importance = np.array([row.record.importance for row in new])
    created = langevin.created(days, importance, np.random.default_rng())
    anchors = {row.key: anchor.tobytes() for row, anchor in zip(new, created, strict=True)}
    return [replace(row, anchor=anchors[row.key]) if row.key in anchors else row for row in rows]


def reweighted(row: Row, **weights: float) -> Row:
    """The row after a change of its importance or relevance."""
    if not row.anchor:
        return row
    anchors = langevin.reweighted(
        _unpacked([row.anchor]), _today(), np.random.default_rng(), **weights
    )
    return replace(row, anchor=anchors.tobytes())


def record_accesses(writer: Writer, days_by_key: dict[int, list[float]]) -> None:
    """Pull memories inward, once for each time they were recalled."""
    stored = writer.anchors(list(days_by_key))
    anchors, chance = _unpacked([anchor for *_, anchor in stored]), np.random.default_rng()
    visits = [days_by_key[key] for key, *_ in stored]
    for turn in range(max(map(len, visits), default=0)):
        places = [place for place, days in enumerate(visits) if len(days) > turn]
        days = np.array([visits[place][turn] for place in places])
        anchors[places] = langevin.accessed(anchors[places], days, chance)
    writer.set_anchors(
        [(key, new.tobytes()) for (key, *_), new in zip(stored, anchors, strict=True)]
    )
    _relabel(writer, stored, langevin.states(anchors, np.array([max(days) for days in visits])))


def refresh_states(writer: Writer, day: float) -> dict[str, int]:
    """Label each memory by where it has drifted, and count the labels. No anchor moves."""
    stored = writer.anchors(None)
    states = langevin.states(_unpacked([anchor for *_, anchor in stored]), day)
    _relabel(writer, stored, states)
    return dict(zip(STATES, np.bincount(states, minlength=len(STATES)).tolist(), strict=True))


def _relabel(
    writer: Writer, stored: Sequence[tuple[int, int, bytes]], states: NDArray[Any]
) -> None:
    pairs = zip(stored, states.tolist(), strict=True)
    writer.set_states([(key, new) for (key, old, _), new in pairs if new != old])


def _unpacked(anchors: Sequence[bytes]) -> NDArray[Any]:
    return np.frombuffer(bytearray().join(anchors), langevin.ANCHOR)


def _today() -> float:
    return time.time() / 86_400
