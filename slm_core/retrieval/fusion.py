"""Weighted reciprocal rank fusion, with weights that follow the type of the query."""

from collections.abc import Mapping

import numpy as np

from slm_core.records import Floats, Ints
from slm_core.settings import CHANNELS

K = 60

_BASE = (1.2, 1.0, 1.3, 1.0)
_BY_QUERY_TYPE = {  # semantic, BM25, graph, time
    "temporal": (0.8, 1.5, 0.8, 2.0),
    "multi-hop": (1.0, 0.8, 2.0, 0.5),
    "aggregation": (1.2, 1.5, 1.0, 0.5),
    "opinion": (1.8, 0.6, 0.8, 0.3),
    "factual": (1.2, 1.4, 1.0, 0.6),
    "entity": (1.0, 1.5, 1.2, 0.5),
    "general": (1.0, 1.0, 1.0, 1.0),
}
WEIGHTS = {
    query_type: dict(zip(CHANNELS, np.multiply(_BASE, factors).tolist(), strict=True))
    for query_type, factors in _BY_QUERY_TYPE.items()
}


def fuse(rankings: Mapping[str, Ints], query_type: str, rows: int) -> Floats:
    """Σ weight / (K + rank) for each of the scope's rows. Other channels weigh 1."""
    fused = np.zeros(rows, np.float32)
    for channel, ranking in rankings.items():
        if len(ranking):
            weight = WEIGHTS[query_type].get(channel, 1.0)
            fused[ranking] += weight / np.arange(K + 1, K + 1 + len(ranking))
    return fused
