"""A chat history that keeps every message, and makes what was said recallable."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from langchain_core.chat_history import BaseChatMessageHistory
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    message_to_dict,
    messages_from_dict,
)
from pydantic_core import to_jsonable_python

from slm_core import InputError, Memory, Record
from slm_core.chat import ASSISTANT, MAX_TEXT, Location, Source, UserId
from slm_langchain.messages import speaker_of, text_of


class SLMChatMessageHistory(BaseChatMessageHistory):
    """One session of one user's conversation."""

    def __init__(
        self, memory: Location, *, scope: UserId | None = None, session_id: UserId = "default"
    ) -> None:
        self._source = Source(memory, scope)
        self._source.chat_scope()
        if session_id in (None, ""):
            raise InputError("session_id is empty.")
        self.session_id = str(session_id)

    @property
    def messages(self) -> list[BaseMessage]:  # type: ignore[override]
        return [_message(record) for record in self._memory.list(where=self._session, limit=None)]

    def add_messages(self, messages: Sequence[BaseMessage]) -> None:
        common: dict[str, Any] = {"session": self.session_id}
        # Messages are listed by time, and another machine's clock may be ahead of this one.
        for latest in self._memory.list(where=self._session, limit=1, newest_first=True):
            if latest.at > datetime.now(UTC):
                common["at"] = latest.local_at
        self._memory.add_many(_item(message) | common for message in messages)

    def clear(self) -> None:
        """Forget this session. The user's other sessions stay."""
        self._memory.forget_where(self._session)

    @property
    def _memory(self) -> Memory:
        return self._source.open()

    @property
    def _session(self) -> dict[str, str]:
        return {"$session": self.session_id}


def _item(message: BaseMessage) -> dict[str, Any]:
    speaker, payload = speaker_of(message), message_to_dict(message)
    text = text_of(message)[:MAX_TEXT]
    if payload["data"]["content"] == text:
        del payload["data"]["content"]
    return {
        "text": text,
        "speaker": speaker or message.type,
        "searchable": bool(speaker and text.strip()),
        "payload": _as_json(payload),
    }


def _as_json(value: Any) -> Any:
    """A tool's artifact may be any object, and must not cost the history its message."""
    plain = to_jsonable_python(value, bytes_mode="base64", fallback=str)
    return json.loads(json.dumps(plain), parse_constant=str)


def _message(record: Record) -> BaseMessage:
    match record.payload:
        case {"type": str(kind), "data": dict(data)}:
            return messages_from_dict([{"type": kind, "data": {"content": record.text} | data}])[0]
    return (AIMessage if record.speaker == ASSISTANT else HumanMessage)(record.text)
