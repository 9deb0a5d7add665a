"""Turns a caller's arguments into rows, or says what is wrong with them."""

import uuid
from collections.abc import Iterable, Mapping
from datetime import UTC, timedelta
from typing import Any

from slm_core import checks
from slm_core.consistency.facts import supplied_note
from slm_core.engine import Engine
from slm_core.errors import InputError
from slm_core.language.tags import appraise
from slm_core.records import CONVERSATION, Record, Row
from slm_core.settings import MAX_METADATA, MAX_PAYLOAD

KEYS = frozenset(
    "text id speaker session at metadata importance "  # noqa: SIM905
    "expires_at searchable echo_of payload vector claims".split()
)
UNASSIGNED = 0


def drafts(engine: Engine, scope: str, collection: str, items: Iterable[Any]) -> list[Row]:
    rows = []
    for place, item in enumerate(checks.batch(items, "The batch")):
        try:
            rows.append(draft(engine, scope, collection, item))
        except InputError as error:
            raise type(error)(f"Item {place}: {error}") from error
    return rows


def draft(engine: Engine, scope: str, collection: str, item: Mapping[str, Any]) -> Row:
    """A row without a key. A value of None counts as not given."""
    if not isinstance(item, Mapping):
        raise InputError(f"A memory is a mapping with a text, not {type(item).__name__}.")
    if unknown := item.keys() - KEYS:
        raise InputError(f"Unknown keys {sorted(map(str, unknown))}. Use {sorted(KEYS)}.")
    text = checks.text(item.get("text"), "text")
    searchable = item.get("searchable") in (None, True)
    if searchable and not text.strip():
        raise InputError("text is empty.")
    at = engine.instant(item.get("at"), "at")
    fields: dict[str, Any] = {"id": uuid.uuid4().hex} | checked_fields(engine, item)
    if collection == CONVERSATION:
        appraisal = appraise(text)
        fields = {"tags": appraisal.tags, "importance": appraisal.importance} | fields
    record = Record(
        text=text,
        at=at.astimezone(UTC),
        utc_offset=at.utcoffset() or timedelta(0),
        scope=scope,
        collection=collection,
        searchable=searchable,
        **fields,
    )
    return Row(UNASSIGNED, record, supplied_note(item.get("claims"), record, engine.zone))


def checked_fields(engine: Engine, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a record's optional fields that were given."""
    fields: dict[str, Any] = {}
    for key, value in given.items():
        match key:
            case _ if value is None:
                pass
            case "id" | "speaker" | "session":
                fields[key] = checks.name(value, key)
            case "metadata" if not isinstance(value, Mapping):
                raise InputError(f"metadata must be a mapping, not {type(value).__name__}.")
            case "metadata":
                fields[key] = checks.json_value(dict(value), key, MAX_METADATA)
            case "payload":
                fields[key] = checks.json_value(value, key, MAX_PAYLOAD)
            case "importance":
                fields[key] = checks.fraction(value, key)
            case "expires_at":
                fields[key] = engine.instant(value, key).astimezone(UTC)
            case "echo_of":
                fields[key] = tuple(checks.names(value, key))
            case "vector":
                fields[key] = checks.vector(value)
    return fields
