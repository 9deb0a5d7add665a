"""Rows to columns and back.

Users' strings are stored as UTF-8 bytes. They then match exactly under any collation, and keep
the NULs and lone surrogates that text columns refuse.
"""

import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np

from slm_core.errors import StorageError
from slm_core.records import STATES, Record, Row, Supersession, from_micros, to_micros
from slm_core.storage.protocol import Mark

OUTLINE_COLUMNS = "key, id, collection, speaker, session, at, expires, state, marks, metadata"
ROW_COLUMNS = f"{OUTLINE_COLUMNS}, anchor, details, text, feedback, vector"

to_json = json.JSONEncoder(separators=(",", ":")).encode


def encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def decode(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


def to_columns(row: Row) -> tuple[Any, ...]:
    record = row.record
    details = {
        "offset": record.utc_offset.total_seconds(),
        "tags": record.tags,
        "superseded": [[*old.span, old.by, to_micros(old.since)] for old in record.superseded],
        "echo_of": record.echo_of,
        "hidden": not record.searchable,
        "notes": row.notes,
    }
    details = {name: value for name, value in details.items() if value}
    details["importance"] = record.importance
    if record.payload is not None:
        details["payload"] = record.payload
    marks = (
        Mark.SUPERSEDED.value * bool(record.superseded)
        + Mark.ECHO.value * bool(record.echo_of)
        + Mark.CONFIRMED.value * bool(row.feedback)
        + Mark.VECTOR.value * (record.vector is not None)
    )
    return (
        row.key,
        encode(record.id),
        encode(record.collection),
        encode(record.speaker) if record.speaker else None,
        encode(record.session) if record.session else None,
        to_micros(record.at),
        to_micros(record.expires_at) if record.expires_at else None,
        STATES.index(record.state),
        marks,
        to_json(record.metadata),
        row.anchor,
        to_json(details),
        encode(record.text),
        row.feedback,
        None if record.vector is None else record.vector.tobytes(),
    )


def to_row(scope: str, columns: Sequence[Any]) -> Row:
    try:
        return _to_row(scope, columns)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise StorageError("A memory in the store is damaged. Restore a backup.") from error


def _to_row(scope: str, columns: Sequence[Any]) -> Row:
    key, id, collection, speaker, session, at, expires, state, _, metadata = columns[:10]
    anchor, details_json, text, feedback, vector = columns[10:]
    details = json.loads(details_json)
    record = Record(
        id=decode(id),
        text=decode(text),
        speaker=speaker and decode(speaker),
        session=session and decode(session),
        at=from_micros(at),
        metadata=json.loads(metadata),
        scope=scope,
        collection=decode(collection),
        state=STATES[state],
        importance=details["importance"],
        tags=tuple(details.get("tags", ())),
        superseded=tuple(
            Supersession((start, end), by, from_micros(since))
            for start, end, by, since in details.get("superseded", ())
        ),
        echo_of=tuple(details.get("echo_of", ())),
        expires_at=None if expires is None else from_micros(expires),
        searchable="hidden" not in details,
        utc_offset=timedelta(seconds=details.get("offset", 0)),
        payload=details.get("payload"),
        vector=None if vector is None else np.frombuffer(vector, np.float32),
    )
    return Row(key, record, details.get("notes", {}), anchor, feedback)
