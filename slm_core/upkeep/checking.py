"""Looks for damage: in the database's own structure, and in the indexes against the text."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from slm_core.consistency.facts import by_slot, read_claims
from slm_core.consistency.overturning import filed, read_remarks
from slm_core.engine import Engine
from slm_core.errors import StorageError
from slm_core.geometry.langevin import ANCHOR
from slm_core.geometry.vectors import unit
from slm_core.language.claims import RuleExtractor
from slm_core.records import CONVERSATION, Row
from slm_core.storage.protocol import PASSAGES_PER_KEY, Passage, Reader
from slm_core.upkeep.walking import Meter, Progress, all_keys, meter_for, row_chunks
from slm_core.writing.analysis import Analysis, analyse
from slm_core.writing.editing import CONFIRMED, feedback_vectors

_MOST_PROBLEMS = 100
_EXACT_PARTS = ("number", "cues", "terms", "entities", "periods")
# A model's arithmetic differs a little from one processor to the next.
_LEAST_COSINE = 0.95
_MOST_FLIPPED_SIGNS = 0.15
_UNREADABLE = (StorageError, ValueError, LookupError, TypeError, OverflowError)


def check(engine: Engine, progress: Progress | None, *, quick: bool) -> list[str]:
    try:
        return engine.storage.check() or list(
            islice(_store_problems(engine, progress, quick), _MOST_PROBLEMS)
        )
    except StorageError as error:
        return [str(error)]


def _store_problems(engine: Engine, progress: Progress | None, quick: bool) -> Iterator[str]:
    scopes = engine.storage.scopes()
    meter = meter_for(engine.storage, scopes, progress, "Checking")
    for scope in scopes:
        try:
            with engine.storage.reading(scope) as reader:
                problems = list(
                    islice(_scope_problems(engine, reader, meter, quick), _MOST_PROBLEMS)
                )
        except _UNREADABLE as error:
            problems = [f"a memory cannot be read ({error})"]
        yield from (f"Scope {scope!r}: {problem}." for problem in problems)


def _scope_problems(engine: Engine, reader: Reader, meter: Meter, quick: bool) -> Iterator[str]:
    head, _ = reader.changes(None)
    keys = set(all_keys(reader))
    owners = [key for chunk in reader.passages(None, vectors=False) for key, *_ in chunk]
    if head and head.passages != len(owners):
        yield f"it should have {head.passages} passages, and has {len(owners)}"
    if not keys.issuperset(owners):
        yield "it has passages of memories that are gone"
    if not keys.issuperset(claim.key for claim in reader.claims_in(None)):
        yield "it has claims of memories that are gone"
    if not keys.issuperset(entry.key for entry in reader.remarks_of(None)):
        yield "it has remarks of memories that are gone"
    if head and head.passages and head.embedder != engine.encoder.name:
        yield f"it is encoded with {head.embedder}, not {engine.encoder.name}; finish the rebuild"
        return
    for rows in row_chunks(reader, meter):
        stored = _stored(reader, rows)
        faults = [*_inconsistent(reader, rows, stored)]
        if not quick:
            faults += [*_unlike_the_text(engine, rows, stored), *_wrong_remarks(reader, rows)]
        for row, fault in faults:
            yield f"memory {row.record.id!r} in {row.record.collection!r} {fault}"


def _stored(reader: Reader, rows: Sequence[Row]) -> dict[int, Analysis]:
    chunks = reader.passages([row.key for row in rows], vectors=True)
    passages = [Passage._make(passage) for chunk in chunks for passage in chunk]
    ids = [passage.key * PASSAGES_PER_KEY + passage.number for passage in passages]
    signs = reader.signs(ids)
    stored: dict[int, Analysis] = defaultdict(lambda: Analysis([], [], []))
    for id, passage in zip(ids, passages, strict=True):
        stored[passage.key].passages.append(passage)
        stored[passage.key].signs.append(signs.get(id, b""))
    slots = by_slot(reader.claims_of([row.key for row in rows])).values()
    for fact in sorted(fact for facts in slots for fact in facts):
        own = stored[fact.key]
        stored[fact.key] = own._replace(claims=[*own.claims, fact.claim])
    return stored


def _inconsistent(
    reader: Reader, rows: Sequence[Row], stored: dict[int, Analysis]
) -> Iterator[tuple[Row, str]]:
    named = [old.by for row in rows for old in row.record.superseded]
    successors = reader.find(CONVERSATION, named)
    for row in rows:
        if row.record.searchable != bool(stored[row.key].passages):
            yield row, "is not indexed" if row.record.searchable else "should not be indexed"
        if not all(stored[row.key].signs):
            yield row, "has lost its token signs"
        if row.record.collection == CONVERSATION and len(row.anchor) != ANCHOR.itemsize:
            yield row, "has lost its lifecycle"
        if any(old.by not in successors for old in row.record.superseded):
            yield row, "is superseded by a memory that is gone"


def _unlike_the_text(
    engine: Engine, rows: Sequence[Row], stored: dict[int, Analysis]
) -> Iterator[tuple[Row, str]]:
    claims = [stored[row.key].claims for row in rows]
    analyses = analyse(engine.encoder, [row.record for row in rows], claims)
    # A language model may have added to the rules' claims, and would not say the same twice.
    by_rules = isinstance(engine.extractor, RuleExtractor)
    for row, due in zip(rows, analyses, strict=True):
        if by_rules and not set(read_claims(engine.extractor, row)) <= set(due.claims):
            yield row, "lacks claims that its text makes"
        if stored[row.key].passages and (parts := sorted(set(_differences(stored[row.key], due)))):
            yield row, f"has {', '.join(parts)} that do not match its text"
        if not _same_direction(
            row.feedback, feedback_vectors(engine, row.notes.get(CONFIRMED, ()))
        ):
            yield row, "has feedback that does not match its confirmed queries"


def _wrong_remarks(reader: Reader, rows: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    stored = defaultdict(set)
    for entry in reader.remarks_of([row.key for row in rows]):
        stored[entry.key].add(json.dumps(entry))
    for row in rows:
        if stored[row.key] != set(map(json.dumps, filed(row, read_remarks(row)))):
            yield row, "has remarks that do not match its text"


def _differences(stored: Analysis, due: Analysis) -> Iterator[str]:
    if len(stored.passages) != len(due.passages):
        yield "passages"
        return
    for has, should in zip(stored.passages, due.passages, strict=True):
        yield from (part for part in _EXACT_PARTS if getattr(has, part) != getattr(should, part))
        if not _same_direction(has.vector, should.vector):
            yield "vectors"
    if not all(map(_same_signs, stored.signs, due.signs)):
        yield "token signs"


def _same_direction(one: bytes, other: bytes) -> bool:
    if one == other or len(one) != len(other):
        return one == other
    first, second = unit(np.frombuffer(one + other, np.int8).reshape(2, -1))
    return bool(first @ second >= _LEAST_COSINE)


def _same_signs(one: bytes, other: bytes) -> bool:
    flipped = (int.from_bytes(one) ^ int.from_bytes(other)).bit_count()
    return len(one) == len(other) and flipped <= _MOST_FLIPPED_SIGNS * 8 * len(one)
