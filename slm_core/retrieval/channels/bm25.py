"""Keywords: Okapi BM25 over whole memories, with the scope's own statistics."""

import numpy as np

from slm_core.records import Floats
from slm_core.retrieval.search import Search

K1 = 1.2
B = 0.75


def scores(search: Search) -> Floats:
    index, (idf, terms, rows, counts, _) = search.index, search.matches
    damping = K1 * (1 - B + B * index.term_counts[rows] / index.mean_terms)
    gains = idf[terms] * counts * (K1 + 1) / (counts + damping)
    return np.bincount(rows, gains, len(index.catalog)).astype(np.float64, copy=False)
