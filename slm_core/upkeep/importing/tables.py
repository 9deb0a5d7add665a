"""CSV and its relatives, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from slm_core.errors import InputError
from slm_core.settings import MAX_METADATA, MAX_TEXT
from slm_core.upkeep.importing.entries import ID, OWNER, SESSION, SPEAKER, TEXT, TIME, Entry, plain

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_KNOWN = frozenset((*TEXT, *ID, *OWNER, *SESSION, *SPEAKER, *TIME))


class _Header(NamedTuple):
    above: int
    separator: str
    names: list[str]


def read(file: TextIO) -> Iterator[Entry]:
    lines = list(io.StringIO(file.read(), newline=None))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT, MAX_METADATA))
    above, separator, header = _header(lines)
    rows = csv.reader(lines[above + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    place = f"line {above + 2}"
    try:
        for cells in rows:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{place}: It has {len(cells)} cells, and the header {len(header)}. "
                    f'Put "quotes" around text that contains {separator!r}.'
                )
            filled = {name: cell for name, cell in zip(header, cells, strict=False) if cell.strip()}
            if filled and [cell.strip() for cell in cells] != header:
                yield Entry(place, filled)
            place = f"line {above + 2 + rows.line_num}"
    except csv.Error as error:
        raise InputError(f"{place}: This is not CSV ({error}). Check its quotes.") from error


def _header(lines: list[str]) -> _Header:
    """The line near the top that names a column of text, and the most other fields."""
    top = lines[: _LINES_ABOVE_HEADER + 1]
    candidates = (
        _Header(above, separator, _cells(line, separator))
        for above, line in enumerate(top)
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True)
    )
    header = max(candidates, key=_known_names, default=None)
    if not header or not _known_names(header) or _is_data(header, top):
        raise InputError(f"line 1: No header names a column of text. Call it one of {TEXT}.")
    names = [cell or f"column {number}" for number, cell in enumerate(header.names, 1)]
    if len(set(names)) < len(names):
        raise InputError(f"line {header.above + 1}: Two columns have the same name.")
    return header._replace(names=names)


def _cells(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line[:MAX_TEXT]], delimiter=separator, skipinitialspace=True))
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _known_names(header: _Header) -> int:
    names = {plain(name) for name in header.names}
    return 0 if names.isdisjoint(TEXT) else len(names & _KNOWN)


def _is_data(header: _Header, top: list[str]) -> bool:
    """Whether it is just a row with a cell such as "note", under rows as wide as itself."""
    widths = (len(_cells(line, header.separator)) for line in top[: header.above])
    return _known_names(header) == 1 and max(widths, default=0) >= max(len(header.names), 2)
