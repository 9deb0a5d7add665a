"""Scenes: the turns of one session that stay on one subject."""

import numpy as np

from slm_core.index.scope import ScopeIndex
from slm_core.records import Ints
from slm_core.storage.protocol import Reader

_SAME_SCENE = 0.6
_STRETCH = 64  # a long session is read in stretches of this many turns


def scene_of(index: ScopeIndex, reader: Reader, row: int) -> Ints:
    """Each turn joins the scene whose first turn is nearest, or starts a new one."""
    catalog = index.catalog
    if not (catalog.in_session[row] and index.searchable[row]):
        return np.array([row])
    in_session = (catalog.sessions.of_row == catalog.sessions.of_row[row]) & index.searchable
    turns = catalog.chronological(np.flatnonzero(in_session))
    stretch, place = divmod(int((turns == row).argmax()), _STRETCH)
    turns = turns[stretch * _STRETCH :][:_STRETCH]
    vectors = index.vectors(reader, index.first_passage[turns])
    leaders: list[int] = []
    scenes = np.arange(len(turns))
    for turn, cosines in enumerate(vectors @ vectors.T):
        nearest = max(leaders, key=cosines.__getitem__, default=None)
        if nearest is not None and cosines[nearest] >= _SAME_SCENE:
            scenes[turn] = nearest
        else:
            leaders.append(turn)
    mates: Ints = turns[scenes == scenes[place]]
    return mates
