"""Opens a file in its format, and yields its checked rows, each in the scope where it belongs."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TextIO, cast

from slm_core import checks
from slm_core.engine import Engine
from slm_core.errors import InputError
from slm_core.records import Row
from slm_core.upkeep import exporting
from slm_core.upkeep.files import FilePath, local_path
from slm_core.upkeep.importing import json_files, prose, tables
from slm_core.upkeep.importing.entries import Entry, naming
from slm_core.upkeep.importing.foreign import Interpreter
from slm_core.writing.drafts import draft

_READERS: dict[str, Callable[[TextIO], Iterator[Entry]]] = {
    **dict.fromkeys(("json", "jsonl", "ndjson"), json_files.read),
    **dict.fromkeys(("csv", "tsv"), tables.read),
    **dict.fromkeys(("markdown", "md"), prose.read_markdown),
    **dict.fromkeys(("text", "txt"), prose.read_text),
}
_POOL = "--pool (pool in Python)"


class Placed(NamedTuple):
    place: str
    row: Row


@dataclass
class Destination:
    """Decides each row's scope, so that two users' rows never meet by accident."""

    scope: str
    collection: str
    is_named: bool
    pool: bool
    _first_owner: str | None = None
    _has_unowned: bool = False

    def scope_of(self, owner: str | None) -> str:
        if self.pool:
            return self.scope
        self._first_owner = self._first_owner or owner
        self._has_unowned |= owner is None
        if self.is_named and owner not in (None, self._first_owner):
            raise InputError(
                f"It belongs to {owner!r:.80}, and earlier rows to {self._first_owner!r:.80}. Name "
                f"no scope to give each their own, or use {_POOL} to put all in {self.scope!r}."
            )
        if not self.is_named and self._first_owner and self._has_unowned:
            raise InputError(
                "Some rows say whose they are and others do not. Give every row a user_id or, "
                "if all are one user's, name the scope."
            )
        return self.scope if self.is_named or owner is None else checks.name(owner, "Its user")


class Source:
    """A file to import. Without a `format`, a path's ending decides, and a stream is JSON."""

    def __init__(
        self, file: FilePath | TextIO, format: str | None, encoding: str, day_first: bool | None
    ) -> None:
        self._file = cast(TextIO, file) if hasattr(file, "read") else local_path(file)
        self._encoding, self._day_first = encoding, day_first
        self.name = str(getattr(self._file, "name", "input"))
        self._format = format or getattr(self._file, "suffix", ".json")[1:].lower()
        self.wordless = 0

    def rows(self, engine: Engine, destination: Destination) -> Iterator[Placed]:
        session = getattr(self._file, "stem", "import")
        interpreter = Interpreter(session, engine.instant(None, "now"), self._day_first)
        for entry in self._entries():
            with naming(entry.place):
                if exporting.MARKER in entry.fields:
                    row = exporting.restored(engine, entry.fields)
                    scope = destination.scope_of(row.record.scope)
                    row = replace(row, record=replace(row.record, scope=scope))
                elif item := interpreter.item(entry):
                    scope = destination.scope_of(item.owner)
                    row = draft(engine, scope, destination.collection, item.arguments)
                else:
                    self.wordless += 1
                    continue
            yield Placed(entry.place, row)

    def _entries(self) -> Iterator[Entry]:
        if self._format not in _READERS:
            raise InputError(f"Its format is unknown. Name one of: {', '.join(_READERS)}.")
        try:
            with self._open() as file:
                yield from _READERS[self._format](file)
        except UnicodeError as error:
            raise InputError(
                f"It is not {self._encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, "
                "or name its encoding, as in --encoding cp1252 or --encoding utf-16."
            ) from error
        except OSError as error:
            raise InputError(f"It cannot be read: {error.strerror or error}.") from error

    def _open(self) -> AbstractContextManager[TextIO]:
        if not isinstance(self._file, Path):
            return nullcontext(self._file)
        try:
            return self._file.open(encoding=self._encoding)
        except LookupError as error:
            raise InputError(f"{self._encoding!r} is not an encoding.") from error
