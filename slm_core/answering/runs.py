"""Chooses the run of words to quote from a sentence, given each word's chance."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from slm_core.answering.features import Sentence
from slm_core.language.terms import terms, word_terms
from slm_core.records import Floats, Span

_LONGEST_RUN = 14
_USUAL_LENGTH = 3.0
_BROKEN_PHRASE = 0.7
_BREAK = re.compile(r"[;()\[\]!?]|[:.] | [-–—] |[–—]")
_NEGATION = re.compile(r"\b(?:not|no|never|neither|without|cannot)\b|n['’]t\b", re.IGNORECASE)
_CLAUSE_START = re.compile(r"[,;:(]| [-–—] |\b(?:but|and|so|because)\b")
_SIGN_BEFORE = re.compile(r"(?:[$€£¥#@~/]|(?<!\w)[-+.])\Z")
_SIGN_AFTER = re.compile(r"(?:,\d{3})*(?:%|\+\+|#| ?[€°][CF]?)?")
_QUOTES = re.compile('["“”]')


def best_run(sentence: Sentence, chances: Floats, question: str) -> tuple[float, Span]:
    """The highest expected F1 of any run, and where that run is in the sentence."""
    worth, first, last = max(_runs(sentence, chances, set(terms(question))))
    text, start, end = sentence.text, sentence.words[first].start(), sentence.words[last].end()
    if sign := _SIGN_BEFORE.search(text, 0, start):
        start = sign.start()
    if sign := _SIGN_AFTER.match(text, end):
        end = sign.end()
    # "Meat" is the wrong way to quote "I don't eat meat".
    clause = max((found.end() for found in _CLAUSE_START.finditer(text, 0, start)), default=0)
    if _NEGATION.search(text, clause, start) and not _NEGATION.search(question):
        start = next(word.start() for word in sentence.words if word.start() >= clause)
    return worth, (start, end)


def _runs(sentence: Sentence, chances: Floats, asked: set[str]) -> Iterator[tuple[float, int, int]]:
    """Runs start and end on content words. One that cuts a phrase in two is worth less."""
    text, found = sentence.text, sentence.words
    stems = [set(word_terms(word[0])) for word in found]
    gaps = [text[left.end() : right.start()] for left, right in pairwise(found)]
    is_new = [bool(own - asked) for own in stems]
    joined = [gap == " " and is_new[at] and is_new[at + 1] for at, gap in enumerate(gaps)]
    within_number = [
        gap == "," and found[at][0][-1].isdigit() and found[at + 1][0][0].isdigit()
        for at, gap in enumerate(gaps)
    ]
    edges = [at for at, own in enumerate(stems) if own] or sorted({0, len(found) - 1})
    before = np.concatenate([[0], np.cumsum(chances)]).tolist()
    for first in edges:
        if first != edges[0] and within_number[first - 1]:
            continue
        for last in range(first, min(first + _LONGEST_RUN, len(found))):
            if last > first and _BREAK.search(gaps[last - 1]):
                break
            if last in edges and not len(_QUOTES.findall("".join(gaps[first:last]))) % 2:
                cuts = (first > 0 and joined[first - 1]) + (last < len(gaps) and joined[last])
                f1 = 2 * (before[last + 1] - before[first]) / (last + 1 - first + _USUAL_LENGTH)
                yield f1 * _BROKEN_PHRASE**cuts, first, last
