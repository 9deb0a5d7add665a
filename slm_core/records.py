"""What slm-memory hands back, and the row that storage keeps behind each record."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

CONVERSATION = "conversation"
"""The default collection: the only one whose memories are superseded, gated and aged."""
DOCUMENTS = "documents"
"""The collection that the vector stores use unless told otherwise."""
USER = "user"
ASSISTANT = "assistant"

State: TypeAlias = Literal["active", "warm", "cold", "archived"]
STATES: tuple[State, ...] = get_args(State)

Span: TypeAlias = tuple[int, int]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

_LONGEST_SPEAKER = 64
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
DAY = timedelta(days=1) // _MICROSECOND


def to_micros(instant: datetime) -> int:
    return (instant - _EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


@dataclass(frozen=True, slots=True)
class Supersession:
    """The part `span` of a memory's text stopped being true at `since`, as memory `by` says."""

    span: Span
    by: str
    since: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """One memory, as it was stored."""

    id: str
    text: str
    speaker: str | None = None
    session: str | None = None
    at: datetime
    metadata: dict[str, Any] = field(default_factory=dict)
    scope: str
    collection: str = CONVERSATION
    state: State = "active"
    importance: float = 0.5
    tags: tuple[str, ...] = ()
    superseded: tuple[Supersession, ...] = ()
    echo_of: tuple[str, ...] = ()
    expires_at: datetime | None = None
    searchable: bool = True
    utc_offset: timedelta = timedelta(0)
    payload: Any = field(default=None, repr=False)
    vector: Floats | None = field(default=None, repr=False, compare=False)

    @property
    def superseded_by(self) -> str | None:
        """The id of the memory that replaced a claim of this one, if any did."""
        return self.superseded[0].by if self.superseded else None

    @property
    def local_at(self) -> datetime:
        """`at` on the speaker's own clock."""
        return self.at.astimezone(timezone(self.utc_offset))

    def attributed(self, span: Span) -> str:
        """A part of the text behind its speaker's name, which is how models read it."""
        text = self.text[slice(*span)]
        return f"{self.speaker[:_LONGEST_SPEAKER]}: {text}" if self.speaker else text


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a hit stands where it does."""

    query_type: str
    channels: Mapping[str, int]
    """The hit's rank, from 1, in each channel that found it."""
    channel_scores: Mapping[str, float]
    """Its score there, on that channel's own scale."""
    via: str
    """How it became a candidate: "fusion", "neighbour", "bridge" and so on."""
    signals: Mapping[str, float]
    """What the reranker saw."""
    adjustments: Mapping[str, float]
    """What was added to the reranker's verdict, by reason."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit(Record):
    """A memory that a recall found."""

    score: float
    span: Span
    explanation: Explanation = field(repr=False, compare=False)
    question: str | None = None
    """What was asked just before, if this is a short reply such as "yes"."""

    @property
    def passage(self) -> str:
        """The part of the text that matched best: all of it, unless the text is long."""
        return self.text[slice(*self.span)]


@dataclass(frozen=True, slots=True)
class Row:
    """A record with what only slm-memory needs. Keys rise in the order of writing."""

    key: int
    record: Record
    notes: dict[str, Any] = field(default_factory=dict)
    """JSON that the text cannot give back, such as confirmed queries and a user's rulings."""
    anchor: bytes = b""
    """The lifecycle's state at its last event."""
    feedback: bytes = b""
    """The vectors of the confirmed queries."""
