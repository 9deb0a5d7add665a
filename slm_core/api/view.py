"""What every method of `Memory` works on: one collection of one scope in a store."""

from __future__ import annotations

import copy
from datetime import date
from typing import Self, TypeAlias

from slm_core import checks
from slm_core.engine import Engine
from slm_core.index import filters
from slm_core.index.filters import Where
from slm_core.settings import MAX_COLLECTION

When: TypeAlias = date | str
"""A datetime, a date or ISO 8601 text."""


class View:
    _engine: Engine
    _scope: str
    _scope_is_named: bool
    _collection: str
    _owner: View | None

    @property
    def scope(self) -> str:
        return self._scope

    @property
    def scope_is_named(self) -> bool:
        """False if no one chose the scope. Adapters that record chat refuse such a Memory."""
        return self._scope_is_named

    @property
    def collection(self) -> str:
        return self._collection

    def scoped(self, name: str) -> Self:
        """A view of another scope, which shares this one's storage and models."""
        view = self._view()
        view._scope, view._scope_is_named = checks.name(name, "scope"), True
        return view

    def in_collection(self, name: str) -> Self:
        """A view of another collection in this scope."""
        view = self._view()
        view._collection = checks.name(name, "collection", MAX_COLLECTION)
        return view

    def scopes(self, prefix: str = "") -> list[str]:
        """The scopes that hold a memory and whose names start with the prefix, in order."""
        return self._engine.storage.scopes(checks.text(prefix, "prefix"))

    def __repr__(self) -> str:
        return f"<Memory scope={self._scope!r} collection={self._collection!r}>"

    def __deepcopy__(self, memo: object) -> Self:
        """Frameworks copy their components; a copy must still reach the same store."""
        return self._view()

    @property
    def _place(self) -> tuple[Engine, str, str]:
        return self._engine, self._scope, self._collection

    def _view(self) -> Self:
        view = copy.copy(self)
        view._owner = self._owner or self  # keeps the store open for as long as the view lives
        return view

    def _filter(self, where: Where | None) -> filters.Filter | None:
        return filters.parse(where, self._engine.zone)
