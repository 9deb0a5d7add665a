"""Builds the hits that a caller sees."""

from dataclasses import fields

from slm_core.records import Explanation, Hit, Record, Span

_RECORD_FIELDS = [field.name for field in fields(Record)]


def as_hit(record: Record, score: float, span: Span, explanation: Explanation) -> Hit:
    stored = {name: getattr(record, name) for name in _RECORD_FIELDS}
    return Hit(**stored, score=score, span=span, explanation=explanation)
