"""A scripted chat model for real LangChain agents."""

import uuid
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class Scripted(BaseChatModel):
    """Each step is a reply, an error to raise or a function of the prompt. Then it says "Fine"."""

    steps: list[Any] = []  # noqa: RUF012
    prompts: list[Any] = []  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.prompts.append(messages)
        step = self.steps.pop(0) if self.steps else "Fine"
        if isinstance(step, Exception):
            raise step
        reply = step(messages) if callable(step) else step
        message = reply if isinstance(reply, AIMessage) else AIMessage(reply)
        return ChatResult(generations=[ChatGeneration(message=message)])


def calling(tool, **arguments):
    return AIMessage("", tool_calls=[{"name": tool, "args": arguments, "id": uuid.uuid4().hex}])


def saying(*texts):
    return {"messages": [{"role": "user", "content": text} for text in texts]}


def thread(name="t1", **more):
    return {"configurable": {"thread_id": name, **more}}
