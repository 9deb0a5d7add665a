"""A user's word on what supersedes what. It is kept in the row's notes, to outlast a rebuild."""

from collections.abc import Iterable
from dataclasses import replace

from slm_core.consistency import ledger
from slm_core.consistency.facts import DECLARED, KEPT, by_slot
from slm_core.records import Row
from slm_core.storage.protocol import Writer


def supersede(writer: Writer, old: Row, by: Row) -> None:
    old = replace(old, notes=old.notes | {DECLARED: by.record.id})
    writer.update([old])
    writer.add_claims(ledger.following(old))
    if any(mark.by == old.record.id for mark in by.record.superseded):
        _keep(writer, by, [old.record.id])
    ledger.review(writer, [old.key, by.key])


def restore(writer: Writer, row: Row) -> None:
    # With one challenger overruled, the next in line may step up.
    while row.record.superseded:
        _keep(writer, row, [mark.by for mark in row.record.superseded])
        ledger.review(writer, [row.key])
        row = writer.rows([row.key])[row.key]


def _keep(writer: Writer, row: Row, against: Iterable[str]) -> None:
    kept = list(dict.fromkeys([*row.notes.get(KEPT, ()), *against]))
    notes = row.notes | {KEPT: kept}
    if notes.get(DECLARED) in kept:
        del notes[DECLARED]
    writer.update([replace(row, notes=notes)])
    slots = by_slot(writer.claims_of([row.key]))
    writer.add_claims([f._replace(kept=kept).stored() for facts in slots.values() for f in facts])
    # What stands again may be what a later "now" was taken to replace, so its slots are reviewed.
    ledger.review(writer, {entry.key for entry in writer.claims_in(list(slots))})
