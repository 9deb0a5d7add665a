"""The export format: one JSON object a line, with all that the text cannot give back."""

import json
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, TextIO

import numpy as np

from slm_core import checks
from slm_core.consistency.facts import check_notes
from slm_core.engine import Engine
from slm_core.errors import InputError
from slm_core.geometry.langevin import ANCHOR
from slm_core.records import CONVERSATION, STATES, Record, Row
from slm_core.settings import MAX_COLLECTION, MAX_PAYLOAD
from slm_core.upkeep.walking import Meter, Progress, meter_for, row_chunks
from slm_core.writing.drafts import KEYS, draft
from slm_core.writing.editing import CONFIRMED

MARKER = "slm_memory"
"""The key whose value is the line's format version."""
_VERSION = 1
_ANCHOR_FIELDS = ANCHOR.names or ()
_SIGNED = ("time", "g")


def export(engine: Engine, scopes: Sequence[str], file: TextIO, progress: Progress | None) -> int:
    engine.accesses.flush(wait=True)
    meter = meter_for(engine.storage, scopes, progress, "Exporting")
    # Written outside the transaction's block, where a failure would be taken for the store's.
    with closing(_rows(engine, scopes, meter)) as rows:
        file.writelines(json.dumps(_line(row)) + "\n" for row in rows)
    return meter.done


def _rows(engine: Engine, scopes: Sequence[str], meter: Meter) -> Generator[Row]:
    for scope in scopes:
        with engine.storage.reading(scope) as reader:
            for rows in row_chunks(reader, meter):
                yield from rows


def _line(row: Row) -> dict[str, Any]:
    record = row.record
    anchor = np.frombuffer(row.anchor, ANCHOR)[0].item() if row.anchor else None
    return {
        MARKER: _VERSION,
        "scope": record.scope,
        "collection": record.collection,
        "id": record.id,
        "text": record.text,
        "speaker": record.speaker,
        "session": record.session,
        "at": record.local_at.isoformat(),
        "metadata": record.metadata,
        "importance": record.importance,
        "tags": record.tags,
        "expires_at": record.expires_at and record.expires_at.isoformat(),
        "searchable": record.searchable,
        "echo_of": record.echo_of,
        "payload": record.payload,
        "vector": None if record.vector is None else record.vector.tolist(),
        "state": record.state,
        "lifecycle": anchor and dict(zip(_ANCHOR_FIELDS, anchor, strict=True)),
        "notes": row.notes,
        "superseded": [
            {"span": old.span, "by": old.by, "since": old.since.isoformat()}
            for old in record.superseded
        ],
    }


def restored(engine: Engine, line: Mapping[str, Any]) -> Row:
    """The row that an exported line stands for. Its supersessions follow from the texts."""
    if line[MARKER] != _VERSION:
        raise InputError(f"This export has the format {line[MARKER]!r:.20}. Upgrade slm-memory.")
    if missing := {"id", "at"} - {key for key, value in line.items() if value is not None}:
        raise InputError(f"An exported memory needs its {min(missing)}.")
    if (state := line.get("state", STATES[0])) not in STATES:
        raise InputError(f"state must be one of {STATES}, not {state!r:.80}.")
    scope = checks.name(line.get("scope"), "scope")
    collection = checks.name(line.get("collection", CONVERSATION), "collection", MAX_COLLECTION)
    row = draft(engine, scope, collection, {key: line[key] for key in KEYS & line.keys()})
    tags = tuple(checks.names(line.get("tags", row.record.tags), "tags"))
    return replace(
        row,
        record=replace(row.record, state=state, tags=tags),
        notes=_notes(line.get("notes", {}), row.record),
        anchor=_anchor(line.get("lifecycle")),
    )


def _notes(given: object, record: Record) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise InputError(f"notes must be an object, not {type(given).__name__}.")
    for query in checks.batch(given.get(CONFIRMED, []), "The confirmed queries"):
        checks.text(query, "A confirmed query")
    check_notes(given, record)
    return dict(checks.json_value(given, "notes", MAX_PAYLOAD))


def _anchor(given: Any) -> bytes:
    if given is None:
        return b""
    try:
        with np.errstate(over="ignore"):
            anchor = np.array(tuple(given[name] for name in _ANCHOR_FIELDS), ANCHOR)
        for name in _ANCHOR_FIELDS:
            if not np.isfinite(anchor[name]) or (anchor[name] < 0 and name not in _SIGNED):
                raise ValueError(name)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"lifecycle is not as export wrote it: {given!r:.200}.") from error
    return anchor.tobytes()
