"""What a message asserts on the word of its speaker, and since when."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache

from slm_core.language.claims.grammar import Statement, statements
from slm_core.language.dates import find_periods
from slm_core.records import ASSISTANT

_ADDRESSED = re.compile(r"\b[Yy]our?\b(?! (?:can|could|might|may|should|will|need|want)\b)")
_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\S))+.?")
_DATING_LEAD = 30


@lru_cache(maxsize=1)  # a text is read for its claims, and right after for its remarks
def assertions(text: str, speaker: str | None) -> tuple[Statement, ...]:
    return tuple(_echoes(text) if speaker == ASSISTANT else statements(text, (0, len(text))))


def happened_by(text: str, statement: Statement, at: datetime) -> datetime | None:
    """The last moment at which an event can have happened, if its sentence dates it."""
    start, end = statement.span
    lead = text[max(0, start - _DATING_LEAD) : start].rpartition(".")[2]
    ends = [period.end for period in find_periods(lead + text[start:end], at)]
    return min(*ends, at) if ends else None


def _echoes(text: str) -> Iterator[Statement]:
    """What the assistant tells the user about the user. Its advice and lore are nobody's claims."""
    for sentence in _SENTENCE.finditer(text):
        if _ADDRESSED.search(sentence[0]):
            for s in statements(text, sentence.span(), mirrored=True):
                if s.subject.entity.partition(" ")[0] in ("I", "my") and s.verb != "can":
                    yield s
