"""A LangGraph store's values and filters in the terms of `Memory`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langgraph.store.base import get_text_at_path

from slm_core import InputError
from slm_core.chat import MAX_TEXT

_OPERATORS = ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte")
_SAYS_NOTHING = ("text", "content", "memory", "data", "value")


def searchable_text(value: Mapping[str, Any], fields: Sequence[str]) -> str:
    """The text at these paths. For "$", the whole value as lines, which read better than JSON."""
    lines = (
        line
        for path in fields
        for line in (_lines(value, "") if path == "$" else get_text_at_path(value, path))
    )
    return "\n".join(lines)[:MAX_TEXT]


def as_where(filter: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """A nested field can be written as a nested dict or as a dotted key."""
    if not filter:
        return None
    return {"$and": [clause for key in filter for clause in _clauses((key,), filter[key])]}


def _lines(value: Any, label: str) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _lines(inner, label if key in _SAYS_NOTHING else str(key).replace("_", " "))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _lines(inner, label)
    elif value is not None:
        yield f"{label}: {value}" if label else str(value)


def _clauses(path: tuple[str, ...], wanted: Any) -> Iterator[dict[Any, Any]]:
    if not (isinstance(wanted, Mapping) and wanted):
        yield _comparison(path, "$eq", wanted)
    elif any(str(key).startswith("$") for key in wanted):
        yield from (_comparison(path, *condition) for condition in wanted.items())
    else:
        for key, inner in wanted.items():
            yield from _clauses((*path, key), inner)


def _comparison(path: tuple[str, ...], operator: str, operand: Any) -> dict[Any, Any]:
    if operator not in _OPERATORS:
        raise InputError(f"Unsupported operator {operator!r:.80}. Use one of {_OPERATORS}.")
    field = path[0] if len(path) == 1 and not str(path[0]).startswith("$") else path
    if operand is None and operator in ("$eq", "$ne"):  # LangGraph reads a missing field as None
        absent = {"$or": [{field: None}, {field: {"$exists": False}}]}
        return absent if operator == "$eq" else {"$not": absent}
    return {field: {operator: operand}}
