"""Any sentence-transformers model, as the encoder or as a last reranking stage."""

from collections.abc import Sequence
from functools import cached_property
from threading import RLock
from typing import Any, Protocol

import numpy as np

from slm_core.errors import ModelError, needs_extra
from slm_core.geometry.vectors import sign_bits, unit
from slm_core.models.embedder import Encoding
from slm_core.records import Floats, Span

_BATCH = 256

# Many models put every vector in one narrow cone, where signs and cosines say little. The mean
# over unrelated sentences estimates the cone's axis. Stored vectors depend on these sentences.
_PROBES = (
    "The committee postponed its vote on the harbour budget.",
    "Whisk two eggs with a pinch of salt.",
    "Why does the compiler reject this loop?",
    "She scored twice in the second half.",
    "Glaciers carve valleys over thousands of years.",
    "Thanks, see you there!",
    "Interest rates fell by 0.25 percent in March.",
    "My grandfather played the accordion at weddings.",
    "The enzyme is inhibited at low temperatures.",
    "Please fasten your seat belt before take-off.",
    "I can't decide which one to buy.",
    "The novel opens in a besieged medieval city.",
)


class Reranker(Protocol):
    """An optional last stage of recall, such as a cross-encoder."""

    def logits(self, query: str, passages: Sequence[str]) -> Sequence[float]:
        """How well each passage answers the query; higher is better."""


class SentenceTransformerEncoder:
    """A model by its Hugging Face name or folder. `options` go to `SentenceTransformer`.

    Prefixes default to the prompts that the model ships with.
    """

    def __init__(
        self,
        model: str,
        *,
        query_prefix: str | None = None,
        document_prefix: str | None = None,
        **options: Any,
    ) -> None:
        self._source, self._options = model, options
        self._prefixes = {"query": query_prefix, "document": document_prefix}
        self._lock = RLock()  # its tokenizer is reconfigured on every call
        self.name = f"{model} ({document_prefix.strip()})" if document_prefix else model

    def token_spans(self, text: str) -> Sequence[Span]:
        return [span for span in self._offsets(text) if span[1]]

    def encode_query(self, text: str) -> Encoding:
        ((vector, tokens),) = self._centred([text], "query")
        shift = len(prefix := self._prefix("query"))
        offsets = self._offsets(prefix + text)[: len(tokens)]
        own = [place for place, (_, end) in enumerate(offsets) if end > shift] or [0]
        spans = [(max(offsets[at][0] - shift, 0), max(offsets[at][1] - shift, 0)) for at in own]
        return Encoding(vector, sign_bits(tokens[own]), spans)

    def encode_passages(self, texts: Sequence[str]) -> list[Encoding]:
        return [
            Encoding(vector, sign_bits(tokens))
            for start in range(0, len(texts), _BATCH)
            for vector, tokens in self._centred(texts[start : start + _BATCH], "document")
        ]

    def _offsets(self, text: str) -> list[Span]:
        with self._lock:
            tokens = self._model.tokenizer(text, return_offsets_mapping=True, verbose=False)
        return list(tokens["offset_mapping"])

    def _prefix(self, role: str) -> str:
        given = self._prefixes[role]
        return (self._model.prompts.get(role) or "") if given is None else given

    def _centred(self, texts: Sequence[str], role: str) -> list[tuple[Floats, Floats]]:
        vector_axis, token_axis = self._axes
        return [
            (unit(vector - vector_axis), tokens - token_axis)
            for vector, tokens in self._run(texts, role)
        ]

    def _run(self, texts: Sequence[str], role: str) -> list[tuple[Floats, Floats]]:
        with self._lock:
            outputs = self._model.encode(
                list(texts), prompt=self._prefix(role), output_value=None, show_progress_bar=False
            )
        return [
            (
                output["sentence_embedding"].float().cpu().numpy(),
                output["token_embeddings"][output["attention_mask"].bool()].float().cpu().numpy(),
            )
            for output in outputs
        ]

    @cached_property
    def _axes(self) -> tuple[Floats, Floats]:
        vectors, tokens = zip(*self._run(_PROBES, "document"), strict=True)
        return np.mean(vectors, axis=0), np.concatenate(tokens).mean(axis=0)

    @cached_property
    def _model(self) -> Any:
        return _load("SentenceTransformer", self._source, self._options)


class CrossEncoderReranker:
    """A cross-encoder by its Hugging Face name or folder. `options` go to `CrossEncoder`."""

    def __init__(self, model: str = "cross-encoder/ms-marco-MiniLM-L6-v2", **options: Any) -> None:
        self._source, self._options = model, options
        self._lock = RLock()

    def logits(self, query: str, passages: Sequence[str]) -> Sequence[float]:
        with self._lock:
            logits = self._model.predict(
                [(query, passage) for passage in passages],
                activation_fn=lambda raw: raw,
                show_progress_bar=False,
            )
        return [float(logit) for logit in logits]

    @cached_property
    def _model(self) -> Any:
        return _load("CrossEncoder", self._source, self._options)


def _load(kind: str, source: str, options: dict[str, Any]) -> Any:
    with needs_extra("sentence-transformers"):
        import sentence_transformers
    try:
        return getattr(sentence_transformers, kind)(source, **options)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the model {source}: {error}") from error
