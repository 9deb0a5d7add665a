"""Imports a file: all of it or nothing.

Every row is checked, then encoded, before the first is written; meanwhile rows wait in a nameless
temporary file. Each scope is then one transaction. If one fails, those before it are taken back.
"""

import os
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import attrgetter
from typing import IO, Any

from slm_core.engine import Engine
from slm_core.errors import InputError, StorageError
from slm_core.records import Row
from slm_core.storage.protocol import Reader
from slm_core.upkeep.importing.entries import naming
from slm_core.upkeep.importing.sources import Destination, Placed, Source
from slm_core.upkeep.rebuilding import refreshed
from slm_core.upkeep.walking import CHUNK, Meter, Progress
from slm_core.writing.analysis import Analysis, derive
from slm_core.writing.forgetting import remove
from slm_core.writing.pipeline import commit, store

_CHUNKS_IN_BATCH = 16
_content = attrgetter("text", "speaker", "session", "metadata", "payload")


@dataclass(frozen=True, slots=True)
class Imported:
    """What became of a file's rows."""

    added: int
    replaced: int
    present: int
    """The store already had these."""
    skipped: int
    """Messages without words, such as tool calls."""
    scopes: list[str]


@dataclass
class _Written:
    """What a chunk changed, which is enough to take it back."""

    scope: str
    collection: str
    added: list[str]
    replaced: list[Row]


@dataclass
class _Spool:
    file: IO[bytes]

    def put(self, value: object) -> int:
        offset = self.file.seek(0, os.SEEK_END)
        pickle.dump(value, self.file)
        return offset

    def get(self, offset: int) -> Any:
        self.file.seek(offset)
        return pickle.load(self.file)


@dataclass
class _Import:
    engine: Engine
    spool: _Spool
    replace: bool
    progress: Progress | None
    written: list[_Written] = field(default_factory=list)

    def run(self, source: Source, destination: Destination) -> Imported:
        read = self._read(source, destination)
        total = sum(map(len, read.values()))
        if not total:
            raise InputError("It holds no memories.")
        due = {scope: list(self._due(scope, offsets)) for scope, offsets in read.items()}
        meter = Meter(self.progress, "Encoding", sum(n for own in due.values() for _, n in own))
        encoded = {scope: [self._encode(at, meter) for at, _ in own] for scope, own in due.items()}
        self._write(encoded, Meter(self.progress, "Writing", meter.total))
        added = sum(len(chunk.added) for chunk in self.written)
        replaced = sum(len(chunk.replaced) for chunk in self.written)
        return Imported(added, replaced, total - added - replaced, source.wordless, sorted(read))

    def _read(self, source: Source, destination: Destination) -> dict[str, list[int]]:
        offsets = defaultdict(list)
        places: dict[tuple[str, str, str], str] = {}
        sizes: dict[tuple[str, str], int] = {}
        meter = Meter(self.progress, "Reading", 0)
        for placed in source.rows(self.engine, destination):
            record = placed.row.record
            home = record.scope, record.collection
            with naming(placed.place):
                if earlier := places.get((*home, record.id)):
                    raise InputError(f"Its id {record.id!r:.80} is also that of {earlier}.")
                size = 0 if record.vector is None else len(record.vector)
                if size and size != sizes.setdefault(home, size):
                    raise InputError(f"Its vector has {size} dimensions, not {sizes[home]}.")
            places[*home, record.id] = placed.place
            offsets[record.scope].append(self.spool.put(placed))
            if not len(places) % CHUNK:
                meter.advance(CHUNK)
        return offsets

    def _due(self, scope: str, offsets: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Where each chunk of rows that the store lacks is spooled, and its length."""
        for start in range(0, len(offsets), CHUNK):
            rows: Iterator[Placed] = map(self.spool.get, offsets[start : start + CHUNK])
            for _, run in groupby(rows, lambda placed: placed.row.record.collection):
                chunk = list(run)
                with self.engine.storage.reading(scope) as reader:
                    due = [chunk[at] for at in self._compare(reader, chunk)]
                if due:
                    yield self.spool.put(due), len(due)

    def _compare(self, reader: Reader, chunk: Sequence[Placed]) -> dict[int, Row | None]:
        """The positions of the rows to write, each with the row that it replaces."""
        records = [placed.row.record for placed in chunk]
        found = reader.find(records[0].collection, [record.id for record in records])
        due = {}
        for at, record in enumerate(records):
            old = found.get(record.id)
            if old and old.record.text != record.text and not self.replace:
                raise InputError(
                    f"{chunk[at].place}: Another text already has the id {record.id!r:.80}. "
                    "Use --replace (replace in Python) to overwrite it, or change the ids."
                )
            if not old or (self.replace and _content(old.record) != _content(record)):
                due[at] = old
        return due

    def _encode(self, offset: int, meter: Meter) -> int:
        places, drafts = zip(*self.spool.get(offset), strict=True)
        rows = refreshed(self.engine, drafts)
        analyses = derive(self.engine, rows)
        meter.advance(len(rows))
        return self.spool.put((list(map(Placed, places, rows)), analyses))

    def _write(self, encoded: dict[str, list[int]], meter: Meter) -> None:
        try:
            for scope, offsets in encoded.items():
                if offsets:
                    self._write_scope(scope, offsets, meter)
        except BaseException:
            self._take_back()
            raise

    def _write_scope(self, scope: str, offsets: Sequence[int], meter: Meter) -> None:
        committed = len(self.written)
        with self.engine.storage.writing(scope) as writer:
            try:
                for chunk, analyses in self._batches(offsets):
                    # Again, since another process may have written while this one was encoding.
                    if due := self._compare(writer, chunk):
                        rows = [chunk[at].row for at in due]
                        commit(self.engine, writer, rows, [analyses[at] for at in due])
                        added = [chunk[at].row.record.id for at, old in due.items() if not old]
                        replaced = [old for old in due.values() if old]
                        collection = rows[0].record.collection
                        self.written.append(_Written(scope, collection, added, replaced))
                    meter.advance(len(chunk))
            except BaseException:
                del self.written[committed:]  # the transaction takes these back
                raise

    def _batches(self, offsets: Sequence[int]) -> Iterator[tuple[list[Placed], list[Analysis]]]:
        """Chunks joined, since each commit reads again the claims that its rows may supersede."""
        for start in range(0, len(offsets), _CHUNKS_IN_BATCH):
            chunks = map(self.spool.get, offsets[start : start + _CHUNKS_IN_BATCH])
            for _, run in groupby(chunks, lambda chunk: chunk[0][0].row.record.collection):
                rows, analyses = zip(*run, strict=True)
                yield [*chain(*rows)], [*chain(*analyses)]

    def _take_back(self) -> None:
        for chunk in reversed(self.written):
            with self.engine.storage.writing(chunk.scope) as writer:
                remove(self.engine, writer, [*writer.find(chunk.collection, chunk.added).values()])
            store(self.engine, refreshed(self.engine, chunk.replaced))


def import_file(
    engine: Engine,
    source: Source,
    destination: Destination,
    progress: Progress | None,
    *,
    replace: bool,
) -> Imported:
    try:
        with naming(source.name), tempfile.TemporaryFile() as file:
            return _Import(engine, _Spool(file), replace, progress).run(source, destination)
    except OSError as error:
        folder = tempfile.gettempdir()
        raise StorageError(f"Cannot keep a temporary file in {folder}: {error}.") from error
