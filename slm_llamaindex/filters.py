"""LlamaIndex metadata filters in the `where` language."""

from collections.abc import Mapping, Sequence
from typing import Any

from llama_index.core.vector_stores.types import (
    FilterCondition,
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
)

_OPERATORS = {
    FilterOperator.EQ: "$eq",
    FilterOperator.NE: "$ne",
    FilterOperator.GT: "$gt",
    FilterOperator.GTE: "$gte",
    FilterOperator.LT: "$lt",
    FilterOperator.LTE: "$lte",
    FilterOperator.IN: "$in",
    FilterOperator.NIN: "$nin",
    FilterOperator.ANY: "$any",
    FilterOperator.ALL: "$all",
    FilterOperator.CONTAINS: "$contains",
    FilterOperator.TEXT_MATCH: "$contains",
    FilterOperator.TEXT_MATCH_INSENSITIVE: "$icontains",
    FilterOperator.IS_EMPTY: "$empty",
}
_TAKE_LISTS = ("$in", "$nin", "$any", "$all")


def as_where(
    filters: MetadataFilters | None,
    *,
    node_ids: Sequence[str] | None = None,
    doc_ids: Sequence[str] | None = None,
    where: Mapping[Any, Any] | None = None,
) -> dict[str, Any] | None:
    """All of the restrictions that are given, or None if there is none."""
    clauses = [
        _group(filters) if filters else None,
        None if node_ids is None else {"$id": {"$in": node_ids}},
        None if doc_ids is None else {"$session": {"$in": doc_ids}},
        where,
    ]
    given = [clause for clause in clauses if clause]
    return {"$and": given} if given else None


def _group(filters: MetadataFilters) -> dict[Any, Any]:
    clauses = (
        _group(part) if isinstance(part, MetadataFilters) else _condition(part)
        for part in filters.filters
    )
    if not (parts := [clause for clause in clauses if clause]):
        return {}
    if filters.condition == FilterCondition.NOT:
        return {"$not": {"$or": parts}}
    return {"$or" if filters.condition == FilterCondition.OR else "$and": parts}


def _condition(filter: MetadataFilter) -> dict[Any, Any]:
    operator = _OPERATORS[filter.operator]
    operand: Any = True if operator == "$empty" else filter.value
    if operator in _TAKE_LISTS and not isinstance(operand, list):
        operand = [operand]
    # A tuple is a literal key, even with a dot or a dollar sign in it.
    return {"$session" if filter.key == "ref_doc_id" else (filter.key,): {operator: operand}}
