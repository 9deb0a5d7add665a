"""The `where` language: checks a filter once, and turns it into a function of a scope's fields."""

import operator
from collections.abc import Callable, Mapping
from datetime import tzinfo
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from slm_core import checks
from slm_core.errors import InputError, LimitError
from slm_core.index.fields import MISSING, RECORD_FIELDS, Field, Fields, identity
from slm_core.records import STATES, Mask, to_micros
from slm_core.settings import MAX_METADATA, MAX_NESTING

Where: TypeAlias = Mapping[Any, Any]
Filter: TypeAlias = Callable[[Fields], Mask]
_Test: TypeAlias = Callable[[Any], bool]

_COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_OPERATORS = "$eq $ne $in $nin $gt $gte $lt $lte $exists $empty $any $all $contains $icontains"


def parse(where: Where | None, zone: tzinfo) -> Filter | None:
    return None if where is None else _all_of(where, zone, depth=0)


def _all_of(where: object, zone: tzinfo, depth: int) -> Filter:
    if not isinstance(where, Mapping):
        raise InputError(f'A filter is a mapping like {{"topic": "food"}}, not {where!r:.80}.')
    if depth > MAX_NESTING:
        raise LimitError(f"The filter is nested deeper than the limit of {MAX_NESTING} levels.")
    return _joined([_clause(key, value, zone, depth + 1) for key, value in where.items()], "$and")


def _clause(key: Any, value: Any, zone: tzinfo, depth: int) -> Filter:
    if key in ("$and", "$or"):
        return _joined([_all_of(part, zone, depth) for part in checks.batch(value, key)], key)
    if key == "$not":
        return _negated(_all_of(value, zone, depth))
    if not all(isinstance(step, str) for step in (key if isinstance(key, tuple) else [key])):
        raise InputError(f"A filter's keys are strings or tuples of strings, not {key!r:.80}.")
    if isinstance(key, str) and key.startswith("$") and key not in RECORD_FIELDS:
        raise InputError(f"Unknown filter key {key:.80}. Use $and, $or, $not or {RECORD_FIELDS}.")
    if not (isinstance(value, Mapping) and any(str(name).startswith("$") for name in value)):
        value = {"$eq": value}
    conditions = [_condition(key, name, operand, zone) for name, operand in value.items()]
    return _joined(conditions, "$and")


def _condition(field: Field, name: Any, operand: Any, zone: tzinfo) -> Filter:
    if name in ("$in", "$nin", "$any", "$all"):
        operand = [_operand(field, item, zone) for item in checks.batch(operand, name)]
    elif name not in ("$exists", "$empty"):
        operand = _operand(field, operand, zone)
    elif not isinstance(operand, bool):
        raise InputError(f"{name} takes True or False, not {operand!r:.80}.")

    if name in ("$eq", "$ne", "$in", "$nin"):
        wanted = set(map(identity, operand if name in ("$in", "$nin") else [operand]))

        def equal(fields: Fields) -> Mask:
            return fields.among(field, wanted)

        return _negated(equal) if name in ("$ne", "$nin") else equal
    test = _test(name, operand)
    return lambda fields: fields.passing(field, test)


def _operand(field: Field, value: Any, zone: tzinfo) -> Any:
    if field == "$at":
        return to_micros(checks.instant(value, "$at", zone))
    if field == "$state" and value not in STATES:
        raise InputError(f"$state is one of {STATES}, not {value!r:.80}.")
    return checks.json_value(value, f"The filter on {field!r:.80}", MAX_METADATA)


def _test(name: Any, operand: Any) -> _Test:
    if name in _COMPARISONS:
        if type(operand) not in (str, int, float):
            raise InputError(f"{name} compares with a number or a string, not {operand!r:.80}.")
        kinds, compare = (str,) if isinstance(operand, str) else (int, float), _COMPARISONS[name]
        return lambda value: type(value) in kinds and compare(value, operand)
    match name:
        case "$exists":
            return lambda value: (value is not MISSING) == operand
        case "$empty":
            return lambda value: (value in (MISSING, None, "", [])) == operand
        case "$any":
            wanted = _members(operand)
            return lambda value: not wanted.isdisjoint(_members(value))
        case "$all":
            wanted = _members(operand)
            return lambda value: value is not MISSING and wanted <= _members(value)
        case "$contains":
            return lambda value: (
                isinstance(operand, str) and operand in value
                if isinstance(value, str)
                else isinstance(value, list) and identity(operand) in _members(value)
            )
        case "$icontains":
            folded = checks.text(operand, name).casefold()
            return lambda value: isinstance(value, str) and folded in value.casefold()
    raise InputError(f"Unknown filter operator {name!r:.80}. Use one of {_OPERATORS}.")


def _members(value: Any) -> set[Any]:
    return set(map(identity, value if isinstance(value, list) else [value]))


def _joined(parts: list[Filter], joiner: str) -> Filter:
    if len(parts) == 1:
        return parts[0]
    join = operator.and_ if joiner == "$and" else operator.or_
    return lambda fields: reduce(
        join, (part(fields) for part in parts), np.full(len(fields), joiner == "$and")
    )


def _negated(inner: Filter) -> Filter:
    return lambda fields: ~inner(fields)
