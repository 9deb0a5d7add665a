"""Calendar arithmetic on runs of whole days. Weeks start on Monday."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from enum import Enum, auto
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

DAY = timedelta(days=1)
LENGTHS = {
    "minute": relativedelta(minutes=1),
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "night": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "weekend": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
    "decade": relativedelta(years=10),
}


class Days(NamedTuple):
    """The days from `start` up to, but without, `end`."""

    start: date
    end: date


class Pick(Enum):
    """Which occurrence of something that recurs, such as Friday or June, is meant."""

    LAST = auto()  # the latest that is over
    PAST = auto()  # the latest that has begun
    NEAREST = auto()
    FUTURE = auto()  # the first that is not over
    NEXT = auto()  # the first that has not begun


def one_day(day: date) -> Days:
    return Days(day, day + DAY)


def months_from(year: int, month: int, count: int = 1) -> Days:
    start = date(year, month, 1)
    return Days(start, start + relativedelta(months=count))


def containing(day: date, unit: str) -> Days:
    """The calendar week, month or other unit that holds the day; for a weekend, its week's."""
    monday = day - DAY * day.weekday()
    match unit:
        case "week" | "fortnight":
            return Days(monday, monday + 7 * DAY)
        case "weekend":
            return Days(monday + 5 * DAY, monday + 7 * DAY)
        case "month":
            return months_from(day.year, day.month)
        case "quarter":
            return months_from(day.year, day.month - (day.month - 1) % 3, 3)
        case "year" | "decade":
            return months_from(day.year, 1, 12)
    return one_day(day)


def around(day: date, unit: str) -> Days:
    """The days meant by a count of units that lands on this day, as in "two weeks ago"."""
    if unit in ("week", "fortnight"):
        return Days(day - 3 * DAY, day + 4 * DAY)
    return containing(day, unit)


def choose(occurrences: Iterable[Days], today: date, pick: Pick) -> Days:
    """Raises ValueError if no occurrence fits."""
    match pick:
        case Pick.LAST:
            return max(days for days in occurrences if days.end <= today)
        case Pick.PAST:
            return max(days for days in occurrences if days.start <= today)
        case Pick.FUTURE:
            return min(days for days in occurrences if days.end > today)
        case Pick.NEXT:
            return min(days for days in occurrences if days.start > today)
    return min(occurrences, key=lambda days: max(days.start - today, today - days.end + DAY))


def yearly(in_year: Callable[[int], Days], today: date, pick: Pick) -> Days:
    occurrences = []
    for year in range(today.year - 4, today.year + 5):  # far enough for 29 February
        with suppress(ValueError, OverflowError):
            occurrences.append(in_year(year))
    return choose(occurrences, today, pick)


def weekly(weekday: int, length: int, today: date, pick: Pick) -> Days:
    this_week = today + DAY * (weekday - today.weekday())
    starts = (this_week + DAY * shift for shift in (-14, -7, 0, 7))
    return choose((Days(start, start + DAY * length) for start in starts), today, pick)


def share(days: Days, index: int, count: int) -> Days:
    """One of `count` equal parts, such as the first third for "early March"."""
    length = (days.end - days.start).days
    if length < count:
        return days
    first, last = index * length // count, (index + 1) * length // count
    return Days(days.start + DAY * first, days.start + DAY * last)
