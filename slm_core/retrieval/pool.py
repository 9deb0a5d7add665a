"""The candidates of one search: what fusion kept, and what was added to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from slm_core.records import CONVERSATION, Floats, Ints, Row
from slm_core.retrieval.search import Search
from slm_core.storage.protocol import Mark


@dataclass(eq=False)
class Pool:
    """A candidate's `place` is its position in `rows`, and in every array about candidates."""

    search: Search
    rankings: dict[str, Ints]
    """Each channel's best rows, best first."""
    channel_scores: dict[str, Floats]
    fused: Floats
    rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    via: list[str] = field(default_factory=list)
    answers: list[int] = field(default_factory=list)
    """The rows whose claims have the entity and attribute that the query asks for."""
    links: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of rows: a fact, and a fact about a name in it."""
    joining: list[int] = field(default_factory=list)
    """The rows that join the query's entities."""
    _stored: dict[int, Row] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.place_of_row = np.full(len(self.search.allowed) + 1, -1, np.int32)
        """-1 for a row that is no candidate, and in the last entry, where NO_ROW points."""

    def add(self, rows: Ints, via: str) -> None:
        """Take in those of the rows that are allowed and new."""
        rows = rows[(rows >= 0) & self.search.allowed[rows] & (self.place_of_row[rows] < 0)]
        if not len(rows):
            return
        rows = np.fromiter(dict.fromkeys(rows.tolist()), np.intp)
        self.place_of_row[rows] = len(self.rows) + np.arange(len(rows))
        self.rows = np.concatenate([self.rows, rows])
        self.via += [via] * len(rows)

    def channel_score(self, channel: str) -> Floats:
        """Each candidate's score in a channel, or 0 if that channel is off."""
        scores = self.channel_scores.get(channel)
        return np.zeros(len(self.rows)) if scores is None else scores[self.rows]

    def marked(self, marks: int) -> list[int]:
        """The places of the candidates that have any of these `Mark`s."""
        (places,) = (self.search.index.catalog.marks[self.rows] & int(marks)).nonzero()
        return list(places.tolist())

    def stored(self, places: Iterable[int]) -> list[Row]:
        """The candidates' full rows. Those not read yet are read in one call."""
        return self.read(self.rows[list(places)])

    def find(self, ids: Sequence[str]) -> Ints:
        """The rows of the conversation's memories with these ids, which are read on the way."""
        found = {row.key: row for row in self.search.reader.find(CONVERSATION, ids).values()}
        self._stored |= found
        return self.search.index.catalog.rows_of(list(found))

    def read(self, rows: Ints) -> list[Row]:
        """As `stored`, for any rows of the scope."""
        keys: list[int] = self.search.index.catalog.keys[rows].tolist()
        if missing := [key for key in keys if key not in self._stored]:
            # Several steps will each want some of the marked, and on a server every read is a wait.
            marked = self.rows[self.marked(Mark.SUPERSEDED | Mark.ECHO | Mark.CONFIRMED)]
            wanted = {*missing, *self.search.index.catalog.keys[marked].tolist()}
            self._stored |= self.search.reader.rows(list(wanted - self._stored.keys()))
        return [self._stored[key] for key in keys]
