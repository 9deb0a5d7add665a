"""Tells, by its words, whether a reply only says again what memories already hold."""

import re
from collections.abc import Mapping
from functools import cache

from slm_core.language.terms import terms

_LONGEST_ECHO = 2_000  # characters; a longer reply has more to say
_READ_OF_SOURCE = 5_000
_NAME_OR_NUMBER = re.compile(r"(?<=[\w,] )[A-Z]\w+|\d+")
_DATE = re.compile(r"\b(?:on|in) (?:\d{4}-\d\d-\d\d|(?:\d\d? )?[A-Z][a-z]+(?: \d\d?)?,? \d{4})\b")
# How people talk about remembering, and the courtesies around it.
_FRAMING = """
    according ago already anything ask assist based believe certainly chat conversation correct
    course currently delete detail done earlier else erase fact feel forget forgot forgotten free
    glad got great happy hear help information keep know let like longer memory mention mind need
    nice note ok okay please previous recall record remember remove right said save say share sound
    still store sure tell thank think today told understand understood user want well yes
"""


def restated(reply: str, sources: Mapping[str, str], asked: str) -> list[str]:
    """The ids of the sources that the reply restates, or none if it has news of its own."""
    if len(reply) > _LONGEST_ECHO:
        return []
    reply = _DATE.sub("", reply)  # "as you said on 8 May 2024" comes from the memory's date
    said, given = _content(reply), _content(asked)
    ids, known = [], set(given)
    for id, text in sources.items():
        held = _content(text)
        shared = said & held
        # Words that the question supplied are no sign of a memory, unless they are most of it.
        confirms = 2 * len(shared) > len(held) or text == asked
        if _enough(shared, said, held) and (shared - given or (confirms and not _asks(text))):
            ids.append(id)
            known |= held
    news = said - known
    specific = _content(" ".join(_NAME_OR_NUMBER.findall(reply)))
    return [] if news & specific or 2 * len(news) > len(said) else ids


def mentions(reply: str, source: str) -> bool:
    """Whether the reply gives away what the source says, whatever else it says."""
    said, held = _content(reply), _content(source)
    return _enough(said & held, said, held)


def _enough(shared: set[str], said: set[str], held: set[str]) -> bool:
    return bool(shared) and (len(shared) > 1 or min(len(said), len(held)) <= 2)


def _asks(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def _content(text: str) -> set[str]:
    return set(terms(text[:_READ_OF_SOURCE])) - _framing()


@cache
def _framing() -> frozenset[str]:
    return frozenset(terms(_FRAMING))
