"""A statement reduced to what can be compared without knowing what it means."""

from enum import IntEnum, IntFlag, auto
from typing import NamedTuple

from slm_core.language.claims.clauses import Tokens
from slm_core.language.claims.values import Range


class Effect(IntEnum):
    """What a piece of news does to its theme."""

    NONE = 0
    QUITS = auto()
    """It is given up for good: "stopped smoking"."""
    ENDS = auto()
    """This one is gone, though a habit may bring another: "sold the van", "class is over"."""
    COMPLETES = auto()
    """The work on it is over, though it remains: "finished the book"."""
    REPLACES = auto()
    """It has another value, named or not: "changed dentists"."""
    SHIFTS = auto()
    """It has the value that follows, if one does: "moved the call to Friday"."""
    GAINS = auto()
    """It is no longer lacked or sought: "found a flat"."""
    BEGINS = auto()
    """What follows has become true: "started eating meat"."""
    OCCURS = auto()
    """Nothing, unless it names one of several opposites: "made the repository public"."""


class Trait(IntFlag):
    STANDING = auto()
    """It tells how things are, so later news may overturn it."""
    NEWS = auto()
    """It tells of a change, so it may overturn what stood."""
    DECIDING = auto()
    """It names one of several opposites outright, which overturns the others even as no news."""
    HABIT = auto()
    LIMITED = auto()
    """Its amount holds only in some cases, which news of the usual amount says nothing of."""
    ONGOING = auto()
    SEEKING = auto()
    OPINION = auto()
    DENIED = auto()
    PERSONAL = auto()
    """Its subject is a person other than the speaker."""
    ACTIVITY = auto()
    """Its theme is something done, as "smoking", and so may be another remark's verb."""
    COMMON = auto()
    """Its theme was written in lower case, and so is not the name of a dog called Biscuit."""
    NEW = auto()
    """Its theme is "a new" one, which takes the place of what was called mine."""
    PART = auto()
    """Its theme is one more or one fewer, as "another cat", which changes only their count."""


CHALLENGING = Trait.NEWS | Trait.DECIDING


class Predicate(NamedTuple):
    """What a statement says of its subject, while it is still in tokens."""

    traits: Trait
    verb: str
    rest: Tokens
    told: Tokens
    """The part of the rest whose measures and names are the value."""
    effect: Effect
    theme: list[str]


class Remark(NamedTuple):
    """Its words are stems, and only the telling ones."""

    traits: int
    subject: list[str]
    """Empty for the speaker."""
    verb: str
    """Empty if it is a verb of change."""
    phrases: list[list[str]]
    """Those after the verb, each a noun behind its modifiers."""
    places: list[str]
    """The words that follow "in", "at" or "on", or a "with" or "to" right after the verb."""
    values: dict[str, list[Range]]
    """By scale: a measure's range, or a word's place among its opposites."""
    names: list[str]
    """The values that are on no scale."""
    units: list[str]
    """What its numbers count."""
    valued: list[str]
    """Its units and its opposites."""
    effect: int
    theme: list[str]

    def has(self, trait: Trait) -> bool:
        return bool(self.traits & trait.value)

    @property
    def nouns(self) -> set[str]:
        return set(self.subject).union(*self.phrases)

    @property
    def words(self) -> set[str]:
        return self.nouns | {self.verb} - {""}
