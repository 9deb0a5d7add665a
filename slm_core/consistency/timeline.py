"""Who supersedes whom in one slot: a pure function of the slot's facts."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from slm_core.consistency.facts import Fact
from slm_core.geometry.sheaf import Stalk, in_conflict
from slm_core.language.claims import Claim
from slm_core.language.claims.claim import HOME, OLD_NEWS
from slm_core.language.claims.values import is_region, read_value
from slm_core.records import ASSISTANT, to_micros

_ARTICLE = re.compile(r"\A(?:an?|the|my|in|at|to|for|with) ")
_REMEMBERED_VALUES = 32


class Clash(NamedTuple):
    """`fact` conflicts with `by`, and gives way to it if the clash is `settled`."""

    fact: Fact
    by: Fact
    settled: bool = True


class Timeline:
    """Takes a slot's facts in order. Each gives way once, to the first later one that denies it."""

    def __init__(self) -> None:
        # Restatements of a value stand together, so that each is not compared anew.
        self._standing: dict[tuple[str, bool], list[Fact]] = {}
        self._fallen: dict[tuple[str, ...], Fact] = {}

    def add(self, later: Fact) -> list[Clash]:
        value, found = (later.claim.value, later.claim.positive), []
        if later.source != ASSISTANT:
            found = self._challenge(later)
            self._fallen.pop(_meaning(*value), None)
        elif (by := self._fallen.get(_meaning(*value))) and by.id not in later.kept:
            return [Clash(later, by)]  # an assistant repeats what is already stale
        self._standing[value] = self._standing.pop(value, [])
        self._standing[value].append(later)
        return found

    def _challenge(self, later: Fact) -> list[Clash]:
        claim, standing, found = later.claim, self._standing, []
        recent = list(islice(reversed(standing), _REMEMBERED_VALUES))
        values = [text for text, holds in recent if holds]
        closed = claim.exclusive or (claim.change and _is_sole_rival(claim, values))
        for value in recent:
            possible = closed or claim.relative_to or value[1] != claim.positive
            elsewhere = standing[value][0].key != later.key  # no memory supersedes itself
            if possible and elsewhere and _denies(claim, standing[value][0].claim, closed=closed):
                met = [clash for fact in standing[value] if (clash := _clash(fact, later))]
                gone = {clash.fact[:3] for clash in met if clash.settled}
                standing[value] = [fact for fact in standing[value] if fact[:3] not in gone]
                if not standing[value]:
                    del standing[value]
                    self._fallen[_meaning(*value)] = later
                found += met
        return found


def clashes(facts: Iterable[Fact]) -> list[Clash]:
    timeline = Timeline()
    return [clash for fact in facts for clash in timeline.add(fact)]


def _meaning(value: str, positive: bool) -> tuple[str, ...]:
    read = read_value(value)
    return (str(positive), str(read.measures), *read.terms)


def _is_sole_rival(claim: Claim, values: list[str]) -> bool:
    """Whether one value stands, and is a name only if the claim's is: then news replaces it."""
    alone = len({_meaning(value, True) for value in values}) == 1
    return alone and _is_name(values[0]) == _is_name(claim.value)


def _is_name(value: str) -> bool:
    return not _ARTICLE.sub("", value)[:1].islower()


def _denies(later: Claim, earlier: Claim, *, closed: bool) -> bool:
    """Names the two values as the same, rival or unrelated coordinates, and asks the sheaf."""
    new, old = read_value(later.value), read_value(earlier.value)
    if later.relative_to is not None:
        mine, theirs = later.offset, earlier.offset
        return bool(mine and theirs and (mine[0] > theirs[1] or theirs[0] > mine[1]))
    if later.positive != earlier.positive:
        same = new.implies(old) if later.positive else old.implies(new)
    else:
        same = not new.rivals(old, change=later.change)
        if later.attribute == HOME and not later.change and is_region(new) != is_region(old):
            return False  # "Portugal" and "Lisbon"
    return in_conflict(
        Stalk("earlier", earlier.positive, closed=closed and earlier.positive and later.positive),
        Stalk("earlier" if same else "later", later.positive, closed=closed and later.positive),
    )


def _clash(earlier: Fact, later: Fact) -> Clash | None:
    """Two claims that cannot both hold are no clash if they speak of different times."""
    if earlier.key == later.key or later.id in earlier.kept:
        return None
    old, new = earlier.claim, later.claim
    if old.valid_until and to_micros(old.valid_until) <= _start(later):
        return None
    if new.valid_until and to_micros(new.valid_until) <= _start(earlier):
        return None
    if new.valid_from and _start(later) < min(_start(earlier), earlier.said - OLD_NEWS):
        return None
    disputed = (old.fixed or new.fixed) and earlier.source not in (later.source, ASSISTANT)
    return Clash(earlier, later, settled=not disputed)


def _start(fact: Fact) -> int:
    return to_micros(fact.claim.valid_from) if fact.claim.valid_from else fact.said
