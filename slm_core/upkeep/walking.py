"""Goes through all the rows of a scope in bounded memory, and says how far it has come."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from slm_core.records import Row
from slm_core.storage.protocol import Reader, Storage

Progress: TypeAlias = Callable[[str, int, int], object]
"""Called with the step's name, how many memories it has done, and how many it has in all.

The total is 0 while it is unknown.
"""

CHUNK = 256


@dataclass
class Meter:
    progress: Progress | None
    step: str
    total: int
    done: int = 0

    def __post_init__(self) -> None:
        self.advance(0)

    def advance(self, count: int) -> None:
        self.done += count
        if self.progress:
            self.progress(self.step, self.done, self.total and max(self.total, self.done))


def meter_for(
    storage: Storage, scopes: Sequence[str], progress: Progress | None, step: str
) -> Meter:
    total = 0
    for scope in scopes if progress else ():
        with storage.reading(scope) as reader:
            total += len(all_keys(reader))
    return Meter(progress, step, total)


def all_keys(reader: Reader) -> list[int]:
    return [key for outlines in reader.outlines(None) for key, *_ in outlines]


def row_chunks(reader: Reader, meter: Meter) -> Iterator[list[Row]]:
    """The scope's rows in the order they were written. No query is open between chunks."""
    keys = all_keys(reader)
    for start in range(0, len(keys), CHUNK):
        rows = reader.rows(keys[start : start + CHUNK])
        yield [rows[key] for key in sorted(rows)]
        meter.advance(len(rows))
