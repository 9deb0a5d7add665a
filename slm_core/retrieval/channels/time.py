"""Time: memories said in the period that the query names, or that speak of it."""

import numpy as np

from slm_core.records import DAY, Floats, Ints
from slm_core.retrieval.search import UNSCORED, Search

_NEAR = 0.3
_MAX_PERIODS = 8


def scores(search: Search) -> Floats:
    if not search.query.periods:
        return np.zeros(len(search.index.catalog), np.float32)
    everything = np.arange(len(search.index.catalog))
    nearness = np.maximum(said_near(search, everything), speaks_of(search))
    near = (nearness > _NEAR) & search.allowed
    meaning = search.by_memory(search.scan(search.direction, near))
    return np.where(near & (meaning > UNSCORED), nearness * (1 + meaning) ** 2, 0)


def said_near(search: Search, rows: Ints, days: float = 3.0) -> Floats:
    """1 if said inside one of the query's periods, and a half this many days outside it."""
    at = search.index.catalog.at[rows]
    nearness = np.zeros(len(rows))
    for start, end in search.query.periods[:_MAX_PERIODS]:
        gap = np.maximum(np.maximum(start - at, at - end), 0) / (days * DAY)
        np.maximum(nearness, 1 / (1 + gap), out=nearness)
    return nearness


def speaks_of(search: Search) -> Floats:
    """For each row, how surely a time that it names falls in one of the query's periods."""
    passages = search.index.passages
    starts, ends = passages.periods.T
    surety = np.zeros(len(search.index.catalog))
    for start, end in search.query.periods[:_MAX_PERIODS]:
        overlap = np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)
        # The root keeps "last week" a fair match for one day of it, and "last year" a poor one.
        share = (overlap / np.maximum(ends - starts, 1)) ** 0.25
        np.maximum.at(surety, passages.rows[passages.period_passages], share)
    return surety
