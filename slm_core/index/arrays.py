"""Small array tools that the index and the channels share."""

from collections.abc import Hashable, Iterable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slm_core.records import Ints

Value = TypeVar("Value", bound=Hashable)


def extended(array: NDArray[Any], more: ArrayLike) -> NDArray[Any]:
    """The array with more rows. It grows in place while the buffer under it has room."""
    rows = np.asarray(more, array.dtype)
    size = len(array) + len(rows)
    buffer = array.base
    if buffer is None or len(buffer) < size:
        buffer = np.empty((size + size // 2, *rows.shape[1:]), array.dtype)
        if len(array):
            buffer[: len(array)] = array
    buffer[len(array) : size] = rows
    return buffer[:size]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The runs `start, start + 1, ...` of these lengths, end to end."""
    ends = lengths.cumsum()
    runs: Ints = (starts - ends + lengths).repeat(lengths) + np.arange(ends[-1] if len(ends) else 0)
    return runs


def best(scores: NDArray[Any], count: int) -> Ints:
    """Where the highest scores are, highest first. Of equals, the later place wins."""
    places: Ints
    if len(scores) > 4 * count > 0:
        (places,) = (scores >= np.partition(scores, -count)[-count]).nonzero()
    else:
        places = np.arange(len(scores))
    return places[scores[places].argsort(kind="stable")[::-1][:count]]


class Codes(Generic[Value]):
    """A column of repeating values, kept as small numbers."""

    def __init__(self) -> None:
        self.of_row: Ints = np.empty(0, np.intp)  # NumPy indexes with any other type slowly
        self.of_value: dict[Value, int] = {}

    def extend(self, values: Iterable[Value]) -> None:
        known = self.of_value
        codes = [known.setdefault(value, len(known)) for value in values]
        self.of_row = extended(self.of_row, codes)

    def code(self, value: Value) -> int:
        return self.of_value.get(value, -1)
