"""Places memories on the Poincaré disc: outwards by neglect, and round it by subject."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slm_core.geometry import langevin
from slm_core.geometry.vectors import unit
from slm_core.records import Floats

_NO_STATE = -1
_SAMPLE = 2_048


def place_on_disc(
    anchors: Sequence[bytes], vectors: Sequence[bytes], day: float
) -> dict[str, list[float]]:
    """Each memory's state, radius and angle in turns. One that does not age has no state."""
    ageing = [at for at, anchor in enumerate(anchors) if anchor]
    unpacked = np.frombuffer(b"".join(anchors), langevin.ANCHOR)
    states, radii = np.full(len(anchors), _NO_STATE), np.zeros(len(anchors))
    states[ageing] = langevin.states(unpacked, day)
    radii[ageing] = np.tanh(langevin.radius(unpacked, day) / 2)
    turns = np.random.default_rng(0).random(len(anchors))
    if len(encoded := [at for at, vector in enumerate(vectors) if vector]) > 2:
        packed = np.frombuffer(b"".join(vectors), np.int8).reshape(len(encoded), -1)
        turns[encoded] = _bearings(packed).argsort().argsort() / len(encoded)
    return {
        "state": states.tolist(),
        "radius": radii.round(4).tolist(),
        "turn": turns.round(5).tolist(),
    }


def _bearings(vectors: NDArray[np.int8]) -> Floats:
    """Each vector's direction in the plane of the first two principal components."""
    sample = unit(vectors[:: len(vectors) // _SAMPLE + 1])
    centre = sample.mean(axis=0)
    plane = np.linalg.svd(sample - centre, full_matrices=False)[2][:2].T
    parts = np.array_split(vectors, len(vectors) // _SAMPLE + 1)
    points = np.concatenate([(unit(part) - centre) @ plane for part in parts])
    return np.asarray(np.arctan2(points[:, -1], points[:, 0]))
