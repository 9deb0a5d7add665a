"""The lifecycle: Langevin dynamics on the Poincaré ball, solved exactly. Time is in days.

A memory starts at the origin and drifts outwards in the potential

    U(r) = r²/(2v) + (D−1) ln(sinh r / r)

whose log term cancels the growth of hyperbolic volume. That makes its distance r from the origin a
radial Ornstein–Uhlenbeck process, with stationary law r/√v ~ χ_D and a closed-form step over any
gap. The well widens from v₀ to v∞ while the memory lies idle.

An anchor holds the radius at the last event and the noise of the step that follows. The radius at
any later time is a function of the anchor alone, so it cannot matter how often it is evaluated.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

DIMENSION = 32
RATE = 0.25
STATES = ("active", "warm", "cold", "archived")
STATE_RADII = 2 * np.arctanh([0.3, 0.55, 0.8])
NEVER_ARCHIVED_FROM = 0.8
_PULL_ON_ACCESS = 0.1

ANCHOR = np.dtype(
    [
        ("time", "<f8"),  # of the last event, in days since the epoch
        ("r0", "<f4"),  # the radius then
        ("idle0", "<f4"),  # days without an access by then
        ("g", "<f4"),  # noise along the radius, N(0, 1)
        ("c", "<f4"),  # squared noise across it, χ² with D−1 degrees of freedom
        ("accesses", "<u4"),
        ("importance", "<f8"),
        ("relevance", "<f4"),
    ]
)

Anchors = NDArray[np.void]
Floats = NDArray[np.float64]


def created(day: ArrayLike, importance: ArrayLike, rng: np.random.Generator) -> Anchors:
    """Anchors at the origin, one for each day and importance (which broadcast)."""
    anchors = np.zeros(np.broadcast(np.atleast_1d(day), importance).shape, ANCHOR)
    anchors["time"], anchors["importance"] = day, importance
    return _with_new_noise(anchors, rng)


def radius(anchors: Anchors, day: ArrayLike) -> Floats:
    """The hyperbolic distance from the origin: r = sqrt((a·r₀ + s·g)² + s²·c), a = e^(−θt)."""
    gap = _gap(anchors, day)
    variance = step_variance(anchors, gap)
    along = np.exp(-RATE * gap) * anchors["r0"] + np.sqrt(variance) * anchors["g"]
    return np.asarray(np.sqrt(along**2 + variance * anchors["c"]))


def states(anchors: Anchors, day: ArrayLike) -> NDArray[np.int8]:
    """Indices into STATES."""
    codes = np.searchsorted(STATE_RADII, radius(anchors, day), side="right")
    furthest = np.where(anchors["importance"] >= NEVER_ARCHIVED_FROM, 2, 3)
    return np.asarray(np.minimum(codes, furthest), dtype=np.int8)


def accessed(anchors: Anchors, day: ArrayLike, rng: np.random.Generator) -> Anchors:
    """The anchors after a use, which pulls a memory in and makes it drift more slowly."""
    moved = _moved_to(anchors, day, rng)
    moved["r0"] *= _PULL_ON_ACCESS
    moved["idle0"] = 0
    moved["accesses"] += 1
    return moved


def reweighted(
    anchors: Anchors,
    day: ArrayLike,
    rng: np.random.Generator,
    *,
    importance: ArrayLike | None = None,
    relevance: ArrayLike | None = None,
) -> Anchors:
    """The anchors after a change of importance or relevance, both in 0..1. Nothing jumps."""
    moved = _moved_to(anchors, day, rng)
    if importance is not None:
        moved["importance"] = importance
    if relevance is not None:
        moved["relevance"] = relevance
    return moved


def well(anchors: Anchors) -> tuple[Floats, Floats, Floats]:
    """v₀, v∞ and τ of the well's width v(idle) = v∞ − (v∞−v₀)·e^(−idle/τ)."""
    importance = anchors["importance"]
    use = 1 + np.log1p(anchors["accesses"])
    strength = use * (0.5 + importance) * (1 + anchors["relevance"])
    widest = 9 / DIMENSION * np.exp(-6 * np.maximum(0, importance - 0.5))
    return 0.1 / (DIMENSION * strength), widest, 150 * strength


def step_variance(anchors: Anchors, gap: Floats) -> Floats:
    """s², the variance per dimension that the noise adds over the gap."""
    narrowest, widest, patience = well(anchors)
    kept = np.exp(-2 * RATE * gap)
    still_narrow = (widest - narrowest) * np.exp(-anchors["idle0"] / patience)
    lag = (np.exp(-gap / patience) - kept) / (1 - 1 / (2 * RATE * patience))
    return np.asarray(np.maximum(0, widest * (1 - kept) - still_narrow * lag))


def potential_slope(r: Floats, width: float | Floats) -> Floats:
    """U′(r) in a well of width v."""
    r = np.maximum(r, 1e-6)
    return np.asarray(r / width + (DIMENSION - 1) * (1 / np.tanh(r) - 1 / r))


def _gap(anchors: Anchors, day: ArrayLike) -> Floats:
    """A clock that runs backwards leaves a memory where it is."""
    return np.asarray(np.maximum(0, np.asarray(day, dtype=np.float64) - anchors["time"]))


def _moved_to(anchors: Anchors, day: ArrayLike, rng: np.random.Generator) -> Anchors:
    moved, gap = anchors.copy(), _gap(anchors, day)
    moved["r0"] = radius(anchors, day)
    moved["idle0"] += gap
    moved["time"] += gap
    return _with_new_noise(moved, rng)


def _with_new_noise(anchors: Anchors, rng: np.random.Generator) -> Anchors:
    anchors["g"] = rng.standard_normal(anchors.shape)
    anchors["c"] = rng.chisquare(DIMENSION - 1, anchors.shape)
    return anchors
