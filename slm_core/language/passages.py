"""Cuts long text into passages that an encoder reads whole."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise

from slm_core.language.sentences import sentence_spans
from slm_core.records import Span

PASSAGE_TOKENS = 128
_SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """The text, equally long, without the lone surrogates that tokenizers refuse."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def split(text: str, token_spans: Callable[[str], Sequence[Span]]) -> list[Span]:
    """Spans that cover the text, cut between sentences if possible, else between words."""
    starts = [start for start, _ in token_spans(text)] if len(text) > PASSAGE_TOKENS else []
    if len(starts) <= PASSAGE_TOKENS:
        return [(0, len(text))]
    sentences = [bisect_left(starts, start) for start, _ in sentence_spans(text)]
    cuts = [0]
    while (left := len(starts) - cuts[-1]) > PASSAGE_TOKENS:
        # The last two passages share what is left, so that the last is no mere scrap.
        size = min(PASSAGE_TOKENS, left * 2 // 3)
        earliest, latest = cuts[-1] + size // 3, cuts[-1] + size
        cut = sentences[max(bisect_right(sentences, latest) - 1, 0)] if sentences else 0
        if not earliest < cut <= latest:
            word_starts = (
                at for at in range(latest, earliest, -1) if text[starts[at] - 1].isspace()
            )
            cut = next(word_starts, latest)
        cuts.append(cut)
    edges = sorted({0, *(starts[cut] for cut in cuts[1:]), len(text)})
    return list(pairwise(edges))
