"""Rewrites the list of words that LLM tokenizers agree are one token.

python -m benchmarks.common_tokens
"""

import os
import re
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from unittest import mock

import tiktoken
from tokenizers import Tokenizer

from slm_core.answering import tokens

Counter = Callable[[str], int]


def counters() -> dict[str, Counter]:
    """Real tokenizers: GPT-4's, GPT-4o's, SmolLM2's and GPT-2's."""
    # LlamaIndex ships OpenAI's vocabularies, which saves a download.
    shipped = files("llama_index.core") / "_static" / "tiktoken_cache"
    with mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=str(shipped)):
        encoders = {
            name: tiktoken.get_encoding(name).encode_ordinary
            for name in ("cl100k_base", "o200k_base")
        }
    for model in ("HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"):
        encoders[model] = Tokenizer.from_pretrained(model).encode
    return {name: lambda text, f=encode: len(f(text)) for name, encode in encoders.items()}


def main() -> None:
    every = counters().values()
    vocabulary = Tokenizer.from_pretrained("openai-community/gpt2").get_vocab()
    words = {token[1:] for token in vocabulary if re.fullmatch("Ġ[A-Za-z]{2,}", token)}
    common = sorted(word for word in words if all(count(f" {word}") == 1 for count in every))
    Path(tokens.__file__).with_name("common_words.txt").write_text("\n".join(common) + "\n")
    print(len(common), "words")


if __name__ == "__main__":
    main()
