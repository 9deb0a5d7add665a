"""What concerns a whole store, in the SQL that SQLite and Postgres share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from slm_core.storage.codec import decode, encode
from slm_core.storage.sql import SqlScope

NO_SCOPE = ""
"""Names a transaction on the store's own tables. No caller's scope is empty."""


class SqlStorage(ABC):
    @abstractmethod
    def reading(self, scope: str) -> AbstractContextManager[SqlScope]: ...

    @abstractmethod
    def writing(self, scope: str, *, wait: bool = True) -> AbstractContextManager[SqlScope]: ...

    def scopes(self, prefix: str = "") -> list[str]:
        start = encode(prefix)
        between = "SELECT scope FROM scopes WHERE scope >= ? AND scope < ? ORDER BY scope"
        return list(map(decode, self._column(between, start, start + b"\xff")))  # never in UTF-8

    def embedders(self) -> list[str]:
        return self._column("SELECT name FROM embedders ORDER BY name")

    @contextmanager
    def moving_to(self, embedder: str) -> Iterator[None]:
        """The store takes both embedders until no scope has the old one, so a move can resume."""
        with self.writing(NO_SCOPE) as store:
            store.run("INSERT INTO embedders VALUES (?) ON CONFLICT DO NOTHING", embedder)
        yield
        with self.writing(NO_SCOPE) as store:
            unused = "name <> ? AND name NOT IN (SELECT embedder FROM scopes)"
            store.run(f"DELETE FROM embedders WHERE {unused}", embedder)

    def _column(self, sql: str, *parameters: Any) -> list[Any]:
        with self.reading(NO_SCOPE) as store:
            return [value for (value,) in store.run(sql, *parameters)]
