"""Derives every index again from the text, with the same embedder or another."""

from collections.abc import Sequence
from dataclasses import replace

from slm_core.engine import Engine
from slm_core.lifecycle.anchors import anchored
from slm_core.models.embedder import Encoder
from slm_core.records import Row
from slm_core.upkeep.walking import Progress, meter_for, row_chunks
from slm_core.writing.analysis import derive
from slm_core.writing.editing import CONFIRMED, feedback_vectors
from slm_core.writing.pipeline import add_derived


def rebuild(engine: Engine, encoder: Encoder, progress: Progress | None) -> int:
    engine.accesses.flush(wait=True)
    moved, storage = replace(engine, encoder=encoder), engine.storage
    with storage.moving_to(encoder.name):
        scopes = storage.scopes()
        meter = meter_for(storage, scopes, progress, "Rebuilding")
        for scope in scopes:
            with storage.writing(scope) as writer:
                writer.drop_derived()
                for stored in row_chunks(writer, meter):
                    rows = anchored(refreshed(moved, stored))
                    writer.update(rows)
                    add_derived(moved, writer, rows, derive(moved, rows))
    engine.encoder = encoder
    engine.indexes.clear()
    return meter.done


def refreshed(engine: Engine, rows: Sequence[Row]) -> list[Row]:
    """The rows with feedback in this engine's vectors, and supersessions left to be found again."""
    return [
        replace(
            row,
            record=replace(row.record, superseded=()),
            feedback=feedback_vectors(engine, row.notes.get(CONFIRMED, ())),
        )
        for row in rows
    ]
