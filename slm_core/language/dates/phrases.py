"""The phrases that name days: each is a pattern on lower-case text and a function that reads it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from slm_core.language.dates.days import (
    DAY,
    LENGTHS,
    Days,
    Pick,
    around,
    choose,
    containing,
    months_from,
    one_day,
    weekly,
    yearly,
)

MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
)
_MONTH_NUMBERS = {"sept": 9} | {
    form: number for number, name in enumerate(MONTHS.split(), 1) for form in (name, name[:3])
}
WEEKDAY_NUMBERS = {"tues": 1, "thur": 3, "thurs": 3} | {
    form: number for number, name in enumerate(WEEKDAYS.split()) for form in (name, name[:3])
}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = {name: (number, number) for number, name in enumerate(_NUMBERS.split(), 1)}
_COUNTS |= {"a": (1, 1), "an": (1, 1), "the": (1, 1), "thirty": (30, 30)}
_COUNTS |= {f"twenty-{name}": (20 + n, 20 + n) for n, name in enumerate(_NUMBERS.split()[:9], 1)}
_COUNTS |= {"couple": (2, 3), "few": (2, 5), "several": (3, 7)}
_FEASTS = {"christmas eve": (12, 24), "christmas": (12, 25), "halloween": (10, 31)}
_FEASTS |= {"new year's eve": (12, 31), "new year's day": (1, 1), "valentine's day": (2, 14)}
_DURING = ("during the ", "over the ")
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
_PICKS = {-1: Pick.LAST, 1: Pick.NEXT}
_NAMED_DAYS = {"yesterday": -1, "last night": -1, "tomorrow": 1}

COUNT = rf"(?:a )?(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})(?: of)?"
UNIT = rf"(?P<unit>{'|'.join(LENGTHS)})s?"
WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAY_NUMBERS)})"
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})"
_NTH = r"(?:st|nd|rd|th)"
_DAYS = rf"(?P<day>\d\d?){_NTH}?(?:(?: ?[-–] ?| to | and )(?P<last_day>\d\d?){_NTH}?)?"
_YEAR = r"(?:\.?(?:,? |,|-| of | in )(?P<year>(?:1[5-9]|2[01])\d\d|(?:last|this|next) year))"
_WHICH = r"(?:this (?=past|coming))?(?P<which>last|past|this|next|coming)"
_ON_WEEKDAY = rf"(?:{WEEKDAY},? )?"
# "My last year at school" and "the next day" count from a story, not from today.
_NOT_OWNED = "".join(rf"(?<!\b{word} )" for word in ("the", "my", "his", "her", "our", "their"))

Reader = Callable[[re.Match[str], datetime, Pick], list[Days]]


@dataclass(frozen=True)
class Phrase:
    """`cues` are words of which a text must hold one for the pattern to be tried; "0" is a digit.

    `read` raises ValueError or OverflowError for a day that the calendar lacks.
    """

    cues: frozenset[str]
    pattern: str
    read: Reader
    relative: bool


PHRASES: list[Phrase] = []


def _phrase(cues: str, pattern: str, *, relative: bool = False) -> Callable[[Reader], Reader]:
    def register(read: Reader) -> Reader:
        # Not part of a longer word, number, version, path, price or id.
        whole = rf"(?<![a-zà-ÿ\d_$€£¥#@/=])(?<!\d[.,:-])(?:{pattern})(?![a-zà-ÿ\d_%]|[.,:/]\d)"
        PHRASES.append(Phrase(frozenset(cues.split()), whole, read, relative))
        return read

    return register


def counts(word: str) -> tuple[int, int]:
    """The least and the most that a count such as "3" or "few" can mean."""
    return _COUNTS.get(word) or (int(word), int(word))


def _in_its_year(
    in_year: Callable[[int], Days], match: re.Match[str], now: datetime, tense: Pick
) -> list[Days]:
    if year := match["year"]:
        return [in_year(int(year) if year.isdigit() else now.year + _STEPS[year.split()[0]])]
    which = match.groupdict().get("which")
    return [yearly(in_year, now.date(), _PICKS.get(_STEPS.get(which or "", 0), tense))]


@_phrase(
    "0",
    r"(?P<year>[12]\d{3})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)"
    r"(?:t\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:z|[-+]\d\d:?\d\d)?)?(?!-\w)",
)
@_phrase("0", r"(?P<year>[12]\d{3})[年년] ?(?P<month>\d\d?)[月월](?: ?(?P<day>\d\d?)[日号일])?")
@_phrase("0", r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])(?!-\w)")
def _year_first(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    year, month, day = int(match["year"]), int(match["month"]), match.groupdict().get("day")
    return [one_day(date(year, month, int(day))) if day else months_from(year, month)]


@_phrase("0", r"(\d\d?)([-/.])(\d\d?)\2((?:19|20)\d\d)(?!-\w)")
@_phrase("0", r"(\d\d?)(/)(\d\d?)/(\d\d)")
def _year_last(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    if year < 100:
        year += (now.year + 20 - year) // 100 * 100
    # Those who write dots put the day first; slashes are written both ways.
    orders = {(first, second)} if match[2] == "." else {(first, second), (second, first)}
    readings = []
    for day, month in orders:
        with suppress(ValueError):
            readings.append(one_day(date(year, month, day)))
    return sorted(readings)


@_phrase(
    " ".join(_MONTH_NUMBERS), rf"{_ON_WEEKDAY}(?:the )?{_DAYS}(?:\.? | of |-)?{_MONTH}{_YEAR}?"
)
@_phrase(" ".join(_MONTH_NUMBERS), rf"{_ON_WEEKDAY}{_MONTH}\.? (?:the )?{_DAYS}{_YEAR}?")
def _day_of_month(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    month = _MONTH_NUMBERS[match["month"]]
    first, last = int(match["day"]), int(match["last_day"] or 0)

    def in_year(year: int) -> Days:
        return Days(date(year, month, first), date(year, month, max(first, last)) + DAY)

    return _in_its_year(in_year, match, now, tense)


@_phrase(" ".join(_MONTH_NUMBERS), rf"(?:{_WHICH} )?{_MONTH}{_YEAR}?(?!'s|\.? \d\d?{_NTH}?\b)")
def whole_month(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    month = _MONTH_NUMBERS[match["month"]]
    return _in_its_year(lambda year: months_from(year, month), match, now, tense)


@_phrase(" ".join(_SEASON_STARTS), rf"(?:{_WHICH} )?(?P<season>{'|'.join(_SEASON_STARTS)}){_YEAR}?")
def _season(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    """Seasons are the meteorological ones of the northern hemisphere."""
    happened = tense is Pick.PAST and match.string.endswith(_DURING, 0, match.start())
    if not (match["which"] or match["year"] or happened):
        return []
    month = _SEASON_STARTS[match["season"]]
    return _in_its_year(lambda year: months_from(year, month, 3), match, now, tense)


@_phrase(
    "christmas halloween eve day",
    rf"(?:{_WHICH} |(?<=\bon )|(?<=\bat ))(?P<feast>{'|'.join(_FEASTS)}){_YEAR}?",
)
def _feast(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    month, day = _FEASTS[match["feast"]]
    return _in_its_year(lambda year: one_day(date(year, month, day)), match, now, tense)


@_phrase(
    "st nd rd th",
    rf"(?:(?<=\bon )|(?<=\bby )|(?<=\bdue ))the (?P<day>\d\d?){_NTH}"
    r"(?= ?(?:[.,;!?)]|$)| (?:at|and|but|so|i|we)\b)",  # not "on the 5th floor"
    relative=True,
)
def _day_alone(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    occurrences = []
    for shift in range(-2, 3):
        with suppress(ValueError):
            month = now.date() + LENGTHS["month"] * shift
            occurrences.append(one_day(month.replace(day=int(match["day"]))))
    return [choose(occurrences, now.date(), tense)]


@_phrase("q", rf"q(?P<quarter>[1-4]){_YEAR}")
def _quarter(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    month = 3 * int(match["quarter"]) - 2
    return _in_its_year(lambda year: months_from(year, month, 3), match, now, tense)


@_phrase("0", r"(?P<year>(?:19|20)\d\d)(?!-\d\d?\b|-[a-z])")
def whole_year(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    return [months_from(int(match["year"]), 1, 12)]


@_phrase(
    "yesterday today tonight tomorrow night morning afternoon evening",
    rf"yesterday|today|tonight|tomorrow|{_NOT_OWNED}last night|this (?:morning|afternoon|evening)",
    relative=True,
)
def _named_day(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    return [one_day(now.date() + DAY * _NAMED_DAYS.get(match[0], 0))]


@_phrase("other", r"(?<!on )the other (?:day|night)", relative=True)
def _the_other_day(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    return [Days(now.date() - 7 * DAY, now.date())]


@_phrase(
    " ".join(WEEKDAY_NUMBERS),
    rf"(?:{_WHICH} )?{WEEKDAY}(?: (?P<week>last|this|next) week)?",
    relative=True,
)
def weekday(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    number = WEEKDAY_NUMBERS[match["weekday"]]
    if match["week"]:
        return [one_day(now.date() + DAY * (7 * _STEPS[match["week"]] + number - now.weekday()))]
    pick = _PICKS.get(_STEPS.get(match["which"], 0), tense)
    return [weekly(number, 1, now.date(), Pick.FUTURE if pick is Pick.NEAREST else pick)]


@_phrase("weekend", rf"(?:{_WHICH}|(?:(?<=over )|(?<=at ))the) weekend(?! of)", relative=True)
def _weekend(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    return [weekly(5, 2, now.date(), _PICKS.get(_STEPS.get(match["which"], 0), tense))]


@_phrase(
    "week month quarter year",
    rf"{_NOT_OWNED}(?P<which>last|this|next) (?P<unit>week|month|quarter|year)(?! of)",
    relative=True,
)
def _calendar_unit(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    unit = match["unit"]
    return [containing(now.date() + LENGTHS[unit] * _STEPS[match["which"]], unit)]


@_phrase("ago back", rf"(?P<half>half )?{COUNT} {UNIT} (?P<back>ago|back)", relative=True)
@_phrase("now", rf"(?:in )?{COUNT} {UNIT} from now", relative=True)
@_phrase("in", rf"(?P<duration>in) (?:about )?(?!the){COUNT} {UNIT}", relative=True)
def _counted(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    groups, unit = match.groupdict(), match["unit"]
    if groups.get("duration") and tense is Pick.PAST:  # "I finished it in two days"
        return []
    sign = -1 if groups.get("back") else 1
    if groups.get("half") and unit == "year":
        return [containing(now.date() - LENGTHS["month"] * 6, "month")]
    ends = [around((now + LENGTHS[unit] * sign * n).date(), unit) for n in counts(match["count"])]
    return [Days(min(ends).start, max(ends).end)]


@_phrase(
    "past last previous next coming",
    rf"(?:(?:the|this|these) |(?=\w{{4,8}} (?:\d|{'|'.join(_COUNTS)})))"
    rf"(?P<which>past|last|previous|next|coming) (?:{COUNT} )?{UNIT}(?! of)",
    relative=True,
)
def _rolling(match: re.Match[str], now: datetime, tense: Pick) -> list[Days]:
    which, unit = match["which"], match["unit"]
    count = match["count"] or ("few" if match[0].endswith("s") else "1")
    in_a_story = which == "previous" or (which == "next" and tense is Pick.PAST)
    if count == "1" and (in_a_story or (unit in ("day", "night") and which != "past")):
        return []
    ends = now.date(), (now + LENGTHS[unit] * _STEPS[which] * counts(count)[1]).date()
    return [Days(min(ends), max(ends) + DAY)]
