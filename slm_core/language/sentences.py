"""Sentence boundaries, by Unicode's rules."""

from apsw.unicode import sentence_iter_with_offsets


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without its trailing white space."""
    return [
        (start, start + length)
        for start, _, sentence in sentence_iter_with_offsets(text)
        if (length := len(sentence.rstrip()))
    ]
