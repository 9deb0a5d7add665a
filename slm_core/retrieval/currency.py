"""Ranks first the version of a fact that is asked for: the current one, or that of the time."""

import re
from dataclasses import replace

import numpy as np

from slm_core.language.terms import fold, terms
from slm_core.records import Floats, Record, Supersession, to_micros
from slm_core.retrieval.pool import Pool
from slm_core.retrieval.search import Search
from slm_core.storage.codec import encode
from slm_core.storage.protocol import Mark

# "My former boss" only says who is meant, unless it is what is asked for or the verb is past too.
_FORMER = "(?:previous|former|earlier|old|original)"
LOOKS_BACK = re.compile(
    r"\b(?:previously|formerly|originally|initially|used to|back then|in the past(?! \w))\b"
    rf"|(?:\bis|'s|\bare) (?:my|our|the|\w+'s) {_FORMER}\b|^(?:my |our )?{_FORMER}\b"
    rf"|\b(?:did|was|were|had)\b.{{0,80}}\b(?:before|prior|use to|first|{_FORMER}(?<!how old))\b"
)
_EARLIEST = re.compile(r"\b(?:first|original|initial)")
_LONGEST_CHASE = 32
_JUST_ABOVE = 0.02
_STALE = 0.5
_NEAR = 2.0
_ASIDE = 16  # characters beside a stale span that are too few to be about something else


def as_known(record: Record, as_of: int | None) -> Record:
    """The record without the marks of what was said after `as_of`."""
    if as_of is None or not record.superseded:
        return record
    marks = tuple(mark for mark in record.superseded if to_micros(mark.since) <= as_of)
    return replace(record, superseded=marks)


def add_successors(pool: Pool) -> None:
    """Make a candidate of whatever superseded one, and of what superseded that."""
    seen = 0
    for _ in range(_LONGEST_CHASE):
        if not (places := [place for place in pool.marked(Mark.SUPERSEDED) if place >= seen]):
            return
        seen = len(pool.rows)
        wanted = {mark.by for row in pool.stored(places) for mark in row.record.superseded}
        present = _places_by_id(pool)
        if missing := sorted(id for id in wanted if encode(id) not in present):
            pool.add(pool.find(missing), "successor")


def supersession(pool: Pool, logits: Floats) -> Floats:
    """Gives the best logit among a fact's versions to the one asked for, and lowers the stale."""
    adjusted = logits.copy()
    successors = _successors(pool, logits)
    versions: dict[int, list[int]] = {}
    ends: dict[int, int] = {}
    for place in successors:
        line, end = {place}, place
        while end not in ends and (later := successors.get(end)) is not None and later not in line:
            line.add(end := later)
        ends |= dict.fromkeys(line, ends.get(end, end))
        versions.setdefault(ends[place], []).append(place)
    for latest, earlier in versions.items():
        places = [*_in_order(pool, [place for place in earlier if place != latest]), latest]
        wanted = _version_asked_for(pool, places)
        if wanted == latest:
            adjusted[earlier] -= _STALE
        if len(places) > 1:
            adjusted[wanted] = logits[places].max() + _JUST_ABOVE
    return adjusted - logits


def _places_by_id(pool: Pool) -> dict[bytes, int]:
    catalog = pool.search.index.catalog
    places = np.flatnonzero(catalog.in_conversation(pool.rows))
    ids = map(catalog.ids.__getitem__, pool.rows[places].tolist())
    return dict(zip(ids, places.tolist(), strict=True))


def _in_order(pool: Pool, places: list[int]) -> list[int]:
    rows = pool.search.index.catalog.chronological(pool.rows[places])
    return list(pool.place_of_row[rows].tolist())


def _successors(pool: Pool, logits: Floats) -> dict[int, int | None]:
    """For each candidate that is stale in what the query asks, its successor if that is one too."""
    if not (places := pool.marked(Mark.SUPERSEDED)):
        return {}
    search, place_of, found = pool.search, _places_by_id(pool), {}
    matched = np.bincount(search.matches.rows, minlength=len(search.allowed))
    for place, row in zip(places, pool.stored(places), strict=True):
        record = as_known(row.record, search.as_of)
        if not record.superseded:
            continue
        asked, mark = max(
            ((_overlap(search, record, mark), mark) for mark in record.superseded),
            key=lambda one: one[0],
        )
        others = matched[pool.rows[place]] - asked
        others -= len(set(terms(record.speaker or "")).intersection(search.query.terms))
        successor = place_of.get(encode(mark.by))
        # If the words favour neither half, a successor that fits the query nearly as well decides.
        near = successor is not None and logits[successor] > logits[place] - _NEAR
        whole = len(record.text) - (mark.span[1] - mark.span[0]) < _ASIDE and not others > 0
        if whole or asked > max(others, 0) or (asked >= others and near):
            found[place] = successor
    return found


def _overlap(search: Search, record: Record, mark: Supersession) -> int:
    return len(set(terms(record.text[slice(*mark.span)])).intersection(search.query.terms))


def _version_asked_for(pool: Pool, places: list[int]) -> int:
    """Of a fact's versions, oldest first."""
    query, rows = pool.search.query, pool.rows[places]
    if query.periods:
        end = max(end for _, end in query.periods)
        said = np.flatnonzero(pool.search.index.catalog.at[rows] < end)
        return places[said[-1] if len(said) else 0]
    if len(places) == 1 or not LOOKS_BACK.search(plain := fold(query.text)):
        return places[-1]
    if _EARLIEST.search(plain):
        return places[0]
    # "Before Porto" is the version before the one that matches best, or else before the latest.
    matched = (rows[1:, None] == pool.search.matches.rows).sum(axis=1)
    return places[int(np.flatnonzero(matched == matched.max())[-1])]
