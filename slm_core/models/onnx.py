"""The default encoder: all-MiniLM-L6-v2 with 8-bit weights, on ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from slm_core import forks
from slm_core.errors import ModelError
from slm_core.geometry.vectors import sign_bits, unit
from slm_core.models.embedder import Encoding
from slm_core.records import Span

FOLDER_VARIABLE = "SLM_MEMORY_MODEL_DIR"
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # stored vectors depend on these weights
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_MAX_TOKENS = 256
_MAX_THREADS = 8
_LAST_LATIN = "\u024f"


class OnnxEncoder:
    """The default model, from `folder`, else from the Hugging Face cache. Loads on first use."""

    name = "all-MiniLM-L6-v2-int8"

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self._folder = folder

    def token_spans(self, text: str) -> Sequence[Span]:
        with forks.postponed():
            spans: list[Span] = self._tokenizer.encode(text, add_special_tokens=False).offsets
        return spans

    def encode_query(self, text: str) -> Encoding:
        # To this model all Thai looks alike, and so, nearly, does any other script but Latin.
        letters = [character for character in text if character.isalpha()]
        latin = sum(letter <= _LAST_LATIN for letter in letters) / len(letters) if letters else 1
        return replace(self._encode(text, with_spans=True), vector_trust=latin, token_trust=latin)

    def encode_passages(self, texts: Sequence[str]) -> list[Encoding]:
        # One text a run: activations are scaled per batch, so a batch would make a vector depend
        # on its batch-mates. With a thread for each core it is also the faster way.
        first = [self._encode(text) for text in texts[:1]]  # loads the model, once
        if len(texts) < 2:
            return first
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as threads:
            return [*first, *threads.map(self._encode, texts[1:])]

    @forks.postponed()
    def _encode(self, text: str, *, with_spans: bool = False) -> Encoding:
        tokens = self._tokenizer.encode(text)
        *body, closing = tokens.ids
        ids = np.array([[*body[: _MAX_TOKENS - 1], closing]], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        vectors = self._session.run(None, feed)[0][0]
        inner = slice(1, len(vectors) - 1) if len(vectors) > 2 else slice(1)
        spans = tokens.offsets[inner] if with_spans else ()
        return Encoding(unit(vectors.sum(axis=0)), sign_bits(vectors[inner]), spans)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = _load(Tokenizer.from_file, self._files[0])
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        # Its official builds report usage to Microsoft unless this is set before they load.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # no thread pool, so it also survives a fork
        return _load(
            onnxruntime.InferenceSession, self._files[1], options, ["CPUExecutionProvider"]
        )

    @cached_property
    def _files(self) -> list[Path]:
        if folder := self._folder or os.environ.get(FOLDER_VARIABLE):
            return [Path(folder, file) for file in _FILES]
        return [_cached_or_downloaded(file) for file in _FILES]


@cache
def default_encoder() -> OnnxEncoder:
    """The one copy of the default model that every `Memory` in this process shares."""
    return OnnxEncoder()


def _load(loader: Any, path: Path, *arguments: Any) -> Any:
    try:
        return loader(str(path), *arguments)
    except Exception as error:  # neither library's errors have a narrower base
        raise ModelError(f"Cannot load the model file {path}: {error}") from error


def _cached_or_downloaded(file: str) -> Path:
    from huggingface_hub import constants

    # The cache's layout is documented, and the client that would look there takes 0.3 s to import.
    folder = "models--" + _REPOSITORY.replace("/", "--")
    cached = Path(constants.HF_HUB_CACHE, folder, "snapshots", _REVISION, file)
    if cached.exists():
        return cached

    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(_REPOSITORY, file, revision=_REVISION))
    except Exception as error:  # the HTTP library underneath varies with the client's version
        raise ModelError(
            f"Cannot download {_REPOSITORY} from huggingface.co (23 MB, needed once). Connect, or "
            f"set {FOLDER_VARIABLE} to a folder that holds {' and '.join(_FILES)}. Cause: {error}"
        ) from error
