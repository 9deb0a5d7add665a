"""A scope's memories as columns. A memory's place in them is its `row`."""

from collections.abc import Sequence

import numpy as np

from slm_core.index.arrays import Codes, extended
from slm_core.records import CONVERSATION, Ints, Mask
from slm_core.storage.protocol import Outline

NEVER = 2**62
NO_ROW = -1


class Catalog:
    """Rows are only added. A changed memory gets a new row, and its old one is retired."""

    def __init__(self) -> None:
        self.keys: Ints = np.empty(0, np.int64)
        self.alive: Mask = np.empty(0, bool)
        self.at: Ints = np.empty(0, np.int64)
        self.expires: Ints = np.empty(0, np.int64)
        self.states: Ints = np.empty(0, np.int8)
        self.marks: Ints = np.empty(0, np.int8)
        self.collections = Codes[bytes]()
        self.speakers = Codes[bytes | None]()
        self.sessions = Codes[tuple[bytes, bytes | None]]()
        self.in_session: Mask = np.empty(0, bool)
        self.previous: Ints = np.empty(0, np.int32)
        self.next: Ints = np.empty(0, np.int32)
        self.ids: list[bytes] = []
        self.metadata: list[str] = []
        self.nbytes = 0

    def __len__(self) -> int:
        return len(self.keys)

    def extend(self, outlines: Sequence[Outline]) -> None:
        keys, ids, collections, speakers, sessions, at, expires, states, marks, metadata = zip(
            *outlines, strict=True
        )
        self.keys = extended(self.keys, keys)
        self.alive = extended(self.alive, np.ones(len(keys), bool))
        self.at = extended(self.at, at)
        self.expires = extended(self.expires, [NEVER if end is None else end for end in expires])
        self.states = extended(self.states, states)
        self.marks = extended(self.marks, marks)
        self.collections.extend(collections)
        self.speakers.extend(speakers)
        self.sessions.extend(zip(collections, sessions, strict=True))
        self.in_session = extended(self.in_session, [name is not None for name in sessions])
        self.previous = extended(self.previous, np.full(len(keys), NO_ROW))
        self.next = extended(self.next, np.full(len(keys), NO_ROW))
        self.ids += ids
        self.metadata += metadata
        self.nbytes += 160 * len(keys) + sum(map(len, ids)) + sum(map(len, metadata))

    def rows_of(self, keys: Sequence[int]) -> Ints:
        """The live rows with these keys, in the rows' order."""
        return np.flatnonzero(np.isin(self.keys, keys) & self.alive)

    def in_conversation(self, rows: Ints) -> Mask:
        chat: Mask = self.collections.of_row[rows] == self.collections.code(CONVERSATION.encode())
        return chat

    def chronological(self, rows: Ints) -> Ints:
        """The rows in the order they were said, then written."""
        return rows[np.lexsort((self.keys[rows], self.at[rows]))]

    def link(self, changed: Ints, turns: Mask) -> None:
        """Chain the `turns` of each session that has a changed row to their neighbours."""
        touched = np.zeros(len(self.sessions.of_value), bool)
        touched[self.sessions.of_row[changed]] = True
        rows = np.flatnonzero(touched[self.sessions.of_row] & self.in_session & turns)
        rows = rows[np.lexsort((self.keys[rows], self.at[rows], self.sessions.of_row[rows]))]
        sessions = self.sessions.of_row[rows]
        adjacent = sessions[1:] == sessions[:-1]
        self.previous[rows] = self.next[rows] = NO_ROW
        self.previous[rows[1:][adjacent]] = rows[:-1][adjacent]
        self.next[rows[:-1][adjacent]] = rows[1:][adjacent]
