"""What a statement says, in a form that can be compared with other statements."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from types import UnionType
from typing import Protocol

from slm_core.errors import InputError
from slm_core.records import DAY

HOME = "home"
EMPLOYER = "employer"
OCCUPATION = "occupation"
AGE = "age"
DATE = "date"
OLD_NEWS = 2 * 365 * DAY
"""An event so long before a statement is history: "I moved to Leeds in 2009" replaces no home."""


@dataclass(frozen=True, slots=True)
class Claim:
    """One fact: `Claim("my sister", "home", "Porto")`.

    Claims are compared when their entity, attribute and topic agree, apart from case, articles and
    word endings. Numbers, times and dates in a value are compared as what they mean.
    """

    entity: str
    """Whom or what it is about. "I" and "my ..." refer to the memory's speaker."""
    attribute: str
    """Empty if the topic alone says what the value is, as "plan" does of "the premium plan"."""
    value: str
    _: KW_ONLY
    positive: bool = True
    """False denies the value, or every value if that is empty."""
    exclusive: bool = True
    """Whether the attribute has one value at a time, as a home does and a hobby does not."""
    change: bool = False
    """Whether it is told as news ("now", "instead"), which replaces a sole earlier value."""
    fixed: bool = False
    """Whether the value cannot change, as a birthplace. Only its own source can correct it."""
    topic: str = ""
    """Narrows a broad attribute: "I have two cats" has the attribute "have" and topic "cats"."""
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    relative_to: str | None = None
    """Another entity, which this one exceeds in the attribute by `offset`."""
    offset: tuple[float, float] | None = None
    """The least and greatest difference, in years for "age" and in days for "date"."""
    span: tuple[int, int] | None = None
    """Where the memory's text says it. None is the whole text."""

    def __post_init__(self) -> None:
        texts = (self.entity, self.attribute, self.value, self.topic, self.relative_to or "")
        if not all(isinstance(text, str) for text in texts) or not self.entity.strip():
            raise InputError(f"A claim needs an entity, and its parts must be strings: {self!r}")
        flags = (self.positive, self.exclusive, self.change, self.fixed)
        if not all(isinstance(flag, bool) for flag in flags):
            raise InputError(f"A claim's switches must be True or False: {self!r}")
        if not all(isinstance(at, datetime | None) for at in (self.valid_from, self.valid_until)):
            raise InputError(f"A claim's valid_from and valid_until must be datetimes: {self!r}")
        if (self.relative_to is None) != (self.offset is None):
            raise InputError(f"A relative claim needs both relative_to and offset: {self!r}")
        for name, pair, kind in (("offset", self.offset, int | float), ("span", self.span, int)):
            if pair is not None and not _is_range(pair, kind):
                raise InputError(f"A claim's {name} must be two numbers in order, not {pair!r}.")


def _is_range(pair: object, kind: type[int] | UnionType) -> bool:
    return (
        isinstance(pair, tuple)
        and len(pair) == 2
        and all(isinstance(end, kind) for end in pair)
        and pair[0] <= pair[1]
    )


class ClaimExtractor(Protocol):
    """Anything that reads claims from text."""

    def extract(self, text: str, *, speaker: str | None, at: datetime) -> Sequence[Claim]:
        """What `speaker` (None is the user) asserts to hold at the aware time `at`.

        Questions, wishes, plans, hypotheticals and past states are not claims.
        """
        ...
