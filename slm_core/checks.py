"""Checks on callers' arguments. Each returns the value to use, or names what is wrong."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time, tzinfo
from itertools import islice
from numbers import Integral, Real
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from slm_core.errors import InputError, LimitError
from slm_core.records import Floats
from slm_core.settings import MAX_BATCH, MAX_DIMENSIONS, MAX_NAME, MAX_NESTING, MAX_TEXT


def text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what} must be a string, not {type(value).__name__}.")
    if len(value) > MAX_TEXT:
        raise LimitError(f"{what} has {len(value):,} characters; the limit is {MAX_TEXT:,}.")
    return value


def name(value: object, what: str, limit: int = MAX_NAME) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(f"{what} must be a non-empty string, not {value!r:.80}.")
    if len(value[: limit + 1].encode(errors="surrogatepass")) > limit:
        raise LimitError(f"{what} is longer than the limit of {limit:,} bytes.")
    return str.__str__(value)  # an enum member, say, stands for its plain value


def names(values: str | Iterable[str], what: str) -> list[str]:
    """One name or several, without repeats."""
    one = isinstance(values, str) or not isinstance(values, Iterable)
    several = [values] if one else batch(values, what)
    return list(dict.fromkeys(name(value, what) for value in several))


def batch(values: Iterable[Any], what: str) -> list[Any]:
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping):
        raise InputError(f"{what} must be a list, not {type(values).__name__}.")
    items = list(islice(values, MAX_BATCH + 1))
    if len(items) > MAX_BATCH:
        raise LimitError(f"One call takes at most {MAX_BATCH:,} items; split the batch.")
    return items


def count(value: object, what: str, limit: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
        raise InputError(f"{what} must be a whole number from 0 up, not {value!r:.80}.")
    if int(value) > limit:
        raise LimitError(f"{what} is past the limit of {limit:,}.")
    return int(value)


def fraction(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value < 0 or not value <= 1:
        raise InputError(f"{what} must be a number from 0 to 1, not {value!r:.80}.")
    return float(value)


def able(value: object, what: str, method: str) -> None:
    """An optional plug-in must have the method that will be called."""
    if value is not None and not callable(getattr(value, method, None)):
        raise InputError(
            f"{what} must be an object with the method {method}, not {type(value).__name__}."
        )


def zone(value: str | tzinfo) -> tzinfo:
    try:
        return value if isinstance(value, tzinfo) else ZoneInfo(value)
    except (KeyError, ValueError, TypeError, OSError) as error:
        raise InputError(f"{value!r} is not a time zone such as 'Europe/Lisbon'.") from error


def instant(value: object, what: str, default_zone: tzinfo) -> datetime:
    """An aware datetime from a datetime, a date or ISO 8601 text."""
    try:
        moment = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
        if not isinstance(moment, date):
            raise ValueError(value)
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time())
        if moment.utcoffset() is None:
            moment = moment.replace(tzinfo=default_zone)
        moment.astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{what} must be a datetime or ISO 8601 text such as 2024-05-08T14:30, "
            f"not {value!r:.80}."
        ) from error
    return moment


def json_value(value: Any, what: str, limit: int) -> Any:
    """A copy of the value, which must come back from JSON as it went in."""
    level, seen = [value], 0
    for _ in range(MAX_NESTING + 1):
        children: list[Any] = []
        for item in level:
            if isinstance(item, dict) and not all(isinstance(key, str) for key in item):
                raise InputError(f"{what} is not JSON: its keys must be strings.")
            if isinstance(item, dict | list | tuple):
                children += item.values() if isinstance(item, dict) else item
            seen += len(item) if isinstance(item, str | dict | list | tuple) else 0
            seen += sum(map(len, item)) if isinstance(item, dict) else 0
            if seen > limit:
                raise LimitError(f"{what} is larger than the limit of {limit:,} characters.")
        if not (level := children):
            break
    else:
        raise LimitError(f"{what} is nested deeper than the limit of {MAX_NESTING} levels.")
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is not JSON: {error}.") from error


def vector(value: Any) -> Floats:
    try:
        with np.errstate(over="ignore"):
            array = np.array(value, dtype=np.float32)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError("vector must be a list of numbers.") from error
    if array.ndim != 1 or not array.size or not np.isfinite(array).all():
        raise InputError("vector must be a flat, non-empty list of finite numbers.")
    if array.size > MAX_DIMENSIONS:
        raise LimitError(f"vector has {array.size:,} dimensions; the limit is {MAX_DIMENSIONS:,}.")
    return array
