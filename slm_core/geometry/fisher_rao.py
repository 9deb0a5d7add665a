"""Diagonal Gaussians, each a mean and a standard deviation per dimension (the last axis)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def distance(mean_a: Floats, deviation_a: Floats, mean_b: Floats, deviation_b: Floats) -> Floats:
    """The exact Fisher–Rao distance: d² = 8 Σ asinh²(sqrt((Δμ² + 2Δσ²) / (8 σ₁σ₂)))."""
    apart = (mean_a - mean_b) ** 2 + 2 * (deviation_a - deviation_b) ** 2
    per_dimension = np.arcsinh(np.sqrt(apart / (8 * deviation_a * deviation_b)))
    return np.asarray(np.sqrt(8 * np.sum(per_dimension**2, axis=-1)))


def printed_variances(means: Floats) -> Floats:
    """The paper's variances, which fall linearly from 2 to 0.05 with |μ_k| / max|μ|."""
    size = np.abs(means)
    return np.asarray(2 - 1.95 * size / np.maximum(size.max(axis=-1, keepdims=True), 1e-12))


def printed_score(
    query: Floats, means: Floats, variances: Floats | None = None, *, temperature: float = 15
) -> Floats:
    """The paper's score, exp(−Σ (q − μ)² / σ² / T), for the ablation. Recall does not use it.

    It favours whichever memories have the largest variances; see docs/mathematics.md.
    """
    if variances is None:
        variances = printed_variances(means)
    return np.asarray(np.exp(-np.sum((query - means) ** 2 / variances, axis=-1) / temperature))
