"""Gathers a scope's memories as columns of JSON, and sets them in the page."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from operator import itemgetter
from string import Template
from typing import Any, TextIO

import numpy as np

from slm_core.engine import Engine
from slm_core.geometry.langevin import STATE_RADII
from slm_core.language.passages import encodable
from slm_core.records import CONVERSATION, DAY, STATES, Record, Row, to_micros
from slm_core.storage.protocol import Passage, Reader
from slm_core.upkeep.report.disc import place_on_disc
from slm_core.upkeep.report.graph import entity_graph
from slm_core.upkeep.walking import Progress, meter_for, row_chunks

_SCRIPTS = ("common.js", "disc.js", "graph.js", "timeline.js", "changes.js", "main.js")


def write_report(engine: Engine, scope: str, file: TextIO, progress: Progress | None) -> int:
    engine.accesses.flush(wait=True)
    now = engine.instant(None, "now")
    meter = meter_for(engine.storage, [scope], progress, "Reading")
    shown: list[tuple[Row, bytes]] = []
    with engine.storage.reading(scope) as reader:
        for rows in row_chunks(reader, meter):
            vectors = _first_vectors(reader, rows)
            shown += [
                (_slim(row), vectors.get(row.key, b""))
                for row in rows
                if not (row.record.expires_at and row.record.expires_at <= now)
            ]
    shown.sort(key=lambda pair: pair[0].record.at)
    records = [row.record for row, _ in shown]
    data = {
        "stateNames": STATES,
        "rings": np.tanh(STATE_RADII / 2).tolist(),
        "id": [record.id for record in records],
        "text": [record.text for record in records],
        "speaker": [record.speaker or "" for record in records],
        "label": ["" if each.collection == CONVERSATION else each.collection for each in records],
        "minute": [to_micros(each.at + each.utc_offset) // 60_000_000 for each in records],
        "sessions": len({record.session for record in records} - {None}),
        "changes": _changes(records),
        "graph": entity_graph([record.text for record in records]),
        **place_on_disc(
            [row.anchor for row, _ in shown], [v for _, v in shown], to_micros(now) / DAY
        ),
    }
    file.write(_page(scope, f"{now.day} {now:%B %Y}", data))
    return len(records)


def _slim(row: Row) -> Row:
    """Without what the page does not show, which may be large."""
    record = replace(row.record, metadata={}, payload=None, vector=None)
    return Row(row.key, record, anchor=row.anchor)


def _first_vectors(reader: Reader, rows: Sequence[Row]) -> dict[int, bytes]:
    chunks = reader.passages([row.key for row in rows if row.anchor], vectors=True)
    passages = (Passage._make(passage) for chunk in chunks for passage in chunk)
    return {passage.key: passage.vector for passage in passages if not passage.number}


def _changes(records: Sequence[Record]) -> list[dict[str, Any]]:
    places = {each.id: at for at, each in enumerate(records) if each.collection == CONVERSATION}
    changes = [
        {"old": at, "new": places[old.by], "span": [_utf16(record.text, end) for end in old.span]}
        for at, record in enumerate(records)
        for old in record.superseded
        if old.by in places
    ]
    return sorted(changes, key=itemgetter("new"), reverse=True)


def _utf16(text: str, offset: int) -> int:
    """The offset as JavaScript counts it."""
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def _page(scope: str, day: str, data: dict[str, Any]) -> str:
    script, style = "".join(map(_asset, _SCRIPTS)), _asset("report.css")
    return Template(_asset("report.html")).substitute(
        scope=html.escape(encodable(scope)).encode("ascii", "xmlcharrefreplace").decode(),
        day=day,
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return files("slm_core.upkeep.report").joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
