"""Keeps each memory's `superseded` marks equal to what its slots, sources and rulings imply."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from slm_core.consistency import overturning
from slm_core.consistency.facts import DECLARED, KEPT, bodies_by_slot, facts_of, followers_slot
from slm_core.consistency.verdicts import Verdict, verdicts
from slm_core.language.claims import Claim
from slm_core.language.sentences import sentence_spans
from slm_core.language.terms import terms
from slm_core.records import CONVERSATION, Record, Row, Supersession, from_micros
from slm_core.storage.protocol import StoredClaim, Writer

Verdicts = dict[int, frozenset[Verdict]]
"""By slot."""
_NONE: frozenset[Verdict] = frozenset()


def file(
    writer: Writer,
    rows: Sequence[Row],
    claims: Sequence[Sequence[Claim]],
    remarks: Sequence[overturning.Remarks],
) -> None:
    """Enter stored rows with their claims and remarks. Only the slots of those are read."""
    if not (talk := _conversation(rows)):
        return
    entries = [
        entry
        for row, own in zip(rows, claims, strict=True)
        if row.record.collection == CONVERSATION
        for entry in (*(fact.stored() for fact in facts_of(row, own)), *following(row))
    ]
    before = _neighbourhood(writer, entries, talk)
    if entries:
        writer.add_claims(entries)
    made = list(chain.from_iterable(map(overturning.filed, rows, remarks)))
    unsure = overturning.affected(writer, made)
    if made:
        writer.add_remarks(made)
    # A row may come with marks of its own, from an export or from other rules.
    unsure |= {row.key for row in talk if row.record.superseded or _leaders(row)}
    affected, known = _affected(writer.scope, before, before + entries)
    review(writer, unsure | affected, known)


def delete(writer: Writer, rows: Sequence[Row]) -> None:
    """Remove rows, and restore what they alone superseded."""
    if not rows:
        return
    keys, talk = {row.key for row in rows}, _conversation(rows)
    before = _neighbourhood(writer, writer.claims_of(list(keys)), talk) if talk else []
    unsure = overturning.affected(writer, writer.remarks_of([row.key for row in talk]))
    writer.delete(list(keys))
    affected, known = _affected(writer.scope, before, [e for e in before if e.key not in keys])
    review(writer, (unsure | affected) - keys, known)


def following(row: Row) -> list[StoredClaim]:
    return [StoredClaim(followers_slot(id), row.key, None) for id in _leaders(row)]


def review(writer: Writer, keys: Collection[int], known: Verdicts | None = None) -> None:
    """Work out these memories' marks afresh, then those of the memories that follow them."""
    known = known or {}
    while keys:
        rows = writer.rows(list(keys))
        slots = {entry.slot for entry in writer.claims_of(list(keys)) if entry.body}
        known |= _verdicts(writer.scope, writer.claims_in(list(slots - known.keys())))
        own: dict[int, list[Supersession]] = {key: [] for key in keys}
        for key, span, by, since in chain.from_iterable(known[slot] for slot in slots):
            if key in own:
                own[key].append(Supersession(span, by, from_micros(since)))
        for state, news in overturning.challenges(writer, rows):
            own[state.key].append(Supersession(state.span, news.id, from_micros(news.said)))
        led_by = {id for row in rows.values() for id in _leaders(row)}
        leaders = writer.find(CONVERSATION, list(led_by))
        changed = [
            replace(row, record=replace(row.record, superseded=marks))
            for row in rows.values()
            if (marks := _standing(row, own[row.key], leaders)) != row.record.superseded
        ]
        writer.update(changed)
        followed = [followers_slot(row.record.id) for row in changed]
        keys = {entry.key for entry in writer.claims_in(followed)}


def _conversation(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row.record.collection == CONVERSATION]


def _leaders(row: Row) -> list[str]:
    return [*row.record.echo_of, *([row.notes[DECLARED]] if DECLARED in row.notes else [])]


def _neighbourhood(
    writer: Writer, entries: Sequence[StoredClaim], rows: Sequence[Row]
) -> list[StoredClaim]:
    """What is filed in the slots of these entries, and as following these rows."""
    slots = {entry.slot for entry in entries if entry.body}
    return writer.claims_in([*slots, *(followers_slot(row.record.id) for row in rows)])


def _affected(
    scope: str, before: Sequence[StoredClaim], after: Sequence[StoredClaim]
) -> tuple[set[int], Verdicts]:
    """The keys of the memories whose marks may differ, and the verdicts that hold afterwards."""
    old, new = _verdicts(scope, before), _verdicts(scope, after)
    keys = {entry.key for entry in after if entry.body is None}
    for slot in old.keys() | new.keys():
        keys.update(verdict.key for verdict in old.get(slot, _NONE) ^ new.get(slot, _NONE))
    return keys, new


def _verdicts(scope: str, entries: Sequence[StoredClaim]) -> Verdicts:
    return {
        slot: verdicts(scope, slot, bodies) if len(bodies) > 1 else _NONE
        for slot, bodies in bodies_by_slot(entries).items()
    }


def _standing(
    row: Row, own: list[Supersession], leaders: Mapping[str, Row]
) -> tuple[Supersession, ...]:
    record, marks = row.record, list(own)
    if by := leaders.get(row.notes.get(DECLARED, "")):
        since = max(by.record.at, record.at)
        marks = [Supersession((0, len(record.text)), by.record.id, since)]
    elif not marks:
        overruled = {*row.notes.get(KEPT, ()), *record.echo_of, record.id}
        for source in filter(None, map(leaders.get, record.echo_of)):
            if (source.record.at, source.key) < (record.at, row.key):
                marks += [m for m in _echoed(record, source.record) if m.by not in overruled]
    # One clause may make several claims; it has been stale since the first of them fell.
    marks.sort(key=lambda mark: (mark.since, mark.span, mark.by))
    first = {mark.span: mark for mark in reversed(marks)}
    return tuple(mark for mark in dict.fromkeys(marks) if first[mark.span] == mark)


def _echoed(reply: Record, source: Record) -> Iterator[Supersession]:
    """The sentences of a reply that restate what went stale in its source after the reply."""
    for mark in source.superseded:
        if mark.since >= reply.at:
            stale = set(terms(source.text[slice(*mark.span)]))
            for span in sentence_spans(reply.text):
                if 2 * len(stale.intersection(terms(reply.text[slice(*span)]))) >= len(stale) > 0:
                    yield replace(mark, span=span)
