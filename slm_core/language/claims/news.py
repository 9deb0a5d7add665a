"""Whether a text may update a fact, in words too loose to make a claim."""

from collections.abc import Iterator, Set
from itertools import pairwise

from slm_core.language.claims import lexicon
from slm_core.language.claims.clauses import Tokens, asserted_clauses, is_past
from slm_core.language.claims.phrases import text_of
from slm_core.language.terms import terms

_OTHERS = lexicon.KIN | lexicon.ONE_OF_SEVERAL | {"old", "former"}
_NEWS = lexicon.CHANGE_CUES | {"again", "back", "finally", "just", "new", "recently"}
_SUBJECT_WORDS = 4


def clauses_about(text: str, known: Set[str]) -> Iterator[Tokens]:
    """What it asserts of these terms, unless of someone new, as "my brother" or "Bea's boss"."""
    for clause, _ in asserted_clauses(text, (0, len(text))):
        others = [
            token.word
            for token, following in pairwise(clause[: _SUBJECT_WORDS + 1])
            if token.word in _OTHERS or (token.named and following.word == "'s")
        ]
        if known >= set(terms(" ".join(others))) and not known.isdisjoint(terms(text_of(clause))):
            yield clause


def is_news(clause: Tokens) -> bool:
    return any(token.word in _NEWS or is_past(token.word) for token in clause)
