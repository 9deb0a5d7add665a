"""What the frames for states, habits and changes have in common."""

from collections.abc import Iterator
from typing import Any

from slm_core.language.claims import lexicon, phrases
from slm_core.language.claims.claim import EMPLOYER, HOME, OCCUPATION, Claim
from slm_core.language.claims.clauses import Tokens
from slm_core.language.claims.grammar import Statement

_LONGEST_VALUE = 12
_SHORT_PLACES = frozenset({"nyc", "la", "sf", "dc", "uk", "us", "usa", "uae", "nz"})


def claim(s: Statement, attribute: str, value: Tokens | str, **fields: Any) -> Claim:
    """A claim with the statement's subject, polarity and span, unless `fields` say otherwise."""
    fields = {"entity": s.subject.entity, "span": s.span, **fields}
    fields = {"positive": s.positive, "change": s.change, **fields}
    if s.additive:
        fields |= {"exclusive": False, "change": False}
    text = value if isinstance(value, str) else phrases.text_of(value[:_LONGEST_VALUE])
    return Claim(attribute=attribute, value=text, **fields)


def one_of_many(s: Statement, attribute: str, value: Tokens, **fields: Any) -> Iterator[Claim]:
    """A claim that only its own denial ends. It is filed under its noun, to keep slots small."""
    topic = phrases.head(value)
    if attribute == "like" and topic.endswith("ing"):
        topic += " activity"  # or "fishing" would be filed with "fish"
    if topic and topic.lower() not in lexicon.VAGUE:
        yield claim(s, attribute, value, topic=topic, change=False, **{"exclusive": False} | fields)


def choice(s: Statement, value: Tokens, **fields: Any) -> Iterator[Claim]:
    """One of a kind, as "the premium plan" and "Python 3.12" are."""
    value = phrases.without_preposition(value)
    is_version = len(value) == 2 and value[0].named and value[1].word[0].isdigit()
    if is_version or phrases.is_qualified(phrases.noun_phrase(value)):
        yield from one_of_many(s, "", value, exclusive=is_version or s.form == "past", **fields)


def employer(s: Statement, tokens: Tokens, **fields: Any) -> Iterator[Claim]:
    """From "at Acme", "for Acme" or "by Acme"."""
    firm = phrases.noun_phrase(tokens[1:])
    if phrases.first_word(tokens) in ("at", "for", "by") and phrases.is_name(firm, s.caseless):
        yield claim(s, EMPLOYER, firm, **fields)


def out_of_work(s: Statement, status: str) -> Iterator[Claim]:
    yield claim(s, EMPLOYER, "", positive=False)
    yield claim(s, OCCUPATION, status)


def home(s: Statement, tokens: Tokens) -> Iterator[Claim]:
    """From "Porto", "a flat in Porto", "the suburbs" or "5 Oak Road"."""
    place = phrases.noun_phrase(tokens)
    if phrases.head(place) in ("suburbs", "countryside"):
        yield claim(s, HOME, place)
        return
    if phrases.first_word(place) in lexicon.DETERMINERS and not phrases.is_name(place):
        place = phrases.noun_phrase(phrases.after(tokens[len(place) : len(place) + 6], "in"))
    if not phrases.is_name(place, s.caseless):
        return
    if place[0].word[0].isdigit():
        yield claim(s, "address", place)
    elif not _is_product(phrases.bare(place)):
        yield claim(s, HOME if s.subject.is_person else "location", place)


def _is_product(name: Tokens) -> bool:
    """As "Slack", "GitHub", "AWS" and "Pixel 9" are."""
    first = name[0].text
    coined = first.isalpha() and not first[1:].islower() and first.lower() not in _SHORT_PLACES
    return coined or name[0].word in lexicon.PRODUCTS or name[-1].word[-1].isdigit()


def placement(s: Statement) -> Iterator[Claim]:
    """A verb with one value: "was founded by Ada", "plays the part of Hamlet"."""
    start = phrases.definite_value(s.rest)
    value = phrases.noun_phrase(s.rest[start or 1 :])
    identified = phrases.is_name(value, s.caseless) or phrases.is_measured(value)
    if value and (start or (phrases.first_word(s.rest) in lexicon.PREPOSITIONS and identified)):
        attribute = f"{s.said} {phrases.text_of(s.rest[: start or 1])}"
        yield claim(s, attribute, value, fixed=s.verb in lexicon.ORIGINATING)
