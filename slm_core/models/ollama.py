"""Mode B: a local model, through Ollama."""

import os
from collections.abc import Mapping
from typing import Any

from slm_core.errors import needs_extra
from slm_core.models.llm import guarded, messages


class OllamaLLM:
    """A model that Ollama serves at `host`: by default OLLAMA_HOST, or else this machine.

    `options` are Ollama's, such as `{"num_ctx": 8192}`. The temperature is 0 unless they say so.
    """

    def __init__(
        self,
        model: str,
        *,
        host: str | None = None,
        timeout: float = 120,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        with needs_extra("ollama"):
            from ollama import Client

        self.model = model
        self._options = {"temperature": 0, **(options or {})}
        self._key = os.environ.get("OLLAMA_API_KEY", "").strip()  # the client sends it, if set
        self._client = guarded(lambda: Client(host, timeout=timeout), model=model, key=self._key)

    def __repr__(self) -> str:
        return f"OllamaLLM({self.model!r})"

    def complete(self, instructions: str, prompt: str) -> str:
        def request() -> str:
            turns = messages(instructions, prompt)
            return self._client.chat(self.model, turns, options=self._options).message.content or ""

        return guarded(request, model=self.model, key=self._key)
