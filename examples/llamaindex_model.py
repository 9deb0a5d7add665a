"""A LlamaIndex model by name, or a stand-in that shows its prompt.

Any LlamaIndex LLM will do in its place. This one needs only slm-memory's ollama or openai extra.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llama_index.core.llms import CompletionResponse, CompletionResponseGen, CustomLLM, LLMMetadata
from options import show_prompt

from slm_core import OllamaLLM, OpenAILLM

PROVIDERS = {"ollama": OllamaLLM, "openai": OpenAILLM}


class Model(CustomLLM):
    reply: Callable[[str], str]

    @property
    def metadata(self) -> LLMMetadata:
        return LLMMetadata(context_window=8_192)

    def complete(self, prompt: str, formatted: bool = False, **_: Any) -> CompletionResponse:
        return CompletionResponse(text=self.reply(prompt))

    def stream_complete(
        self, prompt: str, formatted: bool = False, **_: Any
    ) -> CompletionResponseGen:
        text = self.reply(prompt)
        yield CompletionResponse(text=text, delta=text)


def language_model(name: str | None) -> Model:
    if not name:
        return Model(reply=show_prompt)
    provider, _, model = name.partition(":")
    if provider not in PROVIDERS or not model:
        raise SystemExit("--model is ollama:NAME or openai:NAME.")
    return Model(reply=partial(PROVIDERS[provider](model).complete, "Answer briefly."))
