"""What one would build in an afternoon, on the same encoder and the same search terms."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from rank_bm25 import BM25Okapi

from benchmarks import datasets
from slm_core import CrossEncoderReranker, Encoder
from slm_core.language.terms import terms

_FUSED = 100
_CROSS_ENCODED = 50

cross_encoder = cache(CrossEncoderReranker)


class Baselines:
    """Each memory is one document. The encoder reads its first 256 tokens."""

    def __init__(self, items: Sequence[dict[str, Any]], encoder: Encoder) -> None:
        self._ids = [item["id"] for item in items]
        self._texts = datasets.texts(items)
        self._encoder = encoder
        self._vectors = np.array([each.vector for each in encoder.encode_passages(self._texts)])
        self._bm25 = BM25Okapi([terms(text) for text in self._texts], k1=1.2, b=0.75)

    def by_name(self) -> dict[str, Callable[[str], list[str]]]:
        rankers = {
            "cosine": self._cosine,
            "BM25": self._keywords,
            "rank fusion": self._fused,
            "rank fusion + cross-encoder": self._cross_encoded,
        }
        return {
            name: lambda query, rank=rank: [self._ids[place] for place in rank(query)[:20]]
            for name, rank in rankers.items()
        }

    def _cosine(self, query: str) -> np.ndarray:
        return np.argsort(-(self._vectors @ self._encoder.encode_query(query).vector))[:_FUSED]

    def _keywords(self, query: str) -> np.ndarray:
        return np.argsort(-self._bm25.get_scores(terms(query)))[:_FUSED]

    def _fused(self, query: str) -> np.ndarray:
        scores = np.zeros(len(self._ids))
        for ranking in (self._cosine(query), self._keywords(query)):
            scores[ranking] += 1 / (60 + np.arange(1, len(ranking) + 1))
        return np.argsort(-scores)[:_FUSED]

    def _cross_encoded(self, query: str) -> np.ndarray:
        places = self._fused(query)[:_CROSS_ENCODED]
        logits = cross_encoder().logits(query, [self._texts[place] for place in places])
        return places[np.argsort(logits)[::-1]]
