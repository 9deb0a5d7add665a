"""A LangChain chat model by name, or a stand-in that shows its prompt."""

from typing import Any

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel, SimpleChatModel
from langchain_core.messages import BaseMessage
from options import show_prompt


class PromptShower(SimpleChatModel):
    @property
    def _llm_type(self) -> str:
        return "prompt-shower"

    def _call(self, messages: list[BaseMessage], *_: Any, **__: Any) -> str:
        system = [message for message in messages if message.type == "system"]
        return show_prompt("\n".join(message.text for message in [*system, messages[-1]]))


def chat_model(name: str | None) -> BaseChatModel:
    """A named model needs its provider's package: langchain-ollama or langchain-openai."""
    return init_chat_model(name) if name else PromptShower()
