"""Stores rows: analyse outside the transaction, then commit everything at once."""

from collections.abc import Sequence
from dataclasses import replace

from slm_core.consistency import ledger
from slm_core.consistency.facts import SUPPLIED
from slm_core.engine import Engine
from slm_core.errors import InputError
from slm_core.lifecycle.anchors import anchored
from slm_core.records import Row
from slm_core.storage.protocol import Writer
from slm_core.writing.analysis import Analysis, derive


def store(engine: Engine, drafts: Sequence[Row]) -> None:
    """Write rows of one scope and collection. Each replaces any memory with its id."""
    rows = list({row.record.id: row for row in drafts}.values())
    if not rows:
        return
    analyses = derive(engine, rows)
    with engine.storage.writing(rows[0].record.scope) as writer:
        commit(engine, writer, rows, analyses)


def commit(
    engine: Engine, writer: Writer, rows: Sequence[Row], analyses: Sequence[Analysis]
) -> None:
    """The part of `store` inside the transaction, for one or more rows with distinct ids."""
    collection = rows[0].record.collection
    replaced = writer.find(collection, [row.record.id for row in rows])
    keys = iter(writer.new_keys(len(rows) - len(replaced)))
    rows = anchored(
        [
            _succeeding(replaced[row.record.id], row)
            if row.record.id in replaced
            else replace(row, key=next(keys))
            for row in rows
        ]
    )
    ledger.delete(writer, list(replaced.values()))
    _check_vector_sizes(writer, collection, rows)
    writer.insert(rows)
    add_derived(engine, writer, rows, analyses)


def add_derived(
    engine: Engine, writer: Writer, rows: Sequence[Row], analyses: Sequence[Analysis]
) -> None:
    passages = [
        passage._replace(key=row.key)
        for row, analysis in zip(rows, analyses, strict=True)
        for passage in analysis.passages
    ]
    signs = [bits for analysis in analyses for bits in analysis.signs]
    writer.add_passages(passages, signs, engine.encoder.name)
    claims = [analysis.claims for analysis in analyses]
    ledger.file(writer, rows, claims, [analysis.remarks for analysis in analyses])


def _succeeding(old: Row, new: Row) -> Row:
    """A replacement keeps its place in the order and, if its text is the same, its feedback."""
    if old.record.text != new.record.text:
        return replace(new, key=old.key)
    notes = {name: note for name, note in old.notes.items() if name != SUPPLIED} | new.notes
    return replace(new, key=old.key, notes=notes, feedback=new.feedback or old.feedback)


def _check_vector_sizes(writer: Writer, collection: str, rows: Sequence[Row]) -> None:
    sizes = [len(row.record.vector) for row in rows if row.record.vector is not None]
    if sizes:
        expected = writer.supplied_size(collection) or sizes[0]
        if wrong := set(sizes) - {expected}:
            raise InputError(
                f"A vector has {wrong.pop()} dimensions, "
                f"but those of {collection!r} have {expected}."
            )
