"""A scope's passages as columns, with what each channel searches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slm_core.geometry.vectors import sign_bits
from slm_core.index.arrays import extended
from slm_core.index.postings import Postings
from slm_core.language.cues import CUES
from slm_core.records import Floats, Ints, Span
from slm_core.storage.protocol import PASSAGES_PER_KEY, Head, Passage


class Passages:
    """A memory's passages lie side by side, in the order of the catalog's rows."""

    def __init__(self, head: Head, *, resident: bool) -> None:
        self.resident = resident
        """Whether the vectors are here, or only in the database."""
        self.ids: Ints = np.empty(0, np.int64)
        self.rows: Ints = np.empty(0, np.intp)
        self.cues: NDArray[Any] = np.empty(0, CUES)
        self.terms = Postings()
        self.entities = Postings()
        self.periods: Ints = np.empty((0, 2), np.int64)
        self.period_passages: Ints = np.empty(0, np.int32)
        room = resident * head.passages * 9 // 8  # so that loading does not copy as it grows
        self.vectors: Ints = np.empty((room, head.dimensions), np.int8)[:0]
        self.vector_lengths: Floats = np.empty(0, np.float32)
        self.vector_signs: list[NDArray[np.uint64]] = []
        """An array for each 64 dimensions, which is the order that scans read them in."""

    def __len__(self) -> int:
        return len(self.ids)

    def extend(self, passages: Sequence[Passage], row_keys: Ints, first_row: int) -> None:
        """Add passages of the rows from `first_row` on, whose keys rise as `row_keys`."""
        keys, numbers, cues, terms, entities, periods, vectors = zip(*passages, strict=True)
        places = len(self) + np.arange(len(keys))
        self.ids = extended(self.ids, np.array(keys) * PASSAGES_PER_KEY + numbers)
        self.rows = extended(self.rows, first_row + row_keys.searchsorted(keys))
        self.cues = extended(self.cues, np.frombuffer(b"".join(cues), CUES))
        self.terms.extend(terms)
        self.entities.extend(entities)
        bounds = np.frombuffer(b"".join(periods), "<i8").reshape(-1, 2)
        self.periods = extended(self.periods, bounds)
        dated = places.repeat([len(packed) // 16 for packed in periods])
        self.period_passages = extended(self.period_passages, dated)
        if self.resident:
            matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(keys), -1)
            floats = matrix.astype(np.float32)
            lengths = np.sqrt(np.einsum("nd,nd->n", floats, floats))
            self.vectors = extended(self.vectors, matrix)
            self.vector_lengths = extended(self.vector_lengths, np.maximum(lengths, 1))
            words = sign_bits(matrix).T
            known = self.vector_signs or [np.empty(0, np.uint64) for _ in words]
            self.vector_signs = list(map(extended, known, words))

    def spans(self, passages: Ints) -> list[Span]:
        """Where each passage stands in its memory's text."""
        cues = self.cues[passages]
        return list(zip(cues["start"].tolist(), cues["end"].tolist(), strict=True))

    @property
    def nbytes(self) -> int:
        arrays = sum(array.nbytes for array in (self.cues, self.vectors, *self.vector_signs))
        return 20 * len(self) + arrays + self.terms.nbytes + self.entities.nbytes
