"""Chooses the run of words to quote from a sentence, given each word's chance."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from slm_core.answering.features import Sentence
from slm_core.language.terms import terms, word_terms
from slm_core.records import Floats, Span

_LONGEST_RUN = 14
_USUAL_LENGTH = 2.0
_BROKEN_PHRASE = 0.7
_BREAK = re.compile(r"[;()\[\]!?]|[:.] | [-–—] |[–—]")
_NEGATION = re.compile(r"\b(?:not|no|never|neither|without|cannot)\b|n['’]t\b", re.IGNORECASE)
_CLAUSE_START = re.compile(r"[,;:(]| [-–—] |\b(?:but|and|so|because)\b")
_SIGN_BEFORE = re.compile(r"(?:[$€£¥#@~/]|(?<!\w)[-+.])?(?:\d{1,3},){0,4}\Z")
_SIGN_AFTER = re.compile(r"(?:,\d{3})*(?:%|\+\+|#| ?[€°][CF]?)?")
_ASKS_HOW_LONG = re.compile(r"\bhow (?:long|many)\b", re.IGNORECASE)
_QUOTES = re.compile('["“”]')


def best_run(sentence: Sentence, chances: Floats, question: str) -> tuple[float, Span]:
    """The highest expected F1 of any run, and where that run is in the sentence."""
    worth, first, last = max(_runs(sentence, chances, question))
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


def _runs(sentence: Sentence, chances: Floats, question: str) -> Iterator[tuple[float, int, int]]:
    """Each run's worth and its first and last word.

    Runs start and end in phrases, which are content words in a row, and not in one that only
    repeats the question. A run that cuts a phrase in two is worth less.
    """
    text, found, asked = sentence.text, sentence.words, set(terms(question))
    stems = [set(word_terms(word[0])) for word in found]
    if not _ASKS_HOW_LONG.search(question):  # "last month" would mislead, quoted on another day
        stems = [
            set() if dated else own for own, dated in zip(stems, sentence.in_date, strict=True)
        ]
    gaps = [text[left.end() : right.start()] for left, right in pairwise(found)]
    breaks = [not (gap == " " and stems[at] and stems[at + 1]) for at, gap in enumerate(gaps)]
    phrase = [0, *accumulate(breaks)]
    news = {phrase[at] for at, own in enumerate(stems) if own - asked}
    edges = {at for at in range(len(found)) if phrase[at] in news}
    before = [0.0, *accumulate(chances.tolist())]

    yield 0.0, 0, len(found) - 1
    for first in edges:
        for last in range(first, min(first + _LONGEST_RUN, len(found))):
            if last > first and _BREAK.search(gaps[last - 1]):
                break
            if last in edges and not len(_QUOTES.findall("".join(gaps[first:last]))) % 2:
                opens_late = first > 0 and not breaks[first - 1] and not stems[first - 1] <= asked
                cuts = opens_late + (last < len(gaps) and not breaks[last])
                f1 = 2 * (before[last + 1] - before[first]) / (last + 1 - first + _USUAL_LENGTH)
                yield f1 * _BROKEN_PHRASE**cuts, first, last
