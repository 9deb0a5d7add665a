"""Looking after a store."""

from slm_core.api.view import View, When
from slm_core.records import Record
from slm_core.retrieval import lookup
from slm_core.upkeep.maintenance import Maintenance, maintain
from slm_core.writing import forgetting


class Upkeep(View):
    def maintain(self, now: When | None = None) -> Maintenance:
        """Bring the scope's lifecycle states up to `now`, and remove what has expired."""
        return maintain(self._engine, self._scope, self._engine.instant(now, "now"))

    def forget_archived(self, *, dry_run: bool = True) -> list[Record]:
        """List the archived memories and, if this is not a dry run, remove them."""
        self._engine.accesses.flush(wait=True)
        archived = self._filter({"$state": "archived"})
        if dry_run:
            return lookup.page(*self._place, archived, slice(None), newest_first=False)
        return forgetting.forget_where(*self._place, archived)
