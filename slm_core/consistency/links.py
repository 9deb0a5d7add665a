"""Claims as edges in the entity index, so that recall can follow them without reading storage.

An entry is a name's shortened hash, doubled, plus 0 for a claim's subject or 1 for its value.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from slm_core.language.claims import Claim
from slm_core.language.claims.claim import AGE, EMPLOYER, HOME, OCCUPATION
from slm_core.language.entities import entities
from slm_core.language.terms import STOP_WORDS, fold, hashes
from slm_core.records import USER, Ints, Mask, Span

_NAME_BITS = 44
_LONGEST_NAME = 3
_WORD = re.compile(r"\w[\w-]*")

ASKED_BY = {
    HOME: re.compile(r"\b(?:where|city|town|country)\b.{0,60}\b(?:liv(?:e|ing)|based|reside)\b"),
    EMPLOYER: re.compile(r"\b(?:where|who|company)\b.{0,60}\bwork(?:ing)?\b|\bemployer\b"),
    OCCUPATION: re.compile(r"\b(?:for a living|for work|occupation|profession)\b"),
    AGE: re.compile(r"\bhow old\b"),
}
"""How questions ask for the attributes that their answers put in other words ("I moved to")."""


def as_subjects(names: Iterable[str]) -> Ints:
    subjects: Ints = (hashes(names) & (2**_NAME_BITS - 1)) * 2
    return subjects


def is_link(entries: Ints) -> Mask:
    """Tells links from the full hashes of names, which are almost never so small."""
    small: Mask = entries >> (_NAME_BITS + 1) == 0
    return small


def packed_links(claims: Sequence[Claim], passages: Sequence[Span]) -> list[bytes]:
    """The entries of the claims that begin in each passage."""
    links: list[set[int]] = [set() for _ in passages]
    starts = [start for start, _ in passages]
    for claim in claims if passages else ():
        if claim.positive and claim.attribute:
            own = links[max(bisect_right(starts, claim.span[0] if claim.span else 0) - 1, 0)]
            values = _names(claim.value) if claim.exclusive else entities(claim.value)
            own.update(as_subjects(_subjects(claim)).tolist(), (as_subjects(values) + 1).tolist())
    return [np.array(sorted(own), "<i8").tobytes() for own in links]


def short_phrases(plain: str) -> Iterator[str]:
    """The runs of a folded query's words that may name something without capitals."""
    run: list[str] = []
    for word in _WORD.findall(plain):
        run = [] if word in STOP_WORDS else [*run, word][-_LONGEST_NAME:]
        yield from (" ".join(run[start:]) for start in range(len(run)))


def _subjects(claim: Claim) -> list[str]:
    names = _names(claim.entity.removeprefix(f"{USER}'s "))
    slots = [f"{name}/{claim.attribute}" for name in names if claim.attribute in ASKED_BY]
    if claim.entity != USER:
        return names + slots
    # A question reaches Tom by way of "my manager".
    return _names(claim.attribute) + slots if claim.exclusive else slots


def _names(phrase: str) -> list[str]:
    """The names in the phrase and, if it is short, the phrase itself."""
    plain = fold(phrase).removeprefix("the ")
    short = plain.count(" ") < _LONGEST_NAME and plain[:1].isalpha() and plain.isprintable()
    return [*entities(phrase), plain] if short else entities(phrase)
