"""JSON and JSON Lines: single memories, lists of them, and objects that wrap such lists."""

import json
import json.decoder
import json.scanner
import re
from collections.abc import Iterator
from itertools import count
from typing import Any, TextIO

from slm_core.errors import InputError
from slm_core.upkeep.importing.entries import OWNER, SESSION, TEXT, TIME, Entry, plain

_LISTS = ("messages", "results", "memories", "conversations", "items", "data")
_INHERITED = frozenset((*OWNER, *SESSION, *TIME, "metadata"))
_VALUE_START = re.compile(r"\S")


class _Located(dict[str, Any]):
    line: int


def read(file: TextIO) -> Iterator[Entry]:
    chats = count(1)
    for line, value in _values(file):
        yield from _entries(value, line, "", {}, 0, chats)


def _values(file: TextIO) -> Iterator[tuple[int, Any]]:
    """Each top-level value and its line. JSON Lines is streamed; other JSON is read whole."""
    for number, line in enumerate(file, 1):
        if line.isspace():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            yield from _Document(line + file.read(), number).values()
        else:
            yield number, value


class _Document(json.JSONDecoder):
    """Values that span lines. Each object knows the line on which it starts."""

    def __init__(self, text: str, first_line: int) -> None:
        super().__init__()
        self._text, self._first_line = text, first_line
        self._offset, self._line = 0, first_line
        self._parse_plain_object = self.parse_object  # type: ignore[has-type]
        self.parse_object = self._parse_located_object
        self.scan_once = json.scanner.py_make_scanner(self)  # type: ignore[attr-defined]

    def values(self) -> Iterator[tuple[int, Any]]:
        end = 0
        while start := _VALUE_START.search(self._text, end):
            line = self._line_at(start.start())
            try:
                value, end = self.raw_decode(self._text, start.start())
            except json.JSONDecodeError as error:
                place = f"line {self._first_line + error.lineno - 1}, column {error.colno}"
                raise InputError(f"{place}: This is not JSON: {error.msg}.") from error
            except (ValueError, RecursionError) as error:
                raise InputError(f"line {line}: This JSON cannot be read: {error}.") from error
            yield line, value

    def _parse_located_object(self, start: tuple[str, int], *rest: Any) -> tuple[_Located, int]:
        line = self._line_at(start[1])
        fields, end = self._parse_plain_object(start, *rest)
        located = _Located(fields)
        located.line = line
        return located, end

    def _line_at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line


def _entries(
    value: Any, line: int, item: str, inherited: dict[str, Any], chat: int, chats: Iterator[int]
) -> Iterator[Entry]:
    line = getattr(value, "line", line)
    if isinstance(value, list):
        chat = next(chats)
        for number, inner in enumerate(value, 1):
            yield from _entries(inner, line, f", item {number}", inherited, chat, chats)
    elif isinstance(value, str):
        yield Entry(f"line {line}{item}", inherited | {"text": value}, chat)
    elif not isinstance(value, dict):
        raise InputError(f"line {line}{item}: Expected a memory, not {json.dumps(value):.80}.")
    elif lists := _wrapped_lists(value):
        shared = {name: field for name, field in value.items() if plain(name) in _INHERITED}
        if "messages" in value and "id" in value:
            shared.setdefault("chat_id", value["id"])
        for inner in lists:
            yield from _entries(inner, line, item, _merged(inherited, shared), chat, chats)
    else:
        yield Entry(f"line {line}{item}", _merged(inherited, value), chat)


def _wrapped_lists(value: dict[str, Any]) -> list[list[Any]]:
    """The lists of memories in an object that is no memory itself."""
    if any(plain(name) in TEXT for name in value) and "messages" not in value:
        return []
    return [inner for name, inner in value.items() if plain(name) in _LISTS and type(inner) is list]


def _merged(outer: dict[str, Any], inner: dict[str, Any]) -> dict[str, Any]:
    merged = inner | {name: field for name, field in outer.items() if inner.get(name) is None}
    if all(isinstance(fields.get("metadata"), dict) for fields in (outer, inner)):
        merged["metadata"] = outer["metadata"] | inner["metadata"]
    return merged
