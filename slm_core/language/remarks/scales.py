"""The values that a clause names, each as a place on a scale: measures, rates and opposites."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slm_core.language.claims import lexicon
from slm_core.language.claims.values import DAYS_IN, Range, read_value
from slm_core.language.dates.phrases import MONTHS
from slm_core.language.remarks.stems import telling

# A scale's values, of which a thing has one at a time, are parted by "|".
_OF_THINGS = {
    "health": """up, working, works, fixed, repaired, restored, resolved, passing, stable, healthy,
        fine | down, broken, failing, crashing, leaking, flaky, offline""",
    "switch": "on, enabled, activated | off, disabled, deactivated",
    "access": "public, open source | private, internal",
    "doors": "open, opened, reopened | closed, shut",
    "decision": """pending, waiting, awaiting, processing, under review
        | approved, accepted, granted, came through, went through, confirmed
        | rejected, denied, refused, declined, turned down""",
    "validity": "expired | renewed, valid",
    "whereabouts": "lost, missing | found, turned up",
    "tenure": "rent, lease | own, bought",
    "shift": "night | day",
    "hour": "morning, before work | afternoon | evening, after work",
    "presence": """remote, remotely, from home, online, virtual | hybrid
        | in office, from office, in person, in-person, onsite, on-site, on site""",
    "hours": "full-time, full time | part-time, part time",
    "contract": "freelance, contractor, temp, temporary, intern | permanent, in-house",
    "price": "free, trial | basic, starter | paid, premium, pro, enterprise",
    "seniority": "intern, trainee, apprentice | junior | senior | principal",
    "skill": "beginner, novice | intermediate | advanced, fluent",
    "stage": "draft, alpha | beta | is live, went live, launched",
    "length": "short, shorter, brief, concise, terse | long, longer, detailed, thorough, verbose",
    "tone": "formal, professional | casual, informal",
    "units": "metric, celsius | imperial, fahrenheit",
    "shade": "dark | light",
    "indent": "tabs | spaces",
    "method": "manual, manually, by hand | automatic, automatically, automated",
    "need": "optional | mandatory, required, compulsory",
    "fuel": "gas | petrol | diesel | electric, induction",
    "season": "spring | summer | autumn | winter",
    "transport": "drive, driving, by car | cycle, cycling, bike | walk | bus | train | tram",
    "system": "windows | macos | linux, ubuntu, debian, fedora",
    "colour": " | ".join(sorted(lexicon.COLOURS - {"gray"})),
}
_HIRED = "got hired, got job, got new job, started new job, landed job, found job"
# These need no thing in common, as they are said of a person, with or right after the verb.
_OF_PEOPLE = {
    "partner": """single, split up, got divorced | dating, in relationship, have girlfriend,
        have boyfriend, got girlfriend, got boyfriend, engaged, married""",
    "wedding": "engaged | married",
    "birth": "pregnant, expecting baby | gave birth, had baby, had baby boy, had baby girl",
    "work": f"""unemployed, between jobs, out of work, retired, resigned, fired, sacked, laid off,
        made redundant, lost job, quit job, left job, left company, left firm
        | work at, work as, teach at, teaches at, employed, {_HIRED}""",
    "job hunt": f"job hunting, looking for job, looking for work | {_HIRED}",
    "care": "in hospital | discharged, out of hospital, home from hospital",
    "diet": "vegan | vegetarian, veggie | pescatarian | eat meat, eat chicken",
    "household": """flatmate, roommate, housemate, lodger, live with, stay with
        | moved out, got own place, live alone""",
}
PERSONAL = frozenset(_OF_PEOPLE)
MUTUAL = frozenset({"partner", "wedding", "household"})
"""Those on which news of either of two people counts."""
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
    for scale, values in (_OF_THINGS | _OF_PEOPLE).items():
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
