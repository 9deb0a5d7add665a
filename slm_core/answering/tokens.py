"""An upper bound on a text's length in LLM tokens, without knowing the LLM.

A byte-level tokenizer never spends more than a token on a byte. Words that the tokenizers of
GPT-2, GPT-4, GPT-4o and SmolLM2 all hold as one token count as one, and the rest counts as bytes.
"""

import re
from functools import cache
from pathlib import Path

_ENDS_HERE = r"(?![A-Za-z\x80-\U0010ffff])"
_WORD_AFTER_SPACE = re.compile(rf"(?<= )[A-Za-z]+{_ENDS_HERE}")
_CLITIC = re.compile(rf"(?<=[A-Za-z]')(?:s|t|m|d|re|ve|ll){_ENDS_HERE}")


def most_tokens(text: str) -> int:
    common = _common_words()
    words = [word for word in _WORD_AFTER_SPACE.findall(text) if len(word) == 1 or word in common]
    # Each of these is one token together with the space or apostrophe before it.
    return len(text.encode(errors="surrogatepass")) - sum(map(len, words + _CLITIC.findall(text)))


@cache
def _common_words() -> frozenset[str]:
    """Written by benchmarks/common_tokens.py."""
    return frozenset(Path(__file__).with_name("common_words.txt").read_text("ascii").split())
