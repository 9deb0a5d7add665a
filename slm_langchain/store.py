"""A LangGraph store whose search is a full hybrid recall."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, TypeAlias
from urllib.parse import quote

from langgraph.store.base import (
    BaseStore,
    GetOp,
    IndexConfig,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    ensure_embeddings,
    validate_op_namespace,
)

from slm_core import Hit, InputError, Memory, Record
from slm_core.chat import MAX_K, RESERVED_SCOPES, Location, Source, UserId
from slm_langchain.embeddings import second_opinion
from slm_langchain.store_values import as_where, searchable_text

Namespace: TypeAlias = tuple[str, ...]

_COLLECTION = "store"
# An item is given this much of its TTL, so that reads in quick succession need not each write.
_GRACE = 1.01


class SLMStore(BaseStore):
    """Each namespace is a scope of its own. Stores with different `scope`s share nothing.

    `index` and `ttl` are LangGraph's settings. Search needs no `index`: every value is searchable.
    """

    supports_ttl = True

    def __init__(
        self,
        memory: Location,
        *,
        scope: UserId | None = None,
        index: IndexConfig | None = None,
        ttl: TTLConfig | None = None,
    ) -> None:
        self._source, self.ttl_config = Source(memory, scope), ttl
        owner = quote(self._source.scope or "default", safe="", errors="surrogatepass")
        self._root = f"{RESERVED_SCOPES}{owner}:"
        index = index or {}
        self._fields = index.get("fields") or ["$"]
        self._embeddings = ensure_embeddings(index["embed"]) if "embed" in index else None
        self._swept = -float("inf")

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the store as it was before the batch, and the last put to a key wins."""
        results: list[Result] = []
        puts: dict[Namespace, dict[str, PutOp]] = {}
        for op in ops:
            validate_op_namespace(op)
            if isinstance(op, PutOp):
                puts.setdefault(tuple(op.namespace), {})[op.key] = op
            results.append(None if isinstance(op, PutOp) else self._read(op))
        for namespace, latest in puts.items():
            self._write(self._memory(namespace), list(latest.values()))
        interval = (self.ttl_config or {}).get("sweep_interval_minutes")
        if puts and interval and time.monotonic() - self._swept > 60 * interval:
            self.sweep_ttl()
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def sweep_ttl(self) -> int:
        """Remove expired items, which no read returns anyway. Returns how many."""
        self._swept = time.monotonic()
        return sum(self._memory(namespace).maintain().expired for namespace in self._under(()))

    def confirm(self, namespace: Namespace, query: str, keys: str | Iterable[str]) -> None:
        """Say that these items answered the query."""
        validate_op_namespace(SearchOp(namespace))
        self._memory(namespace).confirm(query, keys)

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                records = self._memory(op.namespace).get_many([op.key])
                self._refresh(records, op.refresh_ttl)
                return next((Item(**self._item(record)) for record in records), None)
            case SearchOp():
                found = self._search(op)[op.offset :]
                self._refresh(found, op.refresh_ttl)
                return [
                    SearchItem(**self._item(one), score=one.score if isinstance(one, Hit) else None)
                    for one in found
                ]
            case ListNamespacesOp():
                return self._list(op)
        raise InputError(f"Unknown operation {type(op).__name__}.")

    def _search(self, op: SearchOp) -> list[Record]:
        """The best hits, then items in order: all of them, or with a query the unindexed."""
        namespaces, where = self._under(op.namespace_prefix), as_where(op.filter)
        wanted = op.offset + op.limit
        found: list[Record] = []
        if op.query and namespaces:
            found += self._memory(()).recall(
                op.query,
                min(wanted, MAX_K),
                where=where,
                scopes=map(self._scope, namespaces),
                vector=second_opinion(self._embeddings, op.query),
            )
        ranked = {(hit.scope, hit.id) for hit in found}
        for namespace in namespaces:
            if len(found) >= wanted:
                break
            records = self._memory(namespace).list(where=where, limit=wanted)
            found += [record for record in records if (record.scope, record.id) not in ranked]
        return found[:wanted]

    def _list(self, op: ListNamespacesOp) -> list[Namespace]:
        paths: dict[Namespace, list[Namespace]] = {}
        for namespace in self._under(()):
            if all(_matches(namespace, condition) for condition in op.match_conditions or ()):
                paths.setdefault(namespace[: op.max_depth], []).append(namespace)
        alive = (path for path, full in paths.items() if any(self._memory(n).count() for n in full))
        return list(islice(alive, op.offset, op.offset + op.limit))

    def _write(self, memory: Memory, puts: Sequence[PutOp]) -> None:
        old = {record.id: record for record in memory.get_many(put.key for put in puts)}
        items = [self._new(put, old.get(put.key)) for put in puts if put.value is not None]
        if self._embeddings and (indexed := [item for item in items if item["searchable"]]):
            vectors = self._embeddings.embed_documents([item["text"] for item in indexed])
            for item, vector in zip(indexed, vectors, strict=True):
                item["vector"] = vector
        memory.add_many(items)
        if deleted := [put.key for put in puts if put.value is None]:
            memory.forget(deleted)

    def _new(self, put: PutOp, old: Record | None) -> dict[str, Any]:
        fields = self._fields if put.index is None else put.index or []
        text, now = searchable_text(put.value or {}, fields), datetime.now(UTC)
        return {
            "id": put.key,
            "text": text,
            "searchable": bool(text.strip()),
            "metadata": put.value,
            "at": old and old.local_at,
            "expires_at": None if put.ttl is None else now + timedelta(minutes=put.ttl * _GRACE),
            "payload": {"ttl": put.ttl, "updated_at": old and now.isoformat()},
        }

    def _refresh(self, records: Iterable[Record], wanted: bool) -> None:
        now = datetime.now(UTC)
        due: dict[Namespace, dict[str, datetime]] = {}
        for record in records if wanted else ():
            if record.expires_at:
                ttl = timedelta(minutes=record.payload["ttl"])
                if record.expires_at < now + ttl:
                    namespace = self._namespace(record.scope)
                    due.setdefault(namespace, {})[record.id] = now + ttl * _GRACE
        for namespace, deadlines in due.items():
            self._memory(namespace).prolong(deadlines)

    def _item(self, record: Record) -> dict[str, Any]:
        return {
            "namespace": self._namespace(record.scope),
            "key": record.id,
            "value": record.metadata,
            "created_at": record.at,
            "updated_at": record.payload["updated_at"] or record.at,
        }

    def _under(self, prefix: Namespace) -> list[Namespace]:
        return sorted(map(self._namespace, self._source.open().scopes(self._scope(prefix))))

    def _memory(self, namespace: Namespace) -> Memory:
        return self._source.open().scoped(self._scope(namespace)).in_collection(_COLLECTION)

    def _scope(self, namespace: Namespace) -> str:
        # No label holds a dot and each ends in one, so "john." begins no scope of "john_doe.".
        return self._root + "".join(f"{label}." for label in namespace)

    def _namespace(self, scope: str) -> Namespace:
        return tuple(scope.removeprefix(self._root).split(".")[:-1])


def _matches(namespace: Namespace, condition: MatchCondition) -> bool:
    size = len(condition.path)
    if size > len(namespace):
        return False
    start = 0 if condition.match_type == "prefix" else len(namespace) - size
    pairs = zip(condition.path, namespace[start : start + size], strict=True)
    return all(wanted in ("*", label) for wanted, label in pairs)
