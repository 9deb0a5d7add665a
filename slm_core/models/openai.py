"""Mode C: a language model and embeddings from any OpenAI-compatible endpoint."""

import os
from collections.abc import Mapping
from typing import Any

from slm_core.errors import InputError, ModelError, needs_extra
from slm_core.models.llm import guarded, messages, sendable

_BATCH = 128


class _Endpoint:
    def __init__(
        self, model: str, base_url: str | None, api_key: str | None, timeout: float, retries: int
    ) -> None:
        with needs_extra("openai"):
            from openai import OpenAI

        # The environment's key belongs to the environment's endpoint, and goes to no other.
        if api_key is None and base_url is None:
            api_key = os.environ.get("OPENAI_API_KEY")
            if not api_key:
                raise ModelError(f"The model {model} needs api_key=, base_url= or OPENAI_API_KEY.")
        key = (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError("The API key holds a line break or a character that is not ASCII.")
        self.model, self._key = model, key
        self._client: Any = guarded(
            lambda: OpenAI(
                api_key=key or "none", base_url=base_url, timeout=timeout, max_retries=retries
            ),
            model=model,
            key=key,
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.model!r})"


class OpenAILLM(_Endpoint):
    """A chat model. `options` join each request, such as `{"temperature": 0}`.

    OPENAI_API_KEY is used only when neither `api_key` nor `base_url` is given.
    """

    def __init__(
        self,
        model: str = "gpt-4.1-mini",
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = 60,
        retries: int = 2,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(model, base_url, api_key, timeout, retries)
        self._options = dict(options or {})

    def complete(self, instructions: str, prompt: str) -> str:
        def request() -> str:
            reply = self._client.chat.completions.create(
                model=self.model, messages=messages(instructions, prompt), **self._options
            )
            return reply.choices[0].message.content or ""

        return guarded(request, model=self.model, key=self._key)


class OpenAIEmbedder(_Endpoint):
    """An embedding model, reached as `OpenAILLM` is. Some models need the two prefixes."""

    def __init__(
        self,
        model: str = "text-embedding-3-large",
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = 60,
        retries: int = 2,
        dimensions: int | None = None,
        query_prefix: str = "",
        document_prefix: str = "",
    ) -> None:
        super().__init__(model, base_url, api_key, timeout, retries)
        # A store refuses vectors under another name, and those of another size are other vectors.
        self.name = f"{model}:{dimensions}" if dimensions else model
        self._options = {"dimensions": dimensions} if dimensions else {}
        self._query_prefix, self._document_prefix = query_prefix, document_prefix

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        inputs = [self._document_prefix + text for text in texts]
        batches = (inputs[start : start + _BATCH] for start in range(0, len(inputs), _BATCH))
        return [vector for batch in batches for vector in self._embed(batch)]

    def embed_query(self, text: str) -> list[float]:
        return self._embed([self._query_prefix + text])[0]

    def _embed(self, texts: list[str]) -> list[list[float]]:
        def request() -> list[list[float]]:
            inputs = [sendable(text) or " " for text in texts]  # OpenAI refuses an empty string
            reply = self._client.embeddings.create(model=self.model, input=inputs, **self._options)
            if len(reply.data) != len(texts):
                raise ModelError(f"The model {self.model} did not return a vector for each text.")
            return [item.embedding for item in sorted(reply.data, key=lambda item: item.index or 0)]

        return guarded(request, model=self.model, key=self._key)
