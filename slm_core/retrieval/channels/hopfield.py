"""Association: one Hopfield step draws the query towards the memories that it resembles."""

from slm_core.geometry.hopfield import refine
from slm_core.geometry.vectors import unit
from slm_core.index.arrays import best
from slm_core.records import Floats
from slm_core.retrieval.search import UNSCORED, Search

_PATTERNS = 100  # the softmax leaves next to no weight for the rest


def scores(search: Search) -> Floats:
    nearest = best(search.similarity, _PATTERNS)
    nearest = nearest[search.similarity[nearest] > UNSCORED]
    recalled = refine(search.direction, search.index.vectors(search.reader, nearest))
    direction = search.index.metric(search.reader).direction(unit(recalled))
    return search.by_memory(search.scan(direction, search.allowed)) - UNSCORED
