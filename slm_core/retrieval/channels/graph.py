"""Entities: activation spreads from the query's names, through memories, to the names in those."""

import numpy as np

from slm_core.index.arrays import best
from slm_core.index.scope import ScopeIndex
from slm_core.language.terms import hashes
from slm_core.records import Floats, Ints
from slm_core.retrieval.search import Search

HOPS = 3
DECAY = 0.7
_SEEDS = 4
_FRONTIER = 32  # the memories that pass activation on at each hop
_TIE_BREAK = 1e-3


def scores(search: Search) -> Floats:
    index = search.index
    # A speaker's name would mostly wake the greetings of others.
    names = hashes(name for name in search.query.entities if name not in search.subjects.names)
    frequency = np.bincount(_mentions(index, names)[0], minlength=len(names))
    rarest = [place for place in frequency.argsort(kind="stable") if frequency[place]][:_SEEDS]
    total = np.zeros(len(index.catalog), np.float32)
    if not rarest:
        return total
    meaning = _TIE_BREAK * search.meaning
    for seed in names[rarest]:
        total += _spread(index, seed, meaning)
    return np.where(total > 0, total + meaning, 0)


def _spread(index: ScopeIndex, seed: int, tie_break: Floats) -> Floats:
    activation = np.zeros(len(index.catalog), np.float32)
    names = np.array([seed])
    energy: Floats = np.ones(1)
    for hop in range(HOPS):
        which, rows = _mentions(index, names)
        frequency = np.bincount(which, minlength=len(names))
        passed = energy * np.log1p(index.size / np.maximum(frequency, 1)) / np.log1p(index.size)
        if hop:  # a hub would wake half the scope, which only the query's own names may do
            passed[frequency > max(50, index.size / 10)] = 0
        raised = rows[passed[which] > activation[rows] + _TIE_BREAK]
        np.maximum.at(activation, rows, passed[which].astype(np.float32))
        if hop == HOPS - 1 or not len(raised):
            break
        frontier = raised[best(activation[raised] + tie_break[raised], _FRONTIER)]
        passages = index.passages_of(frontier)
        holders, names = index.passages.entities.held_by(passages)
        # The frontier is sorted, so a name's first holder is its most active one.
        names, first = np.unique(names, return_index=True)
        energy = DECAY * activation[index.passages.rows[passages[holders[first]]]]
    return activation


def _mentions(index: ScopeIndex, names: Ints) -> tuple[Ints, Ints]:
    which, passages = index.passages.entities.find(names)
    rows = index.passages.rows[passages]
    live = index.searchable[rows]
    return which[live], rows[live]
