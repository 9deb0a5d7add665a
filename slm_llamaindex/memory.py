"""Short- and long-term memory for LlamaIndex agents and chat engines."""

import threading
from collections.abc import Iterable
from typing import Any, NoReturn, Self

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory
from pydantic import ConfigDict, PrivateAttr

from slm_core import RELEVANT, InputError
from slm_core.chat import Location, Source, UserId
from slm_llamaindex.chat import Chat, copies
from slm_llamaindex.messages import text_of


class SLMMemory(BaseMemory):
    """One user's chat. Each turn is stored as it is put, and `get` adds what is recalled."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid", frozen=True)

    # A workflow Context keeps any memory that it can serialise, and then prefers it to the one
    # that the next run is given, which may be another user's. So this field is not JSON.
    memory: Source
    session_id: str | None = None
    token_limit: int = 30_000
    """For all that `get` returns."""
    max_tokens: int = 1_000
    """For what is recalled."""
    min_score: float = RELEVANT
    _chat: Chat = PrivateAttr()
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def __init__(
        self, memory: Location | Source, *, scope: UserId | None = None, **fields: Any
    ) -> None:
        source = memory if isinstance(memory, Source) else Source(memory, scope)
        source.chat_scope([] if scope is None else [scope])
        super().__init__(**fields | {"memory": source})
        self.reset()

    @classmethod
    def from_defaults(  # type: ignore[override]
        cls, memory: Location, *, chat_history: list[ChatMessage] | None = None, **options: Any
    ) -> Self:
        """Takes `scope` and the fields above. A `chat_history` is not stored."""
        made = cls(memory, **options)
        made.set(chat_history or [])
        return made

    @classmethod
    def class_name(cls) -> str:
        return "SLMMemory"

    def get(self, input: str | ChatMessage | None = None, **ignored: Any) -> list[ChatMessage]:
        """The latest turns, with what is recalled for `input` or else the last user message."""
        with self._lock:
            return self._chat.prompt(
                text_of(input) if isinstance(input, ChatMessage) else input,
                token_limit=self.token_limit,
                max_tokens=min(self.max_tokens, self.token_limit // 2),
                min_score=self.min_score,
            )

    def get_all(self) -> list[ChatMessage]:
        """This chat's messages, as they were put."""
        with self._lock:
            return copies(self._chat.messages)

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        with self._lock:
            self._chat.put(messages)

    def set(self, messages: list[ChatMessage]) -> None:
        """Replace the history. It is not stored, so a turn that was forgotten stays forgotten."""
        with self._lock:
            self._chat = Chat(self.memory, self.session_id, messages)

    def reset(self) -> None:
        """Start a new chat. Long-term memory stays."""
        self.set([])

    def confirm(self, query: str, ids: str | Iterable[str]) -> None:
        """Say that these memories answered the query."""
        self.memory.open().confirm(query, ids)

    def __deepcopy__(self, memo: object = None) -> Self:
        """A workflow copies its state to edit it, and must go on with the same chat."""
        return self

    def __getstate__(self) -> NoReturn:
        raise InputError("An SLMMemory is not pickled with a Context. Pass memory= to every run.")
