"""A scripted model for real LlamaIndex agents and engines."""

import uuid

from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM


def scripted(*steps):
    """A model, and the prompts it is given. Steps are replies, errors or functions of a prompt."""
    left, prompts = list(steps), []

    def respond(messages, **options):
        prompts.append(list(messages))
        step = left.pop(0) if left else "Fine"
        if isinstance(step, Exception):
            raise step
        reply = step(messages) if callable(step) else step
        return reply if isinstance(reply, ChatMessage) else assistant(reply)

    return MockFunctionCallingLLM(response_generator=respond, is_chat_model=True), prompts


def calling(tool, preamble="", /, **arguments):
    message = assistant(preamble)
    call = ToolCallBlock(tool_call_id=uuid.uuid4().hex, tool_name=tool, tool_kwargs=arguments)
    message.blocks.append(call)
    return message


def user(text):
    return ChatMessage(text, role="user")


def assistant(text):
    return ChatMessage(text, role="assistant")


def whole(prompt):
    return "\n".join(message.content or "" for message in prompt)
