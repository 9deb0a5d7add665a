"""The language model of modes B and C. Mode A, the default, has none."""

from collections.abc import Callable
from typing import Protocol, TypeVar, runtime_checkable

from slm_core.errors import ModelError

Reply = TypeVar("Reply")

_LONGEST_REASON = 500


@runtime_checkable
class LLM(Protocol):
    """Anything that follows instructions."""

    def complete(self, instructions: str, prompt: str) -> str:
        """The reply to `prompt`, given `instructions` as the system message."""
        ...


def guarded(request: Callable[[], Reply], *, model: str, key: str | None = None) -> Reply:
    """Make a request, turning any failure into a ModelError that cannot show the key."""
    try:
        return request()
    except ModelError:
        raise
    except Exception as error:  # a client raises its own errors, its transport's and its parser's
        reason = f"{type(error).__name__}: {error}"
    # Raised out here, so that it does not carry the original, whose request holds the key.
    reason = reason.replace(key, "[key]") if key else reason
    raise ModelError(f"The model {model} failed: {reason[:_LONGEST_REASON]}")


def reply_text(llm: LLM, instructions: str, prompt: str) -> str:
    """What the model wrote, without any reasoning. Every failure is a ModelError."""
    name = getattr(llm, "model", type(llm).__name__)
    reply = guarded(lambda: llm.complete(instructions, prompt), model=name)
    if not isinstance(reply, str) or not (text := reply.rpartition("</think>")[2].strip()):
        raise ModelError(f"The model {name} returned no text.")
    return text


def messages(instructions: str, prompt: str) -> list[dict[str, str]]:
    turns = (("system", instructions), ("user", prompt))
    return [{"role": role, "content": sendable(text)} for role, text in turns]


def sendable(text: str) -> str:
    """The text without lone surrogates, which JSON over HTTP cannot carry."""
    return text.encode(errors="replace").decode()
