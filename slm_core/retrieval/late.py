"""Late interaction: how well each query token is matched by any token of each candidate."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from slm_core.geometry.vectors import hamming
from slm_core.index.arrays import best
from slm_core.language.terms import word_terms, words
from slm_core.records import Floats, Ints
from slm_core.retrieval.pool import Pool
from slm_core.retrieval.search import Search

_QUERY_TOKENS = 32
_PASSAGES_READ = 3  # of a long memory that fusion chose; of others, one
_KEYWORD_WEIGHT = 0.01


class Interaction(NamedTuple):
    weights: Floats
    """For each query token: its word's IDF, shared among the word's tokens. They sum to 1."""
    matches: Floats
    """Tokens × candidates: the best cosine, as estimated from sign bits."""
    passages: Ints
    """For each candidate, the passage that matched best."""
    passage_matches: Floats
    """As `matches`, within that one passage."""


def interact(pool: Pool) -> Interaction:
    search = pool.search
    tokens, weights = _weighted_tokens(search)
    query = search.encoding.signs[tokens]
    passages, places = _passages_to_read(pool)
    signs, starts = search.index.signs(search.reader, passages, query.shape[1])
    distances = np.minimum.reduceat(hamming(query, [*signs.T.copy()]), starts, axis=1)
    matches = np.cos(distances * np.float32(np.pi / (64 * query.shape[1])))
    if len(passages) == len(pool.rows):
        return Interaction(weights, matches, passages, matches)
    firsts = places.searchsorted(np.arange(len(pool.rows)))
    winners = np.lexsort((-(weights @ matches), places))[firsts]
    overall = np.maximum.reduceat(matches, firsts, axis=1)
    return Interaction(weights, overall, passages[winners], matches[:, winners])


def _weighted_tokens(search: Search) -> tuple[Ints, Floats]:
    """The tokens that carry a search term. A query of stop words alone counts them all."""
    text, spans = search.wording, search.encoding.spans
    idf = dict(zip(search.query.terms, search.term_weights.tolist(), strict=True))
    found = list(words(text))
    starts = [word.start() for word in found]
    owners = []
    for start, end in spans:
        word = found[bisect_right(starts, start) - 1] if found else None
        inside = word and word.start() <= start < word.end() and text[start:end].isalnum()
        owners.append(word if inside else None)
    weights = np.zeros(len(search.encoding.signs), np.float32)
    for token, word in enumerate(owners):
        if word and (own := word_terms(word.group())):
            weights[token] = max(idf.get(term, 0.0) for term in own) / owners.count(word) ** 0.5
    if not weights.any():
        weights += 1
    tokens = best(weights, min(int(np.count_nonzero(weights)), _QUERY_TOKENS))
    return tokens, weights[tokens] / weights[tokens].sum()


def _passages_to_read(pool: Pool) -> tuple[Ints, Ints]:
    """Each candidate's most promising passages, and the candidate's place for each."""
    search = pool.search
    counts = search.index.passage_counts[pool.rows]
    passages = search.index.passages_of(pool.rows)
    places = np.arange(len(pool.rows)).repeat(counts)
    if len(passages) == len(pool.rows):
        return passages, places
    promise = (
        search.similarity[passages] + _KEYWORD_WEIGHT * search.matches.passage_weight[passages]
    )
    ranked = passages[np.lexsort((-promise, places))]
    standing = np.arange(len(passages)) - (counts.cumsum() - counts)[places]
    quota = np.where(np.array(pool.via) == "fusion", _PASSAGES_READ, 1)
    read = standing < quota[places]
    return ranked[read], places[read]
