"""Times as other programs and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from slm_core.errors import InputError

# Seconds, milliseconds and microseconds since 1970. Smaller numbers are too likely something else.
_EPOCH_UNITS = (1, 1e3, 1e6)
_EPOCH_SECONDS = (1e8, 1e10)
_LONGEST = 80
_FILLERS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
# dateutil reads GMT+2 as POSIX does, two hours west of Greenwich.
_NAME_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[./-](\d\d?)[./-]")


def moment(value: object, day_first: bool | None) -> datetime:
    """The time that a value spells. It is naive if the value names no zone."""
    text = str(value).strip()
    with suppress(ValueError):
        for unit in _EPOCH_UNITS:
            if _EPOCH_SECONDS[0] <= (seconds := float(text) / unit) < _EPOCH_SECONDS[1]:
                return datetime.fromtimestamp(seconds, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    try:
        readings = _readings(_NAME_BEFORE_OFFSET.sub("", text), day_first)
    except (ValueError, ArithmeticError) as error:
        raise InputError(
            f"{text!r:.80} is not a time. Write it as 2024-05-08 or 2024-05-08T14:30+02:00."
        ) from error
    if len(readings) > 1:
        raise InputError(
            f"{text!r} may have the day or the month first. "
            "Say which: --day-first or --month-first (day_first in Python)."
        )
    return readings.pop()


def _readings(text: str, day_first: bool | None) -> set[datetime]:
    if len(text) > _LONGEST or text.replace(".", "", 1).isdigit():
        raise ValueError(text)
    numeric = _DAY_AND_MONTH.match(text)
    if numeric and day_first is not None and int(numeric[2 if day_first else 1]) > 12:
        raise ValueError(text)  # dateutil would quietly read this one the other way round
    year_first = re.match(r"\d{4}", text)
    orders = [False] if year_first else [True, False] if day_first is None else [day_first]
    readings = set()
    for order in orders:
        one, other = (
            parser.parse(text, default=filler, dayfirst=order, tzinfos=_offset)
            for filler in _FILLERS
        )
        if one != other:  # the year, month or day came from the filler
            raise ValueError(text)
        readings.add(one)
    return readings


def _offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:  # such as CST, which is three different zones
        raise ValueError(name)
    return offset
