"""The Fisher metrics: one pooled over a scope, and one that each memory learns from feedback."""

import numpy as np

from slm_core.geometry.vectors import unit
from slm_core.records import Floats

_RIDGE = 3.0
_PRIOR_MEMORIES = 50
_PRIOR_QUERIES = 10


class PooledMetric:
    """The Fisher metric of a Gaussian fitted to a scope's unit vectors.

    Directions in which all memories vary count for less, so the scope's small talk cannot drown
    what sets one memory apart. Fifty isotropic pseudo-memories make it plain cosine at first.
    """

    def __init__(self, sample: Floats) -> None:
        count, dimensions = sample.shape
        weight = count + _PRIOR_MEMORIES
        self._mean = sample.sum(axis=0) / weight
        spread = (sample - self._mean) / weight**0.5
        prior = _PRIOR_MEMORIES / weight / dimensions
        variances = np.einsum("nd,nd->d", spread, spread) + prior
        self._deviations = np.sqrt(variances)
        ridge = prior + _RIDGE * float(variances.mean())
        # With few memories, Woodbury's identity spares the inverse of a d × d matrix.
        self._spread = spread if count < dimensions else None
        gram = spread @ spread.T if count < dimensions else spread.T @ spread
        self._inverse = np.linalg.inv(gram + ridge * np.eye(len(gram), dtype=np.float32))

    def direction(self, query: Floats) -> Floats:
        """(C + ridge·I)⁻¹ (q − m), of length 1. Its inner product with a memory is the score."""
        offset = query - self._mean
        if self._spread is None:
            return unit(self._inverse @ offset)
        return unit(offset - (self._inverse @ (self._spread @ offset)) @ self._spread)

    def standardise(self, vectors: Floats) -> Floats:
        """Unit vectors in the coordinates that `learned_score` works in."""
        return unit((vectors - self._mean) / self._deviations)

    @property
    def nbytes(self) -> int:
        return self._inverse.nbytes + (0 if self._spread is None else self._spread.nbytes)


def learned_variances(memory: Floats, confirmed: Floats) -> Floats:
    """A memory's variances: wide where the queries it answered differed from it."""
    squares = ((confirmed - memory) ** 2).sum(axis=0)
    variances: Floats = (_PRIOR_QUERIES / len(memory) + squares) / (_PRIOR_QUERIES + len(confirmed))
    return variances


def learned_score(query: Floats, memory: Floats, variances: Floats) -> float:
    """How much nearer than a random query this one is: the cosine, if variances are equal.

    The weights have determinant 1, and a random query scores 0, so that feedback changes which
    queries find a memory and not how often it is found.
    """
    weights = np.exp(np.log(variances).mean()) / variances
    by_chance = 1 / len(memory) + memory**2
    return float(weights @ (by_chance - (query - memory) ** 2) / 2)
