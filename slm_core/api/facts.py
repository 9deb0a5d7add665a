"""What is true now, what conflicts, and a user's rulings on both."""

from slm_core import checks
from slm_core.api.view import View
from slm_core.consistency import rulings
from slm_core.consistency.conflicts import Conflict, conflicts
from slm_core.consistency.profiles import Profile, profile
from slm_core.errors import InputError
from slm_core.records import CONVERSATION
from slm_core.writing.editing import existing


class Facts(View):
    def conflicts(self) -> list[Conflict]:
        """The scope's statements that cannot all be true: pairs, oldest first, then cycles."""
        with self._engine.storage.reading(self._scope) as reader:
            return conflicts(reader)

    def profile(self, entity: str = "user") -> Profile:
        """What holds, and what once held, of "me", "my sister", a speaker or any name."""
        entity, present = checks.name(entity, "entity"), self._engine.instant(None, "now")
        with self._engine.storage.reading(self._scope) as reader:
            return profile(reader, entity, present)

    def supersede(self, old: str, by: str) -> None:
        """Rule that the memory `by` replaces all of the memory `old`."""
        ids = self._ruled_on(old, by)
        if old == by:
            raise InputError("A memory cannot supersede itself.")
        with self._engine.storage.writing(self._scope) as writer:
            rulings.supersede(writer, *existing(writer, CONVERSATION, ids))

    def restore(self, id: str) -> None:
        """Rule that nothing stored so far supersedes this memory. A later statement still may."""
        ids = self._ruled_on(id)
        with self._engine.storage.writing(self._scope) as writer:
            rulings.restore(writer, *existing(writer, CONVERSATION, ids))

    def _ruled_on(self, *ids: str) -> list[str]:
        if self._collection != CONVERSATION:
            raise InputError(f"Only memories of the collection {CONVERSATION!r} are superseded.")
        return [checks.name(id, "id") for id in ids]
