"""One hit as one line of a prompt, which no stored text can break out of."""

import re
from collections.abc import Iterator
from itertools import pairwise

from slm_core.language.tags import is_filler
from slm_core.records import CONVERSATION, Hit, Span

_OMITTED = "..."
_LONGEST_SPEAKER = 64
_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
# Controls, lone surrogates, and characters that hide text or reorder it.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\U000e0000-\U000e007f]"
)
_TAG_OPENING = re.compile(r"<(?= ?/|[^\W\d]|[|｜!?])")
_OUR_BRACKET = re.compile(r"\[(?= ?(?:\d{4}-\d\d-\d\d|superseded|asked|/?INST\]))", re.IGNORECASE)
_NO_BRACKETS = str.maketrans("[]", "()")


def entry(hit: Hit, spans: list[Span]) -> str:
    """`[date] speaker: text`, with "..." for what is left out of the matched passage."""
    parts, position = [], hit.span[0]
    for start, end in spans:
        if hit.text[position:start].strip():
            parts.append(_OMITTED)
        parts += _marked(hit, start, end)
        position = end
    if hit.text[position : hit.span[1]].strip():
        parts.append(_OMITTED)
    if hit.question and is_bare_reply(hit):
        parts.insert(0, f"[asked: {_enclosed(hit.question)}]")
    return f"[{hit.local_at.date()}] {_speaker(hit)}: {' '.join(filter(None, parts))}"


def is_bare_reply(hit: Hit) -> bool:
    """Whether the text is too short to mean much without the question before it."""
    return is_filler(hit.text) or len(hit.text.split(maxsplit=4)) <= 4


def inert(text: str) -> str:
    """The text on one line, unable to open a tag, close one or pass for one of our own marks."""
    lines = (" ".join(_INVISIBLE.sub("", line).split()) for line in _LINE_BREAK.split(text))
    one_line = " \\n ".join(filter(None, lines))
    return _OUR_BRACKET.sub("(", _TAG_OPENING.sub("&lt;", one_line))


def _marked(hit: Hit, start: int, end: int) -> Iterator[str]:
    cuts = {edge for old in hit.superseded for edge in old.span if start < edge < end}
    for left, right in pairwise(sorted({start, end, *cuts})):
        text = hit.text[left:right]
        ended = [old.since for old in hit.superseded if old.span[0] <= left < old.span[1]]
        if ended:
            day = min(ended).astimezone(hit.local_at.tzinfo).date()
            yield f"[superseded on {day}: {_enclosed(text)}]"
        elif not cuts or text.strip(" .,;!"):  # a claim's span leaves out its full stop
            yield inert(text)


def _enclosed(text: str) -> str:
    return inert(text).translate(_NO_BRACKETS)


def _speaker(hit: Hit) -> str:
    name = _enclosed((hit.speaker or "")[:_LONGEST_SPEAKER]).replace(":", " ").strip()
    return name or ("note" if hit.collection == CONVERSATION else "document")
