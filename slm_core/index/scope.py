"""One scope's index: everything that ranks or filters, and nothing that storage does not hold."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from slm_core.geometry.fisher import PooledMetric
from slm_core.geometry.vectors import dequantise, unit
from slm_core.index.arrays import extended, ranges
from slm_core.index.catalog import Catalog
from slm_core.index.fields import Fields
from slm_core.index.filters import Filter
from slm_core.index.passages import Passages
from slm_core.records import Floats, Ints, Mask
from slm_core.storage.codec import encode
from slm_core.storage.protocol import Head, Reader

_SIGN_CACHE_BYTES = 24 * 2**20
_SHORT_REPLY_TERMS = 4
_METRIC_SAMPLE = 2_048


class ScopeIndex:
    """Loads a scope, then follows its changes. Use it under its cache's lock."""

    def __init__(self, reader: Reader, head: Head, *, resident: bool) -> None:
        self.head = head
        self.catalog = Catalog()
        self.passages = Passages(head, resident=resident)
        self.fields = Fields(self.catalog)
        self.first_passage: Ints = np.empty(0, np.int32)
        self.passage_counts: Ints = np.empty(0, np.int32)
        self.term_counts: Ints = np.empty(0, np.int32)
        self._signs: dict[int, bytes] = {}
        self._sign_bytes = 0
        self._fitted: tuple[Ints, PooledMetric] | None = None
        self._relink(self._load(reader, None))

    def follow(self, reader: Reader, head: Head, changed_keys: Sequence[int]) -> None:
        self.head = head
        retired = self.catalog.rows_of(changed_keys)
        self.catalog.alive[retired] = False
        self._relink(np.concatenate([retired, self._load(reader, changed_keys)]))
        for stale in ("_metric_sample", "speakers_present"):
            self.__dict__.pop(stale, None)

    def select(self, collections: Sequence[str], now: int | None, where: Filter | None) -> Mask:
        """The rows of these collections that pass the filter and, at `now`, have not expired."""
        catalog = self.catalog
        wanted = np.zeros(len(catalog), bool)
        for collection in collections:
            wanted |= catalog.collections.of_row == catalog.collections.code(encode(collection))
        wanted &= catalog.alive
        if now is not None:
            wanted &= catalog.expires > now
        return wanted & where(self.fields) if where else wanted

    def passages_of(self, rows: Ints) -> Ints:
        return ranges(self.first_passage[rows], self.passage_counts[rows])

    def follows_question(self, rows: Ints) -> Mask:
        """For each row, whether the turn before it asks something."""
        previous = self.catalog.previous[rows]
        its_end = np.maximum(self.first_passage[previous] + self.passage_counts[previous] - 1, 0)
        follows: Mask = (previous >= 0) & (self.passages.cues["questions"][its_end] > 0)
        return follows

    def short_replies(self, rows: Ints) -> Mask:
        """For each row, whether it means little without the question before it."""
        return self.follows_question(rows) & (self.term_counts[rows] <= _SHORT_REPLY_TERMS)

    def vectors(self, reader: Reader, passages: Ints) -> Floats:
        if self.passages.resident:
            return unit(self.passages.vectors[passages])
        ids = self.passages.ids[passages].tolist()
        stored = reader.vectors(ids)
        return dequantise(b"".join(stored[id] for id in ids), self.head.dimensions)

    def signs(self, reader: Reader, passages: Ints, words: int) -> tuple[NDArray[np.uint64], Ints]:
        """The passages' token signs end to end, and where each passage starts."""
        if self._sign_bytes > _SIGN_CACHE_BYTES:
            self._signs, self._sign_bytes = {}, 0
        wanted: list[int] = passages.tolist()
        if missing := [passage for passage in wanted if passage not in self._signs]:
            ids = self.passages.ids[missing].tolist()
            stored = reader.signs(ids)
            self._signs.update(zip(missing, map(stored.__getitem__, ids), strict=True))
            self._sign_bytes += sum(map(len, stored.values()))
        packed = [self._signs[passage] for passage in wanted]
        tokens = np.fromiter(map(len, packed), np.intp, len(packed)) // (8 * words)
        signs = np.frombuffer(b"".join(packed), np.uint64).reshape(-1, words)
        return signs, tokens.cumsum() - tokens

    def metric(self, reader: Reader) -> PooledMetric:
        sample = self._metric_sample
        if self._fitted is None or not np.array_equal(self._fitted[0], sample):
            self._fitted = sample, PooledMetric(self.vectors(reader, sample))
        return self._fitted[1]

    @property
    def nbytes(self) -> int:
        metric = self._fitted[1].nbytes if self._fitted else 0
        parts = self.catalog.nbytes + self.passages.nbytes + self.fields.nbytes
        return 16_384 + parts + self._sign_bytes + metric

    @cached_property
    def speakers_present(self) -> Mask:
        """For each speaker, whether anything of theirs can be found."""
        speakers = self.catalog.speakers
        present = np.zeros(len(speakers.of_value), bool)
        present[speakers.of_row[self.searchable]] = True
        return present

    @cached_property
    def _metric_sample(self) -> Ints:
        """Depends only on what is stored, and changes only when the scope grows by about 10%."""
        live = np.flatnonzero(self.catalog.alive[self.passages.rows])
        live = live[self.passages.ids[live].argsort(kind="stable")]
        spare_bits = max(len(live).bit_length() - 4, 0)
        settled = len(live) >> spare_bits << spare_bits
        return live[np.linspace(0, settled - 1, min(settled, _METRIC_SAMPLE)).astype(np.intp)]

    def _load(self, reader: Reader, keys: Sequence[int] | None) -> Ints:
        first_row, first_passage = len(self.catalog), len(self.passages)
        for outlines in reader.outlines(keys):
            self.catalog.extend(outlines)
        for passages in reader.passages(keys, vectors=self.passages.resident):
            self.passages.extend(passages, self.catalog.keys[first_row:], first_row)
        added = len(self.catalog) - first_row
        owners = self.passages.rows[first_passage:] - first_row
        counts = np.bincount(owners, minlength=added)
        terms = np.bincount(owners, self.passages.terms.lengths[first_passage:], added)
        self.first_passage = extended(self.first_passage, first_passage + counts.cumsum() - counts)
        self.passage_counts = extended(self.passage_counts, counts)
        self.term_counts = extended(self.term_counts, terms)
        return first_row + np.arange(added)

    def _relink(self, changed: Ints) -> None:
        self.searchable: Mask = self.catalog.alive & (self.passage_counts > 0)
        self.size = int(np.count_nonzero(self.searchable))
        self.mean_terms = max(float(self.term_counts[self.searchable].sum()), 1) / max(self.size, 1)
        self.catalog.link(changed, self.searchable)
