"""Recalling and listing memories."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Sequence
from dataclasses import replace

from slm_core import checks
from slm_core.api.view import View, When
from slm_core.index.filters import Where
from slm_core.records import Hit, Record
from slm_core.retrieval import lookup
from slm_core.retrieval.pipeline import Request, recall
from slm_core.settings import MAX_K


class Reads(View):
    def recall(
        self,
        query: str,
        k: int = 20,
        *,
        where: Where | None = None,
        now: When | None = None,
        as_of: When | None = None,
        min_score: float = 0.0,
        scopes: Iterable[str] | None = None,
        collections: Iterable[str] | None = None,
        channels: Iterable[str] | None = None,
        vector: Sequence[float] | None = None,
        diversity: float = 0.0,
        fetch_k: int | None = None,
    ) -> builtins.list[Hit]:
        """The `k` memories that bear most on the query, best first.

        `scopes` and `collections` replace this view's own. `channels` limits how candidates are
        found. `vector` is the query under the model whose vectors were supplied to `add`.
        `diversity`, from 0 to 1, trades relevance for variety among the best `fetch_k`.
        """
        request = self._request(k, where, diversity, fetch_k)
        if collections is not None:
            request = replace(request, collections=checks.names(collections, "collection"))
        if channels is not None:
            chosen = tuple(checks.names(channels, "channel"))
            only = replace(request.settings, channels=chosen, neighbours=False, bridges=False)
            request = replace(request, settings=only)
        request = replace(
            request,
            text=checks.text(query, "query"),
            now=self._engine.instant(as_of if now is None else now, "now or as_of"),
            as_of=None if as_of is None else self._engine.instant(as_of, "as_of"),
            min_score=checks.fraction(min_score, "min_score"),
            vector=None if vector is None else checks.vector(vector),
        )
        searched = [self._scope] if scopes is None else checks.names(scopes, "scope")
        return recall(self._engine, searched, request)

    def nearest(
        self,
        vector: Sequence[float],
        k: int = 20,
        *,
        where: Where | None = None,
        diversity: float = 0.0,
        fetch_k: int | None = None,
    ) -> builtins.list[Hit]:
        """The memories whose supplied vectors are nearest. The score is the cosine, from 0 up."""
        request = self._request(k, where, diversity, fetch_k)
        return lookup.nearest(self._engine, self._scope, checks.vector(vector), request)

    def get(self, id: str) -> Record | None:
        return next(iter(self.get_many([id])), None)

    def get_many(self, ids: Iterable[str]) -> builtins.list[Record]:
        """Those of the memories that exist, in the order asked."""
        return lookup.get_many(*self._place, checks.names(ids, "id"))

    def count(self, *, where: Where | None = None) -> int:
        return lookup.count(*self._place, self._filter(where))

    def list(
        self,
        *,
        where: Where | None = None,
        limit: int | None = 100,
        offset: int = 0,
        newest_first: bool = False,
    ) -> builtins.list[Record]:
        """A page of memories in the order they were said. A `limit` of None lists all."""
        start = checks.count(offset, "offset")
        part = slice(start, None if limit is None else start + checks.count(limit, "limit"))
        return lookup.page(*self._place, self._filter(where), part, newest_first=newest_first)

    def scene(self, id: str) -> builtins.list[Record]:
        """The turns of this memory's session that share its subject, in order."""
        return lookup.scene(*self._place, checks.name(id, "id"))

    def _request(
        self, k: int, where: Where | None, diversity: float, fetch_k: int | None
    ) -> Request:
        k, diversity = checks.count(k, "k", MAX_K), checks.fraction(diversity, "diversity")
        fetch_k = 4 * k if fetch_k is None else checks.count(fetch_k, "fetch_k", MAX_K)
        return Request(
            text="",
            k=k,
            collections=[self._collection],
            settings=self._engine.settings,
            now=self._engine.instant(None, "now"),
            where=self._filter(where),
            diversity=diversity,
            fetch_k=fetch_k if diversity else k,
        )
