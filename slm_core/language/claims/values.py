"""What a claim's value means, so that "$18k" is "18,000 dollars" and "NYC" is "New York"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from slm_core.language.claims.lexicon import ADVERBS, DETERMINERS, PERIODS, PREPOSITIONS
from slm_core.language.dates.phrases import MONTHS, WEEKDAYS
from slm_core.language.terms import fold, word_terms, words

Range = tuple[float, float]

_GLUE = DETERMINERS | {"is", "of"}
_FILLER = _GLUE | PREPOSITIONS | ADVERBS | {"every", "each", "total", "roughly", "nearly"}
_SPELLINGS = {"favourite": "favorite", "fave": "favorite", "colour": "color", "mum": "mother"}
_SPELLINGS |= {"mom": "mother", "dad": "father", "boss": "manager", "children": "kids"}
_SPELLINGS |= {"child": "kid", "kilos": "kg", "lbs": "pounds", "e-mail": "email"}
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
_RANKS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBERS = {word: n for names in (_COUNTS, _RANKS) for n, word in enumerate(names.split())}
_NUMBERS |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_NUMBERS |= {"once": 1, "twice": 2, "a": 1, "an": 1}
_SCALES = {"k": 1e3, "hundred": 100, "thousand": 1e3, "grand": 1e3, "million": 1e6, "billion": 1e9}
DAYS_IN = {"second": 1 / 86400, "minute": 1 / 1440, "min": 1 / 1440, "hour": 1 / 24, "day": 1.0}
DAYS_IN |= {"week": 7.0, "month": 365.25 / 12, "year": 365.25}
_MONTHS = [month[:3] for month in MONTHS.split()]
_MONTH = "|".join([*MONTHS.split(), *_MONTHS, "sept"])
_DIGITS = r"\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?"
NUMBER = "|".join([_DIGITS, *_COUNTS.split(), "fifteen|twenty|thirty|forty|fifty"])
_CONDITION = re.compile(r"\b(?:for(?! good)|on|during|of) .*")
_MOST_GROWTH = 10
_US_STATES = """alabama alaska arizona arkansas california colorado connecticut delaware florida
    hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts
    michigan minnesota mississippi missouri montana nebraska nevada ohio oklahoma oregon
    pennsylvania tennessee texas utah vermont virginia wisconsin wyoming"""
_OTHER_REGIONS = "us usa uk america england scotland wales korea europe asia africa"


@dataclass(frozen=True, slots=True)
class Value:
    """The measures in a value, by kind, and its other words."""

    measures: dict[str, list[Range]]
    terms: tuple[str, ...]
    conditions: frozenset[str]
    """The terms that say when or of what a measure holds: "$62 on holidays"."""

    def implies(self, other: "Value") -> bool:
        """Whether this says all that `other` says: "an old red car" implies "a car"."""
        return {*self.terms} >= {*other.terms} and all(
            overlap(self.measures.get(kind, []), ranges) for kind, ranges in other.measures.items()
        )

    def rivals(self, earlier: "Value", *, change: bool) -> bool:
        """Whether this is another value of the same kind, and not a second way to put it."""
        mine, theirs = {*self.terms}, {*earlier.terms}
        nested = mine <= theirs or theirs <= mine
        if self.measures or earlier.measures:
            # "At 10 on Sundays" does not replace "at 6", nor "12 films" replace "4 old films".
            apart = mine ^ theirs if "amount" in self.measures else mine - theirs
            alike = self._may_follow(earlier) if change else apart <= PERIODS
            return nested and alike and self._measures_differ(earlier, change)
        orders = (self.terms, earlier.terms), (earlier.terms, self.terms)
        return not (nested or any(_abbreviates(*order) for order in orders))

    def _may_follow(self, earlier: "Value") -> bool:
        """News may leave out words, but no condition, nor the "a month" of a far smaller sum."""
        apart = {*self.terms} ^ {*earlier.terms}
        sums = self.measures.get("amount"), earlier.measures.get("amount")
        if apart and sums[0] and sums[1] and not are_comparable(sums[0], sums[1]):
            return False
        return apart.isdisjoint(self.conditions | earlier.conditions)

    def _measures_differ(self, other: "Value", change: bool) -> bool:
        if shared := self.measures.keys() & other.measures.keys():
            differing = {
                kind for kind in shared if not overlap(self.measures[kind], other.measures[kind])
            }
            return bool(differing) and not differing >= {"amount", "weekday"}  # a dose for each day
        # "Friday" may become "2 May", and "at 9:15" just "10".
        kinds = {*self.measures, *other.measures}
        return change and kinds in ({"date", "weekday"}, {"time", "amount"})


@lru_cache(maxsize=4096)
def key_terms(text: str, filler: frozenset[str] = _GLUE) -> tuple[str, ...]:
    """The stems that tell one phrase from another, in order."""
    plain = [fold(word[0]).removesuffix("'s") for word in words(text)]
    telling = [word for word in plain if word not in filler]
    return tuple((word_terms(_SPELLINGS.get(word, word)) or (word,))[0] for word in telling)


def number(text: str) -> float:
    return _NUMBERS[text] if text in _NUMBERS else float(text.replace(",", ""))


def is_region(value: Value) -> bool:
    """Whether it names a country or state, which may hold any town."""
    return value.terms in _regions()


@lru_cache(maxsize=4096)
def read_value(text: str) -> Value:
    measures: dict[str, list[Range]] = {}
    for kind, pattern, read in _measures():
        for match in reversed([*pattern.finditer(text)]):
            if kind != "amount" or not _is_part_of_name(match):
                measures.setdefault(kind, []).extend(read(match))
                text = f"{text[: match.start()]} {text[match.end() :]}"
    condition = _CONDITION.search(text)
    conditions = frozenset(key_terms(condition[0], _FILLER) if condition else ()) - PERIODS
    return Value(measures, key_terms(text, _FILLER), conditions)


def are_comparable(these: list[Range], those: list[Range]) -> bool:
    """Unlike a loan's payment and its balance, two values of one amount are of one size."""
    smaller, larger = sorted((these[0][0], those[0][0]))
    return larger <= _MOST_GROWTH * max(smaller, 1)


def _is_part_of_name(match: re.Match[str]) -> bool:
    """As in "Pixel 9", "14 Elm Street" and "020 7946 0000"."""
    before = match.string[: match.start()].split()[-1:]
    after = match.string[match.end() :].split()
    in_digits = any(word[-1].isdigit() for word in before + after[:1])
    follows_name = any(word != word.lower() for word in before)
    if not match[0][0].isalnum():
        return False  # "$80"
    return in_digits or follows_name or (bool(after) and all(word.istitle() for word in after))


def _clock(match: re.Match[str]) -> Iterator[Range]:
    hour, half = int(match["hour"]), (match["half"] or "").lower()
    hours = [hour % 12 + 12 * (half == "p")] if half else [hour, hour + 12][: 1 + (hour < 12)]
    for minutes in (60 * hour + int(match["minute"] or 0) for hour in hours):
        yield minutes, minutes


def _date(match: re.Match[str]) -> Iterator[Range]:
    month = 31 * _MONTHS.index(match["month"][:3].lower())
    day = match["before"] or match["after"]
    yield (month + int(day),) * 2 if day else (month + 1, month + 31)


def _weekday(match: re.Match[str]) -> Iterator[Range]:
    day = WEEKDAYS.split().index(match[1].lower())
    yield day, day


def _rank(match: re.Match[str]) -> Iterator[Range]:
    rank = number(match[1] or match[2].lower())
    yield rank, rank


def _amount(match: re.Match[str]) -> Iterator[Range]:
    low = match["low"].lower()
    scale = _SCALES.get((match["scale"] or "").lower(), 1)
    yield number(low) * scale, number(match["high"] or low) * scale


def _duration(match: re.Match[str]) -> Iterator[Range]:
    low, days = match["low"].lower(), DAYS_IN[match["unit"].lower()]
    # The slack lets "4 weeks" be "a month".
    slack = 0.1 * days if days > 7 else 1e-9
    yield number(low) * days - slack, number(match["high"] or low) * days + slack


@cache
def _measures() -> list[tuple[str, re.Pattern[str], Callable[[re.Match[str]], Iterator[Range]]]]:
    day, upto = r"\d\d?", r"(?:(?:-|–| to )(?P<high>\d\d?))?"
    kinds = {
        "time": (
            r"(?:at (?=\d\d?(?:$| (?:every|each) ))|(?=\d\d?(?::\d\d| ?[ap]\.?m\b)))"
            r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))?(?: ?(?P<half>[ap])\.?m)?",
            _clock,
        ),
        "date": (
            rf"(?:(?P<before>{day})(?:st|nd|rd|th)? (?:of )?|(?<=in )|(?=\w+ \d))"
            rf"(?P<month>{_MONTH})(?: (?P<after>{day})(?:st|nd|rd|th)?)?(?:,? \d{{4}})?",
            _date,
        ),
        "weekday": (rf"(?:next |other )?({WEEKDAYS.replace(' ', '|')})s?", _weekday),
        "duration": (
            rf"(?P<low>{NUMBER}|(?:^|(?<=for )|(?<=about ))an?){upto} "
            rf"(?P<unit>{'|'.join(DAYS_IN)})s?",
            _duration,
        ),
        "rank": (rf"(\d{{1,3}})(?:st|nd|rd|th)|({_RANKS.replace(' ', '|')})", _rank),
        "amount": (
            rf"[$€£¥]?(?!one of|one$)(?P<low>{NUMBER}|once(?= \w)|twice){upto}"
            rf"(?: ?(?P<scale>{'|'.join(_SCALES)}))?"
            r"(?: (?:times?|dollars|euros?|bucks|usd|eur))?",
            _amount,
        ),
    }
    # A measure is a word of its own, though a short unit may follow: "10mg", but not "555-0142".
    start, end = r"(?<![\w.:/@+-])", r"(?:(?<=\d)(?=[a-z]{1,3}\b)|(?![\w:/@-]|[.,]\w))"
    return [
        (kind, re.compile(f"{start}(?:{body}){end}", re.IGNORECASE | re.ASCII), read)
        for kind, (body, read) in kinds.items()
    ]


def overlap(these: list[Range], those: list[Range]) -> bool:
    return any(low <= top and bottom <= high for low, high in these for bottom, top in those)


def _abbreviates(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    """As "NYC" does "New York", and "Python 3" does "Python 3.12"."""
    if " ".join(long).startswith(" ".join(short) + "."):
        return True
    initials = "".join(term[0] for term in long)
    letters = short[0].replace(".", "") if len(short) == 1 else ""
    return (
        len(long) > 1
        and len(letters) > 1
        and (initials.startswith(letters) or letters[:-1] == initials)
    )


@cache
def _regions() -> frozenset[tuple[str, ...]]:
    table = (files("tzdata") / "zoneinfo" / "iso3166.tab").read_text(encoding="utf-8")
    countries = [line[3:] for line in table.splitlines() if not line.startswith("#")]
    return frozenset(map(key_terms, [*countries, *_US_STATES.split(), *_OTHER_REGIONS.split()]))
