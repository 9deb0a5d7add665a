"""What the reranker knows about each candidate."""

import numpy as np

from slm_core.records import Floats
from slm_core.retrieval.late import Interaction
from slm_core.retrieval.pool import Pool


def measure(pool: Pool, late: Interaction) -> dict[str, Floats]:
    search, rows = pool.search, pool.rows
    vectors = search.index.vectors(search.reader, late.passages)
    return {
        "tokens": late.weights @ late.matches,
        "fisher": vectors @ search.direction,
        "cosine": vectors @ search.encoding.vector,
        "time": pool.channel_scores.get("time", np.zeros(len(search.allowed)))[rows],
    }
