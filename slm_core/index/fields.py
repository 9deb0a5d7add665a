"""Metadata and record fields as columns, so that a filter tests each distinct value once."""

import json
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from slm_core.index.arrays import Codes
from slm_core.index.catalog import Catalog
from slm_core.records import STATES, Mask
from slm_core.storage.codec import decode

Field: TypeAlias = str | tuple[str, ...]
"""A metadata key, a dotted or spelled-out path into metadata, or one of `RECORD_FIELDS`."""

RECORD_FIELDS = ("$id", "$speaker", "$session", "$state", "$at")
MISSING: Any = object()
_KEPT_COLUMNS = 16


def identity(value: Any) -> Hashable:
    """Equal for JSON values that are equal. Unlike in Python, True is not 1."""
    if isinstance(value, bool):
        return bool, value
    if isinstance(value, list | tuple):
        return list, tuple(map(identity, value))
    if isinstance(value, dict):
        return dict, frozenset((key, identity(inner)) for key, inner in value.items())
    return value  # type: ignore[no-any-return]


@dataclass
class _Column:
    codes: Codes[Hashable] = field(default_factory=Codes)
    distinct: list[Any] = field(default_factory=list)

    def extend(self, values: list[Any]) -> None:
        first = len(self.codes.of_row)
        self.codes.extend(map(identity, values))
        for code, value in zip(self.codes.of_row[first:].tolist(), values, strict=True):
            if code == len(self.distinct):
                self.distinct.append(value)


class Fields:
    """Builds a field's column when a filter first names it."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._columns: dict[Field, _Column] = {}

    def __len__(self) -> int:
        return len(self._catalog)

    def passing(self, name: Field, test: Callable[[Any], bool]) -> Mask:
        column = self._column(name)
        verdicts = np.fromiter(map(test, column.distinct), bool, len(column.distinct))
        return verdicts[column.codes.of_row]

    def among(self, name: Field, identities: Iterable[Hashable]) -> Mask:
        codes = self._column(name).codes
        return np.isin(codes.of_row, [codes.code(value) for value in identities])

    @property
    def nbytes(self) -> int:
        return sum(8 * len(self) + 120 * len(column.distinct) for column in self._columns.values())

    def _column(self, name: Field) -> _Column:
        column = self._columns.pop(name, _Column())
        self._columns[name] = column  # last, as the most recently used
        if len(self._columns) > _KEPT_COLUMNS:
            del self._columns[next(iter(self._columns))]
        if len(column.codes.of_row) < len(self):
            column.extend(self._values(name, slice(len(column.codes.of_row), None)))
        return column

    def _values(self, name: Field, rows: slice) -> list[Any]:
        catalog = self._catalog
        match name:
            case "$id":
                return [decode(id) for id in catalog.ids[rows]]
            case "$at":
                return list(catalog.at[rows].tolist())
            case "$state":
                return [STATES[state] for state in catalog.states[rows].tolist()]
            case "$speaker":
                speakers = [speaker and decode(speaker) for speaker in catalog.speakers.of_value]
                return [speakers[code] for code in catalog.speakers.of_row[rows].tolist()]
            case "$session":
                sessions = [session and decode(session) for _, session in catalog.sessions.of_value]
                return [sessions[code] for code in catalog.sessions.of_row[rows].tolist()]
        documents = catalog.metadata[rows]
        found = {text: _look_up(json.loads(text), name) for text in set(documents)}
        return [found[text] for text in documents]


def _look_up(metadata: Any, name: Field) -> Any:
    if isinstance(name, str):
        name = (name,) if name in metadata else tuple(name.split("."))
    for step in name:
        metadata = metadata.get(step, MISSING) if isinstance(metadata, dict) else MISSING
    return metadata
