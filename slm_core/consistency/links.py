"""Lets the entity index say which memories are about a name, and not only which mention it."""

from bisect import bisect_right
from collections.abc import Sequence

from slm_core.language.claims import Claim
from slm_core.language.entities import entities
from slm_core.language.terms import fold, hashes
from slm_core.records import USER, Ints, Span

_LONGEST_NAME = 3


def about(names: Ints) -> Ints:
    """The entries that mark a claim about each of these hashed names."""
    return names + 1


def packed_links(claims: Sequence[Claim], passages: Sequence[Span]) -> list[bytes]:
    """For each passage, a mark for each subject of its claims, and their lower-case values."""
    subjects: list[set[str]] = [set() for _ in passages]
    values: list[set[str]] = [set() for _ in passages]
    starts = [start for start, _ in passages]
    for claim in claims if passages else ():
        if claim.positive and claim.attribute:
            number = max(bisect_right(starts, claim.span[0] if claim.span else 0) - 1, 0)
            subjects[number].update(_subjects(claim))
            if claim.exclusive and claim.entity != USER and claim.value.islower():
                values[number].update(_names(claim.value))
    return [
        about(hashes(sorted(own))).tobytes() + hashes(sorted(plain)).tobytes()
        for own, plain in zip(subjects, values, strict=True)
    ]


def _subjects(claim: Claim) -> list[str]:
    if claim.entity != USER:
        return _names(claim.entity.removeprefix(f"{USER}'s "))
    # A question reaches Tom by way of "my manager".
    return _names(claim.attribute) if claim.exclusive else []


def _names(phrase: str) -> list[str]:
    """The names in the phrase and, if it is short, the phrase itself."""
    plain = fold(phrase).removeprefix("the ")
    short = plain.count(" ") < _LONGEST_NAME and plain[:1].isalpha() and plain.isprintable()
    return [*entities(phrase), plain] if short else entities(phrase)
