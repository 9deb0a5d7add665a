"""Looking after a store. What only these methods need is imported when one is called."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TextIO

from slm_core.api.view import View, When
from slm_core.engine import as_encoder
from slm_core.errors import InputError
from slm_core.models.embedder import Embedder, Encoder
from slm_core.records import Record
from slm_core.retrieval import lookup
from slm_core.upkeep.maintenance import Maintenance, maintain
from slm_core.writing import forgetting

if TYPE_CHECKING:
    from slm_core.upkeep.files import FilePath
    from slm_core.upkeep.importing.pipeline import Imported
    from slm_core.upkeep.statistics import Stats
    from slm_core.upkeep.walking import Progress


class Upkeep(View):
    def maintain(self, now: When | None = None) -> Maintenance:
        """Bring the scope's lifecycle states up to `now`, and remove what has expired."""
        return maintain(self._engine, self._scope, self._engine.instant(now, "now"))

    def forget_archived(self, *, dry_run: bool = True) -> list[Record]:
        """List the archived memories and, if this is not a dry run, remove them."""
        self._engine.accesses.flush(wait=True)
        archived = self._filter({"$state": "archived"})
        if dry_run:
            return lookup.page(*self._place, archived, slice(None), newest_first=False)
        return forgetting.forget_where(*self._place, archived)

    def stats(self) -> Stats:
        """What this scope holds in all its collections or, if no scope was named, the store."""
        from slm_core.upkeep.statistics import stats

        return stats(self._engine, self._own_scopes())

    def check(self, *, quick: bool = False, progress: Progress | None = None) -> list[str]:
        """Up to 100 faults of the whole store; none if it is sound.

        Every text is analysed and encoded again for comparison, unless `quick`.
        """
        from slm_core.upkeep.checking import check

        return check(self._engine, progress, quick=quick)

    def rebuild(
        self, embedder: str | Embedder | Encoder | None = None, *, progress: Progress | None = None
    ) -> int:
        """Derive the whole store's indexes again, with `embedder` from now on if one is given.

        Returns how many memories it went through.
        """
        from slm_core.upkeep.rebuilding import rebuild

        encoder = self._engine.encoder if embedder is None else as_encoder(embedder)
        return rebuild(self._engine, encoder, progress)

    def compact(self) -> int:
        """Give the store's unused space back. Returns how many bytes that saved."""
        before = self._engine.storage.size()
        self._engine.storage.compact()
        return max(before - self._engine.storage.size(), 0)

    def backup(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Copy the whole store, even while it is in use, to a SQLite file that `Memory` opens."""
        from slm_core.upkeep.files import local_path, replacing

        if not overwrite and os.path.lexists(local_path(path)):
            raise InputError(f"{path} exists. Use --overwrite (overwrite in Python) to replace it.")
        self._engine.accesses.flush(wait=True)
        with replacing(path, database=True) as draft:
            self._engine.storage.backup(draft)

    def export(self, file: FilePath | TextIO, *, progress: Progress | None = None) -> int:
        """Write this scope or, if no scope was named, the store as JSON Lines. Returns how many."""
        from slm_core.upkeep.exporting import export
        from slm_core.upkeep.files import text_file

        with text_file(file) as stream:
            return export(self._engine, self._own_scopes(), stream, progress)

    def import_file(
        self,
        file: FilePath | TextIO,
        *,
        format: str | None = None,
        encoding: str = "utf-8-sig",
        day_first: bool | None = None,
        replace: bool = False,
        pool: bool = False,
        progress: Progress | None = None,
    ) -> Imported:
        """Add all that an export, or a JSON, CSV, Markdown or text file holds; or else nothing.

        If no scope was named, each row goes to its own user's. A named scope takes every row, and
        refuses a file of several users unless `pool`. An id that another text has is refused
        unless `replace`.
        """
        from slm_core.upkeep.importing.pipeline import import_file
        from slm_core.upkeep.importing.sources import Destination, Source

        source = Source(file, format, encoding, day_first)
        destination = Destination(self._scope, self._collection, self._scope_is_named, pool)
        return import_file(self._engine, source, destination, progress, replace=replace)

    def report(self, file: FilePath | TextIO, *, progress: Progress | None = None) -> int:
        """Write one self-contained HTML page about this scope. Returns how many memories it has."""
        from slm_core.upkeep.files import text_file
        from slm_core.upkeep.report.page import write_report

        with text_file(file) as stream:
            return write_report(self._engine, self._scope, stream, progress)

    def _own_scopes(self) -> list[str]:
        return [self._scope] if self._scope_is_named else self.scopes()
