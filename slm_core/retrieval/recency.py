"""Lets the newest of a few like candidates lead, and marks nothing.

People update a fact in more ways than claims can follow.
"""

import re

import numpy as np

from slm_core.language.claims.news import clauses_about, is_news
from slm_core.language.terms import fold, terms
from slm_core.records import DAY, Floats, Ints, Mask, to_micros
from slm_core.retrieval.currency import LOOKS_BACK
from slm_core.retrieval.pool import Pool
from slm_core.retrieval.search import Search
from slm_core.storage.protocol import Mark

_PAST_TENSE = re.compile(r"\b(?:did|was|were|had)\b")
_LATEST = re.compile(r"\b(?:(?:most|my|his|her|their) recent(?:ly)?|latest|current(?:ly)?|now)\b")
_RIVALS = 3
_READ_AHEAD = 20  # the likely hits, which spares a server another read
_CLOSE = 4.0
_CLEAR = 1.5
_SAME_MOMENT = DAY // (24 * 60)
_SAME_MATCH = 0.5
_SAME_SUBJECT = 0.4


def recency(pool: Pool, passages: Ints, logits: Floats) -> Floats:
    search, change = pool.search, np.zeros(len(logits))
    query, catalog, plain = search.query, search.index.catalog, fold(search.query.text)
    dated = any(end < to_micros(query.now) - DAY for _, end in query.periods)
    if dated or LOOKS_BACK.search(plain):
        return change
    order = np.argsort(-logits, kind="stable")
    places = order[:_RIVALS]
    rows = pool.rows[places]
    spoken = catalog.in_conversation(rows)
    eligible = spoken & spoken[0] & (catalog.marks[rows] & Mark.SUPERSEDED.value == 0)
    eligible &= catalog.speakers.of_row[rows] == catalog.speakers.of_row[rows[0]]
    # What was stored in one go is a list of facts, not a fact and its update.
    eligible &= np.abs(catalog.at[rows] - catalog.at[rows[0]]) > _SAME_MOMENT
    if not (eligible & (catalog.at[rows] > catalog.at[rows[0]])).any():
        return change

    worded = eligible & _answer_alike(search, plain, rows, logits[places])
    # The few that stand clear of the rest are versions of one fact, if they also resemble it.
    floor = logits[order[_RIVALS]] + _CLEAR if len(order) > _RIVALS else -np.inf
    similar = eligible & (logits[places] > floor) & (not _PAST_TENSE.search(plain))
    if similar.any():
        vectors = search.index.vectors(search.reader, passages[places])
        centred = search.index.metric(search.reader).standardise(vectors)
        similar &= centred @ centred[0] > _SAME_SUBJECT
    if not (worded | similar).any():
        return change

    stored, spans = pool.stored(order[:_READ_AHEAD]), search.index.passages.spans(passages[places])
    texts = [row.record.text[slice(*span)] for row, span in zip(stored, spans, strict=False)]
    known, versions = {*query.terms, *terms(texts[0])}, [0]
    for rank in np.flatnonzero(worded | similar).tolist():
        if any(worded[rank] or is_news(clause) for clause in clauses_about(texts[rank], known)):
            versions.append(rank)
    newest_first = places[versions][np.argsort(-catalog.at[rows[versions]], kind="stable")]
    change[newest_first] = logits[places[versions]] - logits[newest_first]
    return change


def _answer_alike(search: Search, plain: str, rows: Ints, logits: Floats) -> Mask:
    """For a question on the asker or on what is latest, which rows match it as the first does."""
    latest, matches = bool(_LATEST.search(plain)), search.matches
    if not (search.query.about_asker or latest):
        return np.zeros(len(rows), bool)
    held = np.zeros((len(rows), len(search.query.terms)))
    rank, match = np.nonzero(rows[:, None] == matches.rows)
    held[rank, matches.terms[match]] = search.term_weights[matches.terms[match]]
    alike = np.minimum(held, held[0]).sum(axis=1) > _SAME_MATCH / (1 + latest) * held[0].sum()
    # A question in the past tense is more often about one event, which has no newer version.
    close = _CLOSE / 4 if _PAST_TENSE.search(plain) and not latest else _CLOSE
    found: Mask = alike & (logits > logits[0] - close)
    return found
