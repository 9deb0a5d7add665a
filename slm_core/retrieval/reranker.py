"""Turns signals into an order and into calibrated scores."""

import numpy as np

from slm_core.records import Floats


def logits(signals: dict[str, Floats]) -> Floats:
    return 10 * signals["tokens"] + 5 * signals["fisher"] + 2 * signals["time"]


def relevance(signals: dict[str, Floats]) -> Floats:
    evidence = 6 * signals["tokens"] + 6 * signals["cosine"] - 4.5
    scores: Floats = 1 / (1 + np.exp(-evidence))
    return scores
