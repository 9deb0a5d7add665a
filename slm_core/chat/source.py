"""Turns an adapter's `memory=` and `scope=`, and a run's user, into the Memory to use."""

import os
import re
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self, TypeAlias
from uuid import UUID

from slm_core import checks
from slm_core.errors import InputError
from slm_core.memory import Memory

Location: TypeAlias = str | os.PathLike[str] | Memory
UserId: TypeAlias = str | int | UUID

RESERVED_SCOPES = "langgraph-store:"
"""Begins the scopes that hold LangGraph namespaces. No adapter takes such a name for a user's."""

_ADDRESS = re.compile(r"://|^:memory:$|^\W*postgres[\w+]*:|password\s?=", re.IGNORECASE)
_PASSWORD_OPTION = re.compile(r"(?<![^?&\s])\w*(?:password|secret)\s?=[^&]*&?", re.IGNORECASE)
_PASSWORD_OF_LOGIN = re.compile(r"(://[^:/\[]*):(?!\d+(?:[/?,]|$)).*@", re.DOTALL)


class Source:
    """A store, opened when first used, and the scope that an adapter was given, if any."""

    def __init__(self, memory: Location, scope: UserId | None = None) -> None:
        self._scope = None if scope is None else _scope_name(scope, "scope")
        self._memory = memory if isinstance(memory, Memory) else None
        self._location = None if isinstance(memory, Memory) else _pinned(memory)
        self._opening = threading.Lock()

    @property
    def scope(self) -> str | None:
        """The scope that someone chose: the adapter's own, else its Memory's."""
        return next(iter(self._named_scopes()), None)

    @property
    def location(self) -> str | None:
        """Where the store is, without any password. None for a Memory that came opened."""
        if self._location is None or not _ADDRESS.search(self._location):
            return self._location
        address = _PASSWORD_OPTION.sub("", self._location).rstrip("?&")
        return _PASSWORD_OF_LOGIN.sub(r"\1@", address)

    def open(self, scope: UserId | None = None) -> Memory:
        """The Memory of `scope`, else of the adapter's scope, else of the default one."""
        name = self._scope if scope is None else _scope_name(scope, "scope")
        with self._opening:
            if self._memory is None:
                self._memory = Memory(self._location or "")
        return self._memory.scoped(name) if name else self._memory

    def chat_scope(self, user_ids: Iterable[object] = ()) -> str:
        """The one user whose chat this is. Nobody is pooled in a default scope."""
        names = {*self._named_scopes(), *(_scope_name(id, "user_id") for id in user_ids)}
        if not names:
            raise InputError(
                "Whose memory is this? Pass scope= to the adapter or, in a LangChain agent, "
                "a user_id in the run's context or config."
            )
        if len(names) > 1:
            raise InputError(
                "The adapter's scope, its Memory's scope and the run's user_id must agree, but "
                f"they name {sorted(names)}. To serve many users, open the Memory without a scope."
            )
        return names.pop()

    def _named_scopes(self) -> list[str]:
        names = [self._scope] if self._scope else []
        if self._memory is not None and self._memory.scope_is_named:
            names.append(self._memory.scope)
        return names

    def __repr__(self) -> str:
        return f"<Source scope={self.scope!r}>"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.location in (None, ":memory:"):
            raise InputError("Only an adapter that was given a path or a URL can be pickled.")
        return type(self), (self.location, self._scope)


def _scope_name(value: object, what: str) -> str:
    numbered = isinstance(value, int | UUID) and not isinstance(value, bool)
    name = checks.name(str(value) if numbered else value, what)
    if name.startswith(RESERVED_SCOPES):
        raise InputError(f"{what} cannot begin with {RESERVED_SCOPES!r}, which SLMStore uses.")
    return name


def _pinned(location: object) -> str:
    """The location, such that a later change of directory does not move it."""
    if not isinstance(location, str | os.PathLike) or not location:
        raise InputError("memory must be a file path, a postgresql:// URL or a Memory.")
    text: str = os.fspath(location)
    return text if _ADDRESS.search(text) else str(Path(text).expanduser().absolute())
