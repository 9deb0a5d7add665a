"""Turns other programs' rows into the arguments of `add`."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b
from typing import Any, NamedTuple

from slm_core.errors import InputError
from slm_core.records import ASSISTANT, USER
from slm_core.upkeep.importing.entries import ID, OWNER, SESSION, SPEAKER, TEXT, TIME, Entry, plain
from slm_core.upkeep.importing.times import moment

_ROLES = {USER: USER, "human": USER, ASSISTANT: ASSISTANT, "ai": ASSISTANT, "model": ASSISTANT}
_UNSPOKEN_ROLES = ("system", "developer", "tool", "function")
_MESSAGE_PARTS = frozenset(("content", "tool_calls", "function_call"))


class Item(NamedTuple):
    owner: str | None
    arguments: dict[str, Any]


class Interpreter:
    """Reads the entries of one file, in order."""

    def __init__(self, name: str, now: datetime, day_first: bool | None) -> None:
        self._name, self._now, self._day_first = name, now, day_first
        self._occurrences = Counter[str]()
        self._previous_turn: dict[tuple[str | None, int], str] = {}

    def item(self, entry: Entry) -> Item | None:
        """None for a message without words, such as a tool call."""
        fields = _Fields(entry.fields)
        role = plain(str(fields.peek(["role"]) or ""))
        owner = _owner(fields)
        text = _text(fields.take(TEXT))
        if not text.strip():
            if role and not _MESSAGE_PARTS.isdisjoint(entry.fields):
                return None
            raise InputError(f"It has no text. Put that under one of {TEXT}.")
        speaker = _name(fields.take(SPEAKER), "speaker")
        arguments = {
            "text": text,
            "id": _name(fields.take(ID), "id"),
            "speaker": speaker and _ROLES.get(plain(speaker), speaker),
            "session": _name(fields.take(SESSION), "session"),
            "at": self._time(fields),
            "searchable": role not in _UNSPOKEN_ROLES,
            "importance": _number(fields.take(["importance"])),
            "expires_at": self._moment(fields.take(["expiresat"])),
            "metadata": fields.rest(),
        }
        arguments["id"] = arguments["id"] or self._derived_id(owner, entry.chat, arguments)
        if speaker and not arguments["session"]:
            arguments["session"] = f"{self._name}#{entry.chat}" if entry.chat > 1 else self._name
        arguments["at"] = arguments["at"] or self._now
        return Item(owner, arguments)

    def _time(self, fields: "_Fields") -> datetime | None:
        clock = str(fields.peek(["time"]))
        if fields.peek(["date"]) and ":" in clock and len(clock) <= len("12:00:00.000+00:00"):
            return self._moment(f"{fields.take(['date'])} {fields.take(['time'])}")
        return self._moment(fields.take(TIME))

    def _moment(self, value: object) -> datetime | None:
        return None if value is None else moment(value, self._day_first)

    def _derived_id(self, owner: str | None, chat: int, arguments: dict[str, Any]) -> str:
        """The same on every import of the file, wherever it lies and however it has grown."""
        identity = [owner, *(arguments[key] for key in ("text", "speaker", "session", "at"))]
        identity.append(arguments["metadata"])
        # Only what came before tells one chat's "Yes" from another's.
        is_bare_turn = arguments["speaker"] and not (arguments["session"] or arguments["at"])
        if is_bare_turn:
            identity.append(self._previous_turn.get((owner, chat)))
        digest = _digest(identity)
        self._occurrences[digest] += 1
        id = _digest([digest, self._occurrences[digest]])
        if is_bare_turn:
            self._previous_turn[owner, chat] = id
        return id


class _Fields:
    """A row's fields, under any spelling of their names. What no one takes becomes metadata."""

    def __init__(self, given: dict[str, Any]) -> None:
        self._left = {name: value for name, value in given.items() if not _is_blank(value)}
        self._spelling = {plain(name): name for name in reversed(self._left)}
        self.metadata = _metadata(self.take(["metadata"]))

    def peek(self, names: Sequence[str]) -> Any:
        return self._left.get(self._first(names))

    def take(self, names: Sequence[str]) -> Any:
        return self._left.pop(self._first(names), None)

    def rest(self) -> dict[str, Any]:
        return self._left | self.metadata

    def _first(self, names: Sequence[str]) -> Any:
        spelled = (self._spelling.get(name) for name in names)
        return next((name for name in spelled if name in self._left), None)


def _is_blank(value: object) -> bool:
    """NaN is how pandas writes an empty cell."""
    return value in (None, "") or (isinstance(value, float) and math.isnan(value))


def _owner(fields: _Fields) -> str | None:
    """Whose memory it is. The field stays in the metadata."""
    for source in (fields, _Fields(fields.metadata)):
        if (owner := source.peek(OWNER)) is not None:
            return _name(owner.get("id", owner) if isinstance(owner, dict) else owner, "user")
    if fields.peek(["memory"]):  # mem0 also keeps memories apart by agent or by run alone
        for kind in ("agent", "run"):
            if owner := fields.peek([f"{kind}id"]):
                return f"{kind}:{_name(owner, kind)}"
    return None


def _text(content: object) -> str:
    """The words of a plain text, or of a message that is a list of parts."""
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(_text(part) for part in parts if part)
    if not isinstance(content, str | None):
        raise InputError(f"Its text must be a string, not {json.dumps(content):.80}.")
    return content or ""


def _name(value: object, what: str) -> str | None:
    if isinstance(value, float) and value.is_integer():  # as pandas writes a column with gaps
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise InputError(f"Its {what} must be a string, not {json.dumps(value):.80}.")
    return None if value is None else str(value).strip() or None


def _number(value: object) -> object:
    try:
        return float(value.replace(",", ".")) if isinstance(value, str) else value
    except ValueError:
        return value  # for the check of `add` to name


def _metadata(value: object) -> dict[str, Any]:
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        parsed = value
    if parsed is None:
        return {}
    return parsed if isinstance(parsed, dict) else {"metadata": value}


def _digest(value: object) -> str:
    return blake2b(
        json.dumps(value, sort_keys=True, default=str).encode(), digest_size=16
    ).hexdigest()
