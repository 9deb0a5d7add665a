"""Opens a store whatever its embedder, since most commands encode nothing."""

from contextlib import closing
from dataclasses import dataclass
from typing import NoReturn

from slm_core.errors import InputError, ModelError
from slm_core.memory import Memory
from slm_core.models.embedder import Encoder
from slm_core.models.llm import LLM
from slm_core.models.ollama import OllamaLLM
from slm_core.models.onnx import default_encoder
from slm_core.models.openai import OpenAILLM
from slm_core.storage import open_storage

DEFAULT_MODEL = "default"


@dataclass(frozen=True)
class _Unavailable:
    """Stands in for an embedder that the command was not given."""

    name: str

    def _refuse(self, text: object) -> NoReturn:
        raise ModelError(
            f"This needs the store's embedder, {self.name}. Pass --embedder if that is a "
            "sentence-transformers model, and else use Memory(embedder=...) from Python."
        )

    def token_spans(self, text: object) -> NoReturn:
        self._refuse(text)

    def encode_query(self, text: object) -> NoReturn:
        self._refuse(text)

    def encode_passages(self, texts: object) -> NoReturn:
        self._refuse(texts)


def named_model(name: str) -> str | Encoder:
    return default_encoder() if name == DEFAULT_MODEL else name


def named_llm(ollama: str | None, openai: str | None) -> LLM | None:
    if ollama and openai:
        raise InputError("Give --ollama or --openai, not both.")
    return OllamaLLM(ollama) if ollama else OpenAILLM(openai) if openai else None


def open_memory(
    store: str, embedder: str | None, timezone: str, llm: LLM | None, *, create: bool
) -> Memory:
    model = _stores_own(store, create) if embedder is None else named_model(embedder)
    return Memory(store, embedder=model, timezone=timezone, llm=llm, create=create)


def _stores_own(store: str, create: bool) -> Encoder:
    default = default_encoder()
    with closing(open_storage(store, default.name, create=create)) as storage:
        names = storage.embedders()
    return default if default.name in names else _Unavailable(names[0])
