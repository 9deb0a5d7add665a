"""Maximal marginal relevance."""

import numpy as np

from slm_core.records import Floats


def diverse(relevance: Floats, vectors: Floats, count: int, diversity: float) -> list[int]:
    """Picks the most relevant, then each time the best balance of relevance and novelty."""
    picked: list[int] = []
    worth, likeness = relevance.astype(float), np.full(len(relevance), -1.0)
    while len(picked) < min(count, len(relevance)):
        picked.append(int(worth.argmax()))
        likeness = np.maximum(likeness, vectors @ vectors[picked[-1]])
        worth = (1 - diversity) * relevance - diversity * likeness
        worth[picked] = -np.inf
    return picked
