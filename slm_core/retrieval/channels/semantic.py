"""Meaning: the query's vector against each passage's, under the scope's pooled Fisher metric."""

from slm_core.records import Floats
from slm_core.retrieval.search import UNSCORED, Search


def scores(search: Search) -> Floats:
    return search.meaning - UNSCORED
