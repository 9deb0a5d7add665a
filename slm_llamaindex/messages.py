"""Reading LlamaIndex messages as speech, and adding recalled text to them."""

from collections.abc import Sequence

from llama_index.core.base.llms.types import ChatMessage, MessageRole, TextBlock, ToolCallBlock

from slm_core.chat import most_tokens

_REPLYING = (MessageRole.ASSISTANT, MessageRole.CHATBOT, MessageRole.MODEL)
_TOKENS_OF_OTHER_BLOCK = 256
_ANSWER = "\nAnswer: "


def text_of(message: ChatMessage) -> str:
    return message.content or ""


def is_user(message: ChatMessage) -> bool:
    return message.role == MessageRole.USER


def ends_turn(message: ChatMessage) -> bool:
    """Whether this is the assistant's last word, as opposed to a call for a tool.

    What comes with a call is never stored: a Context keeps the calls of a run that failed, and
    hands them to the memory of the next run, which may be another user's.
    """
    calls = any(isinstance(block, ToolCallBlock) for block in message.blocks)
    return message.role in _REPLYING and not (calls or message.additional_kwargs.get("tool_calls"))


def reply_of(message: ChatMessage) -> str:
    """What the assistant told the user, without a ReAct trace or a tool's direct output."""
    text = text_of(message)
    if not ends_turn(message) or "tool_call_id" in message.additional_kwargs:
        return ""
    if not (text.startswith("Thought: ") and _ANSWER in text):
        return text
    earlier, _, last_step = text.rpartition("\nThought: ")
    # A tool that returns directly has its output repeated as the thought and as the answer.
    output = last_step[: (len(last_step) - len(_ANSWER)) // 2]
    if last_step == output + _ANSWER + output and earlier.endswith(f"Observation: {output}"):
        return ""
    return last_step.partition(_ANSWER)[2]


def last_reply(messages: Sequence[ChatMessage]) -> str | None:
    return next(filter(str.strip, map(reply_of, reversed(messages))), None)


def cost(message: ChatMessage) -> int:
    """At most how many tokens a message's text takes, and a guess for the rest."""
    others = sum(not isinstance(block, TextBlock) for block in message.blocks)
    return most_tokens(text_of(message)) + _TOKENS_OF_OTHER_BLOCK * others


def with_block(messages: Sequence[ChatMessage], block: str) -> list[ChatMessage]:
    """A copy with the block ahead of the latest user message, so all before it stays cached."""
    place = max(place for place, message in enumerate(messages) if is_user(message))
    blocks = [TextBlock(text=block), *messages[place].blocks]
    informed = messages[place].model_copy(update={"blocks": blocks})
    return [*messages[:place], informed, *messages[place + 1 :]]
