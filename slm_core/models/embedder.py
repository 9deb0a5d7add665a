"""The two ways to plug in a model, and how a plain embedder becomes a full encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from slm_core.errors import ModelError, SLMError
from slm_core.geometry.vectors import unit
from slm_core.records import Floats, Span


@runtime_checkable
class Embedder(Protocol):
    """Anything that turns text into one vector, such as a LangChain `Embeddings`.

    A store knows it by its `name`, `model` or `model_name` attribute, else by its class.
    """

    def embed_documents(self, texts: list[str]) -> Sequence[Sequence[float]]: ...

    def embed_query(self, text: str) -> Sequence[float]: ...


@dataclass(frozen=True, slots=True)
class Encoding:
    vector: Floats
    """The whole text's, of length 1."""
    signs: NDArray[np.uint64]
    """The sign bits of each token's vector, one row a token."""
    spans: Sequence[Span] = ()
    """Where each token stands in the text. Only a query needs them."""
    vector_trust: float = 1.0
    token_trust: float = 1.0
    """The share of a query that each one's model can read. For the rest, keywords stand in."""


@runtime_checkable
class Encoder(Protocol):
    """A model that also gives a vector for each token."""

    @property
    def name(self) -> str: ...

    def token_spans(self, text: str) -> Sequence[Span]: ...

    def encode_query(self, text: str) -> Encoding: ...

    def encode_passages(self, texts: Sequence[str]) -> list[Encoding]: ...


@dataclass(frozen=True, repr=False)
class PooledEncoder:
    """Whole-text vectors from an embedder, and token vectors from a local encoder."""

    embedder: Embedder
    local: Encoder

    @property
    def name(self) -> str:
        labels = (getattr(self.embedder, key, None) for key in ("name", "model", "model_name"))
        named = (label for label in labels if isinstance(label, str))
        return next(named, type(self.embedder).__name__)

    def token_spans(self, text: str) -> Sequence[Span]:
        return self.local.token_spans(text)

    def encode_query(self, text: str) -> Encoding:
        (vector,) = self._embed([text], as_query=True)
        return replace(self.local.encode_query(text), vector=vector, vector_trust=1.0)

    def encode_passages(self, texts: Sequence[str]) -> list[Encoding]:
        pairs = zip(self._embed(texts), self.local.encode_passages(texts), strict=True)
        return [replace(encoding, vector=vector) for vector, encoding in pairs]

    def _embed(self, texts: Sequence[str], *, as_query: bool = False) -> Floats:
        try:
            vectors = np.array(
                [self.embedder.embed_query(texts[0])]
                if as_query
                else self.embedder.embed_documents(list(texts)),
                dtype=np.float32,
            )
        except SLMError:
            raise
        except Exception as error:  # someone else's code: it may raise anything
            raise ModelError(f"The embedder {self.name} failed: {error}") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise ModelError(f"The embedder {self.name} did not return one vector for each text.")
        if not np.isfinite(vectors).all():
            raise ModelError(f"The embedder {self.name} returned numbers that are not finite.")
        return unit(vectors)
