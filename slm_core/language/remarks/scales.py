"""The values that a clause names, each as a place on a scale: measures, rates and opposites."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slm_core.language.claims import lexicon
from slm_core.language.claims.values import DAYS_IN, Range, read_value
from slm_core.language.dates.phrases import MONTHS
from slm_core.language.remarks.opposites import PERSONAL, SCALES
from slm_core.language.remarks.stems import telling

MEASURES = frozenset({"time", "date", "weekday", "duration", "rank", "amount", "rate"})
_LONGEST_OPPOSITE = 3
# "This morning" and "a day" say when and how often, not which shift.
_DATING = frozenset({"this", "last", "next", "a", "per", "every", "each", "all"})

_ADVERBS = {"daily": "day", "nightly": "day", "weekly": "week", "monthly": "month"}
_ADVERBS |= {"fortnightly": "fortnight", "quarterly": "quarter", "yearly": "year"}
_DAYS_IN = DAYS_IN | {"morning": 1, "evening": 1, "night": 1, "fortnight": 14, "quarter": 91}
_RATE = re.compile(
    r"\b(?:(?P<count>once|twice|\w+ (?:times|days|nights)) (?:a|per)|every(?P<other> other)?)"
    rf" (?P<unit>{'|'.join(_DAYS_IN)})\b|\b(?P<adverb>{'|'.join(_ADVERBS)})\b"
)
_BARE_MONTH = re.compile(rf"\A(?:{MONTHS.replace(' ', '|')})\Z")


class Opposite(NamedTuple):
    words: tuple[str, ...]
    scale: str
    place: int


def _listed() -> dict[tuple[str, ...], list[Opposite]]:
    found: dict[tuple[str, ...], list[Opposite]] = {}
    for scale, values in SCALES.items():
        for place, value in enumerate(values.split("|")):
            for words in (tuple(phrase.split()) for phrase in value.split(",")):
                found.setdefault(words, []).append(Opposite(words, scale, place))
    return found


_OPPOSITES = _listed()


def measures(words: Sequence[str]) -> dict[str, list[Range]]:
    """Amounts, times and dates, and under "rate" the days from one time to the next."""
    text = _BARE_MONTH.sub(r"in \g<0>", " ".join(words))
    rates = [(days, days) for days in map(_days_apart, _RATE.finditer(text))]
    return read_value(_RATE.sub(" ", text)).measures | ({"rate": rates} if rates else {})


def _days_apart(rate: re.Match[str]) -> float:
    counted = read_value((rate["count"] or "once").split()[0] + " times").measures
    times = counted.get("amount", [(1, 1)])[0][0] or 1
    days = _DAYS_IN[rate["unit"] or _ADVERBS[rate["adverb"]]]
    return round(days * (2 if rate["other"] else 1) / times, 2)


def opposites(words: Sequence[str]) -> Iterator[Opposite]:
    """Those among the words, of which the first is the verb."""
    dated = {i + 1 for i, word in enumerate(words) if word in _DATING}
    plain = [
        word
        for i, word in enumerate(words)
        if word not in lexicon.DETERMINERS and not (i in dated and word in lexicon.TIMES)
    ]
    for i in range(len(plain)):
        for found in _opposites_at(plain[i : i + _LONGEST_OPPOSITE]):
            if found.scale not in PERSONAL or (i <= 1 and _stands_alone(found, plain[i:])):
                yield found


def _stands_alone(found: Opposite, words: Sequence[str]) -> bool:
    """Unlike the "vegan" of "a vegan burger", and the "fired" of "I fired the builder"."""
    last, *following = words[len(found.words) - 1 :]
    if (last, *following[:1]) == ("up", "to"):
        return False  # "we split up to look for it"
    takes_object = last in lexicon.PREPOSITIONS or last == "dating"
    return takes_object or not following or not telling(following[0])


def _opposites_at(words: Sequence[str]) -> list[Opposite]:
    first, *rest = words
    if first == "opens":  # whatever "opens at 9" is also closed at times
        return []
    for length in range(len(words), 0, -1):
        # "Is on" names a state, and "is on Friday" does not.
        if length == 1 and first in lexicon.PARTICLES and rest and rest[0] not in ("in", "for"):
            break
        for form in (first, first.removesuffix("s"), first.removesuffix("ing")):
            if found := _OPPOSITES.get((form, *rest[: length - 1])):
                return found
    return []
