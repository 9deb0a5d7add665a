"""The Poincaré ball of curvature −1. Points are rows with |x| < 1.

The lifecycle takes the exact step of langevin.py. The integrator here simulates the same equation
on the ball itself, and is the independent check of that step.
"""

import numpy as np

from slm_core.geometry.langevin import RATE, Floats, potential_slope

_TINY = 1e-15


def conformal_factor(x: Floats) -> Floats:
    """λ = 2 / (1 − |x|²), as a column."""
    return 2 / (1 - _dot(x, x))


def mobius_add(x: Floats, y: Floats) -> Floats:
    """x ⊕ y = ((1 + 2x·y + |y|²) x + (1 − |x|²) y) / (1 + 2x·y + |x|²|y|²)."""
    xy, xx, yy = _dot(x, y), _dot(x, x), _dot(y, y)
    return ((1 + 2 * xy + yy) * x + (1 - xx) * y) / np.maximum(1 + 2 * xy + xx * yy, _TINY)


def distance(x: Floats, y: Floats) -> Floats:
    """2 asinh(|x − y| / sqrt((1 − |x|²)(1 − |y|²))), which stays accurate near the boundary."""
    stretch = np.sqrt(conformal_factor(x) * conformal_factor(y)) / 2
    return np.asarray(2 * np.arcsinh(np.sqrt(_dot(x - y, x - y)) * stretch)[..., 0])


def exp_map(x: Floats, tangent: Floats) -> Floats:
    """Where the geodesic from x with this velocity is at time 1: x ⊕ tanh(λ|u|/2) u/|u|."""
    length = _norm(tangent)
    reach = np.minimum(np.tanh(conformal_factor(x) * length / 2), 1 - 1e-12)
    return mobius_add(x, reach * tangent / length)


def log_map(x: Floats, y: Floats) -> Floats:
    """The velocity at x that reaches y at time 1; the inverse of exp_map."""
    towards = mobius_add(-x, y)
    return distance(x, y)[..., None] / conformal_factor(x) * towards / _norm(towards)


def geodesic_step(x: Floats, width: float, days: float, rng: np.random.Generator) -> Floats:
    """One step of dξ = −θv grad U dt + sqrt(2θv) dB. Its bias grows with the step.

    The step follows a geodesic, so it needs no Itô correction.
    """
    r = distance(np.zeros_like(x), x)[..., None]
    diffusion = RATE * width * days
    drift = -diffusion * potential_slope(r, width) * x / _norm(x)
    noise = np.sqrt(2 * diffusion) * rng.standard_normal(x.shape)
    return exp_map(x, (drift + noise) / conformal_factor(x))


def _dot(x: Floats, y: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", x, y))[..., None]


def _norm(x: Floats) -> Floats:
    return np.maximum(np.sqrt(_dot(x, x)), _TINY)
