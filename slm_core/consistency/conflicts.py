"""Every set of statements in a scope that cannot all be true."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from slm_core.consistency.facts import Fact, by_slot, facts_of, path
from slm_core.consistency.overturning import Place, overturned
from slm_core.consistency.timeline import Clash, clashes
from slm_core.geometry.cohomology import Difference, impossible_cycles
from slm_core.language.claims import Claim
from slm_core.language.claims.claim import AGE, DATE
from slm_core.language.claims.values import DAYS_IN, key_terms, read_value
from slm_core.language.dates import find_periods
from slm_core.records import ASSISTANT, DAY, USER, Record, Span, from_micros, to_micros
from slm_core.storage.protocol import Reader

Kind = Literal["superseded", "disputed", "cycle"]
_ORIGIN = None


@dataclass(frozen=True, slots=True)
class Statement:
    """A claim, and the memory that makes it."""

    claim: Claim
    record: Record
    span: Span

    @property
    def text(self) -> str:
        return self.record.text[slice(*self.span)]

    @property
    def superseded_by(self) -> str | None:
        """The id of the memory that replaced this part of the text, if any did."""
        start, end = self.span
        marks = self.record.superseded
        return next((m.by for m in marks if m.span[0] <= start and end <= m.span[1]), None)


@dataclass(frozen=True, slots=True)
class Conflict:
    kind: Kind
    """A later statement "superseded" an earlier one, two sources "disputed" what cannot change, or
    relative claims form an impossible "cycle"."""
    statements: tuple[Statement, ...]
    """The one that gave way and then the other; in a cycle, the likeliest culprit first."""

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(statement.record.id for statement in self.statements)


def conflicts(reader: Reader) -> list[Conflict]:
    slots = by_slot(reader.claims_in(None)).values()
    met = sorted(clash for facts in slots for clash in clashes(facts))
    fallen = {clash.fact[:3] for clash in met if clash.settled}
    met = [c for c in met if c.settled or fallen.isdisjoint((c.fact[:3], c.by[:3]))]
    met += _overturned(reader, [clash.fact for clash in met if clash.settled])
    # A clause may make several claims, and is reported once.
    pairs = {(c.fact.key, c.fact.span, c.by.key): c for c in reversed(met)}.values()
    ordered = sorted(pairs, key=lambda clash: (clash.fact[:3], clash.fact.span, clash.by[:3]))
    found: list[tuple[Kind, Sequence[Fact]]] = [
        ("superseded" if settled else "disputed", (fact, by)) for fact, by, settled in ordered
    ]
    standing = sorted(fact for facts in slots for fact in facts if fact[:3] not in fallen)
    found += [("cycle", cycle) for cycle in _cycles(standing)]
    rows = reader.rows(list({fact.key for _, facts in found for fact in facts}))
    return [
        Conflict(kind, tuple(Statement(f.claim, rows[f.key].record, f.span) for f in facts))
        for kind, facts in found
    ]


def _overturned(reader: Reader, fallen: Sequence[Fact]) -> Iterator[Clash]:
    """The remarks that gave way where no claim did, each as a claim of what its speaker says."""
    known = {(fact.key, fact.span[0]) for fact in fallen}
    found = sorted(overturned(reader))
    rows = reader.rows(list({place.key for pair in found for place in pair}))

    def fact(place: Place) -> Fact:
        row = rows[place.key]
        said = row.record.text[slice(*place.span)]
        claim = Claim(row.record.speaker or USER, "says", said, exclusive=False, span=place.span)
        return facts_of(row, [claim])[0]

    for state, news in found:
        clause = state.key, state.span[0]
        if clause not in known and news.id not in (stale := fact(state)).kept:
            known.add(clause)
            yield Clash(stale, fact(news))


def _cycles(facts: Sequence[Fact]) -> Iterator[list[Fact]]:
    if any(fact.claim.relative_to for fact in facts):
        edges = [(fact, edge) for fact in facts if (edge := _difference(fact))]
        for cycle in impossible_cycles([edge for _, edge in edges]):
            if any(edges[place][0].claim.relative_to for place in cycle):
                yield [edges[place][0] for place in cycle]


def _difference(fact: Fact) -> Difference | None:
    claim = fact.claim
    vertex = (claim.attribute, path(claim.entity))
    if not claim.positive or fact.source == ASSISTANT:
        return None
    if claim.relative_to and claim.offset:
        return Difference((claim.attribute, path(claim.relative_to)), vertex, *claim.offset)
    measures = read_value(claim.value).measures
    if claim.attribute == AGE and "amount" in measures:
        # Ages said at different times are compared as they were in 1970.
        low, high = measures["amount"][0]
        elapsed = fact.said / DAY / DAYS_IN["year"]
        return Difference((AGE, _ORIGIN), vertex, low - elapsed, high + 1 - elapsed)
    if "date" in measures and claim.exclusive:
        for period in find_periods(claim.value, from_micros(fact.said)):
            event = (DATE, path(claim.entity) + key_terms(claim.attribute))
            first, end = to_micros(period.start) / DAY, to_micros(period.end) / DAY
            return Difference((DATE, _ORIGIN), event, first, end - 1)
    return None
