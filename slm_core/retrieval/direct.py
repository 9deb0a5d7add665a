"""Matches that are plain without a model, for kinds of query that the reranker seldom saw.

Each gives every candidate a strength from 0 to 1, which raises both its rank and its score.
"""

import re
from itertools import compress

import numpy as np

from slm_core.geometry.vectors import dequantise
from slm_core.language.terms import word_terms, words
from slm_core.records import Floats, Ints
from slm_core.retrieval.pool import Pool
from slm_core.storage.protocol import Mark

_IDENTIFIER = re.compile(r".+[_.:/@].+|(?=.*\d).{4,}")
_SAME_QUERY = 0.8
_BARE_WORDS = 3
_SAID_THEN = 0.8
_PLAN_MADE_THEN = 0.6
_ABOUT_ONESELF = 0.7
_OWN_NAME = 1.0


def matches(pool: Pool, passages: Ints, signals: dict[str, Floats]) -> dict[str, Floats]:
    return {
        "exact": _exact(pool),
        "confirmed": _confirmed(pool),
        "time": _time(pool, passages, signals),
        "about oneself": _about_oneself(pool, passages, signals),
    }


def _exact(pool: Pool) -> Floats:
    """An error code or hostname, or a query of bare keywords, is meant to the letter."""
    search = pool.search
    typed = [word_terms(word.group()) for word in words(search.query.text)]
    bare = len(typed) <= _BARE_WORDS and all(typed)
    literal = search.topical & np.array(
        [bare or bool(_IDENTIFIER.fullmatch(term)) for term in search.query.terms], bool
    )
    if not literal.any() or "bm25" not in pool.rankings:
        return np.zeros(len(pool.rows))
    weights, found = search.term_weights * search.topical, search.matches
    held = np.bincount(found.rows, (weights * literal)[found.terms], len(search.allowed))
    share: Floats = held[pool.rows] / weights.sum()
    return share**2


def _confirmed(pool: Pool) -> Floats:
    """A query much like one that a memory was confirmed to answer has the same answer."""
    strength, query = np.zeros(len(pool.rows)), pool.search.encoding
    places = pool.marked(Mark.CONFIRMED)
    for place, row in zip(places, pool.stored(places), strict=True):
        cosine = (dequantise(row.feedback, len(query.vector)) @ query.vector).max()
        nearness = (cosine - _SAME_QUERY) / (1 - _SAME_QUERY)
        strength[place] = query.vector_trust * np.clip(nearness, 0, 1)
    return strength


def _time(pool: Pool, passages: Ints, signals: dict[str, Floats]) -> Floats:
    """Only time can answer "What did I do on Friday?". Each topical word makes it count less."""
    search = pool.search
    if not search.query.periods or "time" not in pool.rankings:
        return np.zeros(len(pool.rows))
    said, topics = _SAID_THEN * signals["said then"] ** 32, int(search.topical.sum())
    if search.query.asks_for_plans:
        said *= _PLAN_MADE_THEN * search.index.passages.cues["plan"][passages]
        topics = max(topics - 1, 0)  # "plans" or "deadlines" is the form, not the topic
    strength: Floats = np.maximum(signals["speaks of then"], said) / (1 + topics) ** 2
    return strength


def _about_oneself(pool: Pool, passages: Ints, signals: dict[str, Floats]) -> Floats:
    """All that I said of myself is what you know "about me", and "I'm Tom" gives "my name"."""
    search = pool.search
    topics = set(compress(search.query.terms, search.topical))
    if not search.query.about_asker or search.query.periods or topics - {"name"}:
        return np.zeros(len(pool.rows))
    cues, own = search.index.passages.cues[passages], 1 - signals["someone else's"]
    told = (cues["first_person"] > 0) & (cues["only_asks"] == 0)
    strength: Floats = own * (_OWN_NAME * cues["gives_name"] if topics else _ABOUT_ONESELF * told)
    return strength
