"""A modern Hopfield network whose stored patterns are the unit rows Z."""

import numpy as np

from slm_core.geometry.fisher_rao import Floats

BETA = 32.0


def refine(query: Floats, unit_rows: Floats, beta: float = BETA) -> Floats:
    """One update, Zᵀ softmax(βZy): the query moves towards the memories that it resembles."""
    if not len(unit_rows):
        return query
    logits = beta * (unit_rows @ query)
    weights = np.exp(logits - logits.max())
    return np.asarray(weights / weights.sum() @ unit_rows)


def energy(query: Floats, unit_rows: Floats, beta: float = BETA) -> float:
    """½|y|² − logsumexp(βZy)/β, which `refine` never raises."""
    return float(query @ query / 2 - np.logaddexp.reduce(beta * (unit_rows @ query)) / beta)
