"""An inverted index over hashed words that takes additions cheaply."""

from collections.abc import Sequence

import numpy as np

from slm_core.index.arrays import extended, ranges
from slm_core.records import Ints

_UNSORTED_LIMIT = 1_024


class Postings:
    """Which passages hold which hashes: a sorted body, and a short tail that is scanned."""

    def __init__(self) -> None:
        self.lengths: Ints = np.empty(0, np.int32)
        self._starts: Ints = np.empty(0, np.int64)
        self._hashes: Ints = np.empty(0, np.int64)
        self._passages: Ints = np.empty(0, np.int32)
        self._order: Ints = np.empty(0, np.int32)
        self._sorted: Ints = np.empty(0, np.int64)

    def extend(self, packed: Sequence[bytes]) -> None:
        """Add passages, each given as its 64-bit hashes."""
        lengths = np.fromiter(map(len, packed), np.int32, len(packed)) // 8
        passages = len(self.lengths) + np.arange(len(packed))
        self._starts = extended(self._starts, len(self._hashes) + lengths.cumsum() - lengths)
        self.lengths = extended(self.lengths, lengths)
        self._hashes = extended(self._hashes, np.frombuffer(b"".join(packed), "<i8"))
        self._passages = extended(self._passages, passages.repeat(lengths))

    def find(self, hashes: Ints) -> tuple[Ints, Ints]:
        """Every occurrence of the hashes: which of them it is, and in which passage."""
        if len(self._hashes) - len(self._sorted) > _UNSORTED_LIMIT:
            self._sort_tail()
        starts = self._sorted.searchsorted(hashes)
        counts = self._sorted.searchsorted(hashes, side="right") - starts
        in_tail, offsets = np.nonzero(hashes[:, None] == self._hashes[len(self._sorted) :])
        which = np.concatenate([np.arange(len(hashes)).repeat(counts), in_tail])
        places = np.concatenate([self._order[ranges(starts, counts)], len(self._sorted) + offsets])
        return which, self._passages[places]

    def held_by(self, passages: Ints) -> tuple[Ints, Ints]:
        """Every hash in the passages: which of them holds it, and the hash."""
        lengths = self.lengths[passages]
        which = np.arange(len(passages)).repeat(lengths)
        return which, self._hashes[ranges(self._starts[passages], lengths)]

    @property
    def nbytes(self) -> int:
        return 24 * len(self._hashes) + 12 * len(self.lengths)

    def _sort_tail(self) -> None:
        done = len(self._sorted)
        order = (self._hashes[done:].argsort() + done).astype(np.int32)
        tail = self._hashes[order]
        if done:
            places = self._sorted.searchsorted(tail)
            order, tail = (
                np.insert(self._order, places, order),
                np.insert(self._sorted, places, tail),
            )
        self._order, self._sorted = order, tail
