"""All that a scope's claims say about one entity."""

from dataclasses import dataclass
from datetime import datetime

from slm_core.consistency.conflicts import Statement
from slm_core.consistency.facts import Fact, by_slot, named, path
from slm_core.records import ASSISTANT, USER
from slm_core.storage.protocol import Reader


@dataclass(frozen=True, slots=True)
class Profile:
    entity: str
    facts: tuple[Statement, ...]
    """What holds now, oldest first. A restated fact appears once, with its latest source."""
    history: tuple[Statement, ...]
    """What was superseded, oldest first."""

    def __str__(self) -> str:
        return "\n".join(f"{fact.record.local_at:%Y-%m-%d}: {fact.text}" for fact in self.facts)


def profile(reader: Reader, entity: str, present: datetime) -> Profile:
    entity = named(entity, USER)
    slots = by_slot(reader.claims_in(None)).values()
    about = sorted(fact for facts in slots for fact in facts if _is_about(fact, entity))
    rows = reader.rows(list({fact.key for fact in about}))
    current: dict[tuple[object, ...], Statement] = {}
    history = []
    for fact in _one_for_each_clause(about):
        claim, record = fact.claim, rows[fact.key].record
        statement = Statement(claim, record, fact.span)
        if record.expires_at and record.expires_at <= present:
            continue
        if statement.superseded_by or (claim.valid_until and claim.valid_until <= present):
            history.append(statement)
        else:
            meaning = path(claim.entity), claim.attribute, path(claim.value), claim.positive
            current.pop(meaning, None)
            current[meaning] = statement
    return Profile(entity, tuple(current.values()), tuple(history))


def _is_about(fact: Fact, entity: str) -> bool:
    """Whether the entity is its subject, its value or, as "my rent", its subject's attribute."""
    claim = fact.claim
    if fact.source == ASSISTANT or not claim.attribute:
        return False
    if entity == USER:
        return claim.entity == USER
    subject = path(claim.entity)
    return path(entity) in (subject, subject + path(claim.attribute), path(claim.value))


def _one_for_each_clause(facts: list[Fact]) -> list[Fact]:
    first = {(fact.key, fact.span, fact.claim.attribute): fact for fact in reversed(facts)}
    return sorted(first.values())
