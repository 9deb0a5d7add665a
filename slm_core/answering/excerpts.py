"""The parts of a hit to quote at each depth, from its whole passage down to its gist."""

import re
from enum import IntEnum

from slm_core.language.sentences import sentence_spans
from slm_core.language.terms import terms
from slm_core.records import Hit, Span

_CLAUSE_BREAK = re.compile(r"[,;] (?=(?:and|but|so) )|; | [-–—] |[；。]")
_GIST_CHARACTERS = 120


class Depth(IntEnum):
    GIST = 0
    SENTENCE = 1
    VERBATIM = 2


def excerpt(hit: Hit, depth: Depth, asked: frozenset[str]) -> list[Span]:
    """Spans of the hit's text, in order. `asked` are the query's terms."""
    if depth is Depth.VERBATIM or not (sentences := passage_sentences(hit)):
        return [hit.span]
    worth = {span: _worth(hit.text[slice(*span)], asked) for span in sentences}
    best = max(sentences, key=worth.__getitem__)
    if depth is Depth.SENTENCE:
        return [span for span in sentences if worth[span] >= 0.5 * worth[best]]
    return [_gist(hit.text, best, asked)]


def passage_sentences(hit: Hit) -> list[Span]:
    offset = hit.span[0]
    return [(offset + start, offset + end) for start, end in sentence_spans(hit.passage)]


def _worth(text: str, asked: frozenset[str]) -> float:
    """A statement that shares the query's terms is worth most, then one that says much."""
    said = set(terms(text))
    worth = len(said & asked) + 0.15 * min(len(said), 10)
    return worth / 2 if text.endswith("?") else worth


def _gist(text: str, sentence: Span, asked: frozenset[str]) -> Span:
    """The sentence's best clause, cut short if need be."""
    breaks = [at for found in _CLAUSE_BREAK.finditer(text, *sentence) for at in found.span()]
    edges = [sentence[0], *breaks, sentence[1]]
    clauses = zip(edges[::2], edges[1::2], strict=True)
    start, end = max(clauses, key=lambda clause: _worth(text[slice(*clause)], asked))
    if end - start <= _GIST_CHARACTERS:
        return start, end
    limit = start + _GIST_CHARACTERS
    space = text.rfind(" ", start + _GIST_CHARACTERS // 2, limit)
    return start, space if space > 0 else limit
