"""Adding, changing and forgetting memories."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from slm_core import checks
from slm_core.api.view import View, When
from slm_core.errors import InputError
from slm_core.index.filters import Where
from slm_core.language.claims import Claim
from slm_core.records import Record
from slm_core.writing import editing, forgetting
from slm_core.writing.drafts import draft, drafts
from slm_core.writing.pipeline import store


class Writes(View):
    def add(
        self,
        text: str,
        *,
        id: str | None = None,
        speaker: str | None = None,
        session: str | None = None,
        at: When | None = None,
        metadata: Mapping[str, Any] | None = None,
        importance: float | None = None,
        expires_at: When | None = None,
        searchable: bool = True,
        echo_of: Sequence[str] = (),
        payload: Any = None,
        vector: Sequence[float] | None = None,
        claims: Sequence[Claim] | None = None,
    ) -> str:
        """Store the text verbatim and return its id. A memory with that id is replaced."""
        item = {name: value for name, value in locals().items() if name != "self"}
        row = draft(self._engine, self._scope, self._collection, item)
        store(self._engine, [row])
        return row.record.id

    def add_many(self, items: Iterable[Mapping[str, Any]]) -> list[str]:
        """Store all of the items or none. Each is a mapping of the arguments of `add`."""
        rows = drafts(self._engine, self._scope, self._collection, items)
        store(self._engine, rows)
        return [row.record.id for row in rows]

    def update(
        self,
        id: str,
        *,
        metadata: Mapping[str, Any] | None = None,
        importance: float | None = None,
        expires_at: When | None = None,
    ) -> Record:
        """Replace the given fields of a memory, and return it."""
        changes = {"metadata": metadata, "importance": importance, "expires_at": expires_at}
        return editing.update(*self._place, checks.name(id, "id"), changes)

    def prolong(self, expiries: Mapping[str, When]) -> None:
        """Move the expiry of each id later. Absent memories and permanent ones are left alone."""
        if not isinstance(expiries, Mapping):
            raise InputError(f"expiries must map ids to times, not be {type(expiries).__name__}.")
        checked = {
            checks.name(id, "id"): checks.instant(end, "expires_at", self._engine.zone)
            for id, end in expiries.items()
        }
        editing.prolong(*self._place, checked)

    def confirm(self, query: str, ids: str | Iterable[str]) -> None:
        """Say that these memories answered the query, so that similar queries find them sooner."""
        editing.confirm(*self._place, checks.text(query, "query"), checks.names(ids, "id"))

    def forget(self, id: str | Iterable[str], *, echoes: bool = False) -> int:
        """Remove one memory or several, with the replies that restate them if `echoes`.

        Returns how many were removed.
        """
        return forgetting.forget(*self._place, checks.names(id, "id"), echoes=echoes)

    def forget_where(self, where: Where) -> int:
        """Remove the memories that pass a filter. Returns how many."""
        if not where:
            raise InputError("The filter is empty. To forget the whole collection, call clear.")
        return len(forgetting.forget_where(*self._place, self._filter(where)))

    def clear(self) -> int:
        """Remove every memory of this collection. Returns how many."""
        return len(forgetting.forget_where(*self._place, None))

    def erase(self) -> None:
        """Remove the whole scope, with all of its collections."""
        forgetting.erase(self._engine, self._scope)
