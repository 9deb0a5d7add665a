"""What a query asks for, as far as its wording tells."""

import re
from dataclasses import dataclass
from datetime import datetime

from slm_core.language.dates import find_periods
from slm_core.language.entities import entities, possible_entities
from slm_core.language.passages import encodable
from slm_core.language.tags import asks_about_plans
from slm_core.language.terms import fold, terms
from slm_core.records import DAY, to_micros

_READ_CHARACTERS = 1_000
_MAX_TERMS = 512
_FORESIGHT = 90 * DAY

_FRAMING = frozenset(
    terms("""
        say said tell told mention talk discuss chat conversation remind remember recall know
        happen thing anything something please come upcoming
    """)
)

_KIND_OF = re.compile(r"\b(?:kind|type|sort)s?(?= of\b)")  # but "blood type" is a subject

_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:day|date|time|week|month|year))\b")
_RELATION = re.compile(
    r"\w's? (?=\w)|\bof\b|\b(?:whose|both|between|related|connect\w*)\b|. wh(?:o|ich|ere)\b"
)
_AGGREGATION = re.compile(
    r"\b(?:how many|how much|all|every|list|total|(?:what|which) \w+s|what are)\b"
)
_OPINION = re.compile(r"\b(?:think|feel|opinion|prefer|like|believe|favou?rite|enjoy|recommend)")
_FACTUAL = re.compile(r"\b(?:what|where|who|which|why|how)\b")
_ABOUT_ASKER = re.compile(r"\b(?:i|my|me|mine|we|our)\b")
_ABOUT_LISTENER = re.compile(
    r"\b(?:did you|you (?:\w+ )?(?:\w+ed|said|told|gave|made|wrote)"
    r"|your (?:\w+ )?(?:advice|answer|suggestion)s?)\b"
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    """What the encoder reads: all of the query, or both ends of a long one."""
    type: str
    terms: list[str]
    framing: frozenset[str]
    """Those of the terms that give a date, or speak of the talk itself, and name no subject."""
    entities: list[str]
    periods: list[tuple[int, int]]
    """The times that it names, in microseconds."""
    now: datetime
    asks_when: bool
    asks_for_plans: bool
    about_asker: bool
    about_listener: bool


def encodable_query(text: str) -> str:
    half = _READ_CHARACTERS // 2
    return encodable(text if len(text) <= _READ_CHARACTERS else f"{text[:half]} {text[-half:]}")


def understand(full_text: str, now: datetime) -> Query:
    text = encodable_query(full_text)
    plain = fold(text)
    dates = find_periods(text, now)
    periods = [(to_micros(date.start), to_micros(date.end)) for date in dates]
    asks_when, asks_for_plans = bool(_WHEN.search(plain)), asks_about_plans(text)
    if asks_for_plans and not periods:
        periods = [(to_micros(now), to_micros(now) + _FORESIGHT)]
    about_listener = bool(_ABOUT_LISTENER.search(plain))
    searched = text if len(full_text) <= _READ_CHARACTERS else f"{text} {full_text[:20_000]}"
    frames = [*(text[slice(*date.span)] for date in dates), *_KIND_OF.findall(plain)]
    return Query(
        text=text,
        type="temporal" if asks_when or periods else _classify(text, plain),
        terms=list(dict.fromkeys(terms(searched)))[:_MAX_TERMS],
        framing=_FRAMING.union(*map(terms, frames)),
        entities=possible_entities(text),
        periods=periods,
        now=now,
        asks_when=asks_when,
        asks_for_plans=asks_for_plans,
        about_asker=bool(_ABOUT_ASKER.search(plain)) and not about_listener,
        about_listener=about_listener,
    )


def _classify(text: str, plain: str) -> str:
    names = len(entities(text))
    if _AGGREGATION.search(plain):
        return "aggregation"
    if names > 1 or len(_RELATION.findall(plain)) > 1:
        return "multi-hop"
    if _OPINION.search(plain):
        return "opinion"
    if _FACTUAL.search(plain):
        return "factual"
    return "entity" if names else "general"
