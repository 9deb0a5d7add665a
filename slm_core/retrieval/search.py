"""One query meeting one scope: what every stage of recall shares, each part computed once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from slm_core.geometry.vectors import hamming, quantise, sign_bits
from slm_core.index.arrays import best
from slm_core.index.scope import ScopeIndex
from slm_core.language.queries import Query
from slm_core.language.terms import hashes, terms
from slm_core.models.embedder import Encoding
from slm_core.records import Floats, Ints, Mask
from slm_core.retrieval.speakers import Subjects, subjects
from slm_core.settings import Settings
from slm_core.storage.protocol import Reader

UNSCORED = -1.0
_FRAMING_WEIGHT = 0.15
_EXACT_PASSAGES = 4_096
_SIGN_SHORTLIST = 2_048
_DATABASE_SHORTLIST = 400
_BLOCK = 256
_FURTHEST = np.uint16(2**15)


class Matches(NamedTuple):
    """Where the query's terms occur among the scope's live memories."""

    idf: Floats
    """For each term."""
    terms: Ints
    """With `rows` and `counts`: one entry for each term and memory that holds it."""
    rows: Ints
    counts: Ints
    passage_weight: Floats
    """For each passage, the summed IDF of the occurrences in it."""


@dataclass(eq=False)
class Search:
    query: Query
    encode: Callable[[str], Encoding]
    embedder: str
    index: ScopeIndex
    reader: Reader
    allowed: Mask
    """The rows that may be returned."""
    settings: Settings
    as_of: int | None = None

    @cached_property
    def wording(self) -> str:
        return self.subjects.own_words(self.query.text)

    @cached_property
    def encoding(self) -> Encoding:
        encoding = self.encode(self.wording)
        self.index.head.check_embedder(self.embedder, len(encoding.vector))
        return encoding

    @cached_property
    def direction(self) -> Floats:
        """The query's vector under the scope's metric."""
        vector = self.encoding.vector
        return self.index.metric(self.reader).direction(vector) if self.settings.fisher else vector

    @cached_property
    def similarity(self) -> Floats:
        """For each passage, its score in `direction`. In a large scope most are UNSCORED."""
        return self.scan(self.direction, self.allowed)

    @cached_property
    def meaning(self) -> Floats:
        """For each row, the similarity of its best passage."""
        return self.by_memory(self.similarity)

    @cached_property
    def subjects(self) -> Subjects:
        return subjects(self.query, self.index)

    @cached_property
    def on_subject(self) -> Mask:
        return self.subjects.rows(self.index)

    @cached_property
    def topical(self) -> Mask:
        """For each term, whether it says what the query is about, not who, when or how."""
        framing = self.query.framing.union(terms(" ".join(self.subjects.names)))
        return np.array([term not in framing for term in self.query.terms], bool)

    @cached_property
    def term_weights(self) -> Floats:
        """Each term's IDF, most of which only a topical term keeps."""
        return self.matches.idf * np.where(self.topical, 1, _FRAMING_WEIGHT)

    @cached_property
    def matches(self) -> Matches:
        index, stride = self.index, len(self.index.catalog)
        which, passages = index.passages.terms.find(hashes(self.query.terms))
        rows = index.passages.rows[passages]
        pairs, counts = np.unique(
            (which * stride + rows)[index.searchable[rows]], return_counts=True
        )
        frequency = np.bincount(pairs // stride, minlength=len(self.query.terms))
        idf = np.log1p((index.size - frequency + 0.5) / (frequency + 0.5))
        weight = np.bincount(passages, idf[which], len(index.passages)).astype(np.float32)
        return Matches(idf, pairs // stride, pairs % stride, counts, weight)

    def scan(self, direction: Floats, among: Mask) -> Floats:
        """Inner products with the passages of these rows or, if they are many, the likeliest."""
        passages = self.index.passages
        wanted = among[passages.rows]
        scores = np.full(len(passages), UNSCORED, np.float32)
        if not passages.resident:
            chosen = self._nearest_in_database(direction, among, np.flatnonzero(wanted))
            scores[chosen] = self.index.vectors(self.reader, chosen) @ direction
            return scores
        if np.count_nonzero(wanted) > _EXACT_PASSAGES:
            (distances,) = hamming(sign_bits(direction[None]), passages.vector_signs)
            distances |= ~wanted * _FURTHEST
            wanted = distances <= np.partition(distances, _SIGN_SHORTLIST)[_SIGN_SHORTLIST]
        # In blocks that stay in the processor's cache, and leave the encoder's weights there too.
        chosen = np.flatnonzero(wanted)
        for start in range(0, len(chosen), _BLOCK):
            block = chosen[start : start + _BLOCK]
            products = passages.vectors[block].astype(np.float32) @ direction
            scores[block] = products / passages.vector_lengths[block]
        return scores

    def by_memory(self, passage_scores: Floats) -> Floats:
        """Each row's best score among its passages."""
        scored = np.flatnonzero(passage_scores > UNSCORED)
        scores = np.full(len(self.index.catalog), UNSCORED, np.float32)
        np.maximum.at(scores, self.index.passages.rows[scored], passage_scores[scored])
        return scores

    def top(self, scores: Floats, count: int, among: Mask | None = None) -> Ints:
        """The rows with the highest scores above 0, `among` those given or those allowed."""
        (rows,) = ((scores > 0) & (self.allowed if among is None else among)).nonzero()
        return rows[best(scores[rows], count)]

    def _nearest_in_database(self, direction: Floats, among: Mask, passages: Ints) -> Ints:
        if len(passages) <= _DATABASE_SHORTLIST:
            return passages
        # A wide filter is cheaper to apply afterwards than to send.
        wide = 2 * len(passages) > self.index.head.passages
        keys = None if wide else self.index.catalog.keys[among].tolist()
        found = self.reader.nearest(quantise(direction), _DATABASE_SHORTLIST * (1 + wide), keys)
        return passages[np.isin(self.index.passages.ids[passages], found)]
