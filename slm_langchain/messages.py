"""Reading LangChain messages as speech, and adding recalled text to them."""

from collections.abc import Sequence
from itertools import takewhile

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, ChatMessage, HumanMessage

from slm_core.chat import ASSISTANT, USER

_SPEAKERS = {"user": USER, "human": USER, "assistant": ASSISTANT, "ai": ASSISTANT}


def text_of(message: BaseMessage) -> str:
    """The words of a message, without its images, files, reasoning or tool calls."""
    if isinstance(message.content, str):
        return message.content
    parts = (
        part.get("text") if part.get("type") in ("text", "input_text", "output_text") else None
        for part in (
            {"type": "text", "text": block} if isinstance(block, str) else block
            for block in message.content
        )
    )
    return "\n".join(part for part in parts if isinstance(part, str))


def speaker_of(message: BaseMessage) -> str | None:
    """The user or the assistant. None for prompts, tool output and a middleware's summaries."""
    if "lc_source" in message.additional_kwargs:
        return None
    if isinstance(message, HumanMessage):
        return USER
    if isinstance(message, AIMessage):
        return ASSISTANT
    return _SPEAKERS.get(message.role) if isinstance(message, ChatMessage) else None


def unanswered(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """What the user has said since the assistant last spoke."""
    latest = takewhile(lambda message: speaker_of(message) != ASSISTANT, reversed(messages))
    return [message for message in latest if speaker_of(message) == USER][::-1]


def last_reply(messages: Sequence[BaseMessage]) -> str | None:
    replies = (text_of(reply) for reply in reversed(messages) if speaker_of(reply) == ASSISTANT)
    return next(filter(str.strip, replies), None)


def with_block(messages: Sequence[AnyMessage], block: str) -> list[AnyMessage]:
    """A copy with the block ahead of the latest user message, so all before it stays cached."""
    for place, message in reversed(list(enumerate(messages))):
        if isinstance(message, HumanMessage) or speaker_of(message) == USER:
            content = (
                f"{block}\n\n{message.content}"
                if isinstance(message.content, str)
                else [{"type": "text", "text": block}, *message.content]
            )
            informed = message.model_copy(update={"content": content})
            return [*messages[:place], informed, *messages[place + 1 :]]
    return list(messages)
