"""Unit vectors and their compact forms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slm_core.records import Floats


def unit(vectors: NDArray[Any]) -> Floats:
    """Each row scaled to length 1, as float32. A zero row stays zero."""
    floats = vectors.astype(np.float32, copy=False)
    lengths = np.sqrt(np.einsum("...d,...d->...", floats, floats))
    scaled: Floats = floats / np.maximum(lengths, 1e-12)[..., None]
    return scaled


def quantise(vector: Floats) -> bytes:
    """The vector's direction, in one signed byte a dimension."""
    largest = max(float(np.abs(vector).max()), 1e-12)
    return bytes(np.rint(vector * (127 / largest)).astype(np.int8))


def dequantise(packed: bytes, dimensions: int) -> Floats:
    """Quantised vectors, end to end, as unit rows."""
    return unit(np.frombuffer(packed, np.int8).reshape(-1, dimensions))


def sign_bits(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    """Each row's signs, packed 64 to a word."""
    packed = np.packbits(vectors > 0, axis=-1)
    if spare := -packed.shape[-1] % 8:
        packed = np.pad(packed, ((0, 0), (0, spare)))
    return packed.view(np.uint64)


def hamming(rows: NDArray[np.uint64], columns: Sequence[NDArray[np.uint64]]) -> NDArray[np.uint16]:
    """How many bits differ between each of a few `rows` and each of many, given word by word."""
    distances = np.zeros((len(rows), len(columns[0])), np.uint16)
    for word, column in zip(rows.T, columns, strict=True):
        distances += np.bitwise_count(word[:, None] ^ column)
    return distances
