"""All that the rest of slm-memory knows of storage. Every call is one batch for one scope."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from enum import IntFlag
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from slm_core.errors import ModelError
from slm_core.records import Row

PASSAGES_PER_KEY = 2**16
"""A passage's id is `key * PASSAGES_PER_KEY + number`."""


class Mark(IntFlag):
    """Says that a row has something that ranking must read."""

    SUPERSEDED = 1
    ECHO = 2
    CONFIRMED = 4
    VECTOR = 8


class Head(NamedTuple):
    """Where a scope stands. Its epoch is new after it was erased or rebuilt."""

    epoch: int
    revision: int
    embedder: str
    dimensions: int
    passages: int

    def check_embedder(self, embedder: str, dimensions: int) -> None:
        """Vectors of two models cannot be compared, so a scope takes only its own model's."""
        if self.dimensions and (self.embedder, self.dimensions) != (embedder, dimensions):
            raise ModelError(
                f"This scope was written with the embedder {self.embedder} ({self.dimensions} "
                f"dimensions), not {embedder} ({dimensions}). Use that one, or rebuild the store."
            )


class Outline(NamedTuple):
    """What filters and the conversation's order need of a memory. Names stay encoded."""

    key: int
    id: bytes
    collection: bytes
    speaker: bytes | None
    session: bytes | None
    at: int
    expires: int | None
    state: int
    marks: int
    metadata: str


class Passage(NamedTuple):
    """What the channels need of a passage. All of it derives from the text."""

    key: int
    number: int
    cues: bytes
    terms: bytes
    entities: bytes
    periods: bytes
    vector: bytes


class StoredClaim(NamedTuple):
    slot: int
    key: int
    body: Any


class StoredRemarks(NamedTuple):
    """One memory's remarks in one slot, which is in the order of `said` and then of `key`."""

    slot: int
    said: int
    key: int
    body: Any


class Reader(Protocol):
    """One scope, as of one moment."""

    scope: str

    def changes(self, since: int | None) -> tuple[Head | None, list[int] | None]:
        """The head, if the scope exists, and the keys changed after that revision, if known."""

    def catch_up(
        self, since: int | None, resident_passages: int
    ) -> tuple[Head | None, list[int] | None]:
        """`changes`, for an index that will ask for their outlines and passages next."""

    def lifetime(self) -> object:
        """Changes when the store may have gone back in time, so that its revisions come again."""

    def outlines(self, keys: Sequence[int] | None) -> Iterator[list[Outline]]:
        """These memories, or all, in chunks and in the order of their keys."""

    def passages(self, keys: Sequence[int] | None, *, vectors: bool) -> Iterator[list[Passage]]:
        """Their passages, likewise. Without `vectors`, that field is empty."""

    def vectors(self, passages: Sequence[int]) -> dict[int, bytes]: ...

    def signs(self, passages: Sequence[int]) -> dict[int, bytes]: ...

    def rows(self, keys: Sequence[int]) -> dict[int, Row]: ...

    def find(self, collection: str, ids: Sequence[str]) -> dict[str, Row]: ...

    def nearest(self, vector: bytes, limit: int, among: Sequence[int] | None) -> list[int]:
        """The passages nearest to a quantised vector, of the memories `among` or of all."""

    def nearest_supplied(self, vector: bytes, limit: int, among: Sequence[int]) -> dict[int, float]:
        """Cosines by key, best first, to a float32 vector of the size that callers supplied."""

    def supplied_size(self, collection: str) -> int | None:
        """The size of the vectors that callers supplied to this collection."""

    def claims_in(self, slots: Sequence[int] | None) -> list[StoredClaim]:
        """The claims in these slots, or in all, in the order of their keys."""

    def claims_of(self, keys: Sequence[int]) -> list[StoredClaim]: ...

    def remarks_of(self, keys: Sequence[int] | None) -> list[StoredRemarks]: ...

    def remarks_beside(self, places: Sequence[StoredRemarks], reach: int) -> list[StoredRemarks]:
        """So many entries of its slot after each place or, if `reach` is negative, before it."""

    def expired(self, now: int) -> list[int]: ...

    def anchors(self, keys: Sequence[int] | None) -> list[tuple[int, int, bytes]]:
        """The key, state and anchor of these memories, or of all, if they age."""


class Writer(Reader, Protocol):
    """One transaction, and the only one on its scope until it ends."""

    def new_keys(self, count: int) -> range: ...

    def insert(self, rows: Sequence[Row]) -> None: ...

    def update(self, rows: Sequence[Row]) -> None:
        """Rewrite rows whose text is unchanged, and keep what was derived from it."""

    def delete(self, keys: Sequence[int]) -> None:
        """Remove memories with all that was derived from them."""

    def add_passages(
        self, passages: Sequence[Passage], signs: Sequence[bytes], embedder: str
    ) -> None:
        """Raises ModelError if the scope was written with another embedder."""

    def add_claims(self, claims: Sequence[StoredClaim]) -> None: ...

    def add_remarks(self, remarks: Sequence[StoredRemarks]) -> None: ...

    def set_anchors(self, anchors: Sequence[tuple[int, bytes]]) -> None: ...

    def set_states(self, states: Sequence[tuple[int, int]]) -> None: ...

    def drop_derived(self) -> None:
        """Remove all that was derived in the scope, before it is derived again."""

    def erase(self) -> None: ...


class Storage(Protocol):
    """A SQLite file or a Postgres database. Safe to share between threads."""

    resident_passages: int
    """Up to this many passages, a scope's vectors are better kept in memory than scanned here."""

    def reading(self, scope: str) -> AbstractContextManager[Reader]: ...

    def writing(self, scope: str, *, wait: bool = True) -> AbstractContextManager[Writer]:
        """Durable when the block ends. Without `wait`, a busy store raises StorageError at once."""

    def scopes(self, prefix: str = "") -> list[str]:
        """Those that hold a memory and start with the prefix, in order."""

    def embedders(self) -> list[str]:
        """The embedder of the store; two, while it moves from one to another."""

    def moving_to(self, embedder: str) -> AbstractContextManager[None]:
        """Wraps the rebuilding of every scope, and records the embedder once that is done."""

    def scrub(self) -> None:
        """Make deleted text unrecoverable, as far as the database allows."""

    def check(self) -> list[str]:
        """The damage that the database finds in itself."""

    def compact(self) -> None: ...

    def backup(self, path: Path) -> None:
        """Write the store to a new SQLite file."""

    def size(self) -> int:
        """Bytes on disk."""

    def close(self) -> None: ...
