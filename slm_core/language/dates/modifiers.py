"""The words before a date that narrow or move it: "early", "first week of", "two days before"."""

import re
from collections.abc import Callable
from datetime import date

from slm_core.language.dates.days import DAY, LENGTHS, Days, Pick, containing, share, weekly
from slm_core.language.dates.phrases import COUNT, UNIT, WEEKDAY, WEEKDAY_NUMBERS, counts

# The ends of open ranges, far enough inside the calendar to be shown in any time zone.
FIRST_DAY = date(1, 1, 3)
LAST_DAY = date(9999, 12, 29)

_THIRDS = {"early": 0, "beginning": 0, "start": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "final": -1}
_ORDINALS |= {"1st": 0, "2nd": 1, "3rd": 2, "4th": 3}
_ORDINAL = rf"(?:the )?(?P<nth>{'|'.join(_ORDINALS)})"
_DIRECTION = r"(?P<direction>before|prior to|after|following) "


def _third(match: re.Match[str], days: Days, today: date) -> Days:
    return share(days, _THIRDS[match[1] or match[2]], 3)


def _half(match: re.Match[str], days: Days, today: date) -> Days:
    return share(days, 0 if _ORDINALS[match["nth"]] == 0 else 1, 2)


def _nth_unit(match: re.Match[str], days: Days, today: date) -> Days:
    nth, length = _ORDINALS[match["nth"]], LENGTHS[match["unit"] or "week"]
    length *= counts(match["count"] or "1")[0]
    start = (days.end if nth < 0 else days.start) + length * nth
    if match["weekday"]:
        return weekly(WEEKDAY_NUMBERS[match["weekday"]], 1, start, Pick.FUTURE)
    if match["unit"] == "weekend":
        return weekly(5, 2, start, Pick.FUTURE)
    return Days(start, start + length)


def _next_to(match: re.Match[str], days: Days, today: date) -> Days:
    back = match["direction"] in ("before", "prior to")
    edge, pick = (days.start, Pick.LAST) if back else (days.end - DAY, Pick.NEXT)
    if match["weekday"]:
        return weekly(WEEKDAY_NUMBERS[match["weekday"]], 1, edge, pick)
    if match["unit"] == "weekend":
        return weekly(5, 2, edge, pick)
    least, most = counts(match["count"] or "1")
    length = LENGTHS[match["unit"]]
    if back:
        return Days(days.start - length * most, days.start - length * (least - 1))
    return Days(days.end + length * (least - 1), days.end + length * most)


def _week_of(match: re.Match[str], days: Days, today: date) -> Days:
    return containing(days.start, match[1])


def _open_range(match: re.Match[str], days: Days, today: date) -> Days:
    if match[1] == "since":
        return Days(days.start, max(days.end, today + DAY))
    return Days(days.end, LAST_DAY) if match[1] == "after" else Days(FIRST_DAY, days.start)


Modifier = Callable[[re.Match[str], Days, date], Days]

# Each pattern must end where the date begins. The first that matches applies.
MODIFIERS: tuple[tuple[str, Modifier], ...] = (
    (r"(early|mid|late)(?:[- ]| in )|(?:the )?(beginning|start|middle|end) of ", _third),
    (rf"{_ORDINAL} half of ", _half),
    (rf"{_ORDINAL} (?:{COUNT} )?(?:{UNIT}|{WEEKDAY}) (?:of|in) ", _nth_unit),
    (rf"(?:{COUNT} |last )?(?:{UNIT}|{WEEKDAY}) {_DIRECTION}", _next_to),
    (r"the (week|weekend) of ", _week_of),
)
OPEN_RANGE: tuple[str, Modifier] = (r"(before|prior to|after|since) (?:the )?", _open_range)
