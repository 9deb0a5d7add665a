"""Whether the words around a date speak of the past or of the future."""

import re

from slm_core.language.dates.days import Pick

_REACH = 160
_SENTENCE_END = re.compile(r"[.!?;]\s|\n")
_CLAUSE_END = re.compile(r"[.!?;,]\s|\n|\s(?:but|and|so|because|that|[-–—])\s")
# "I booked it for June" is past tense, and says nothing of when June is.
_TARGET = re.compile(r"\b(?:for|until|till|to) (?:the )?$")
_CUES = (  # the strongest first
    (Pick.FUTURE, r"will|won't|shall|\w{1,5}'ll"),
    (Pick.PAST, r"did|didn't|was|wasn't|were|weren't|had|since|back in"),
    (
        Pick.FUTURE,
        r"going to|gonna|plan(?:s|ning)?|due|upcoming|coming up|scheduled|deadline|can't wait"
        r"|looking forward|remind|let's|(?:want|need|hope|have|has)s? to|hoping|excited|see you",
    ),
    (
        Pick.PAST,
        r"\w{2,20}[^\We]ed|been|went|got|saw|met|took|made|came|bought|left|ran|won|lost|began"
        r"|gave|said|told|found|flew|drove|ate|wrote|sent|paid|spent|sold|broke|fell|spoke|died",
    ),
    (Pick.FUTURE, r"is|are|am|\w{1,5}'(?:m|re)|it's|have|has|starts|begins|ends|opens|expires"),
)


def tense_at(text: str, start: int, end: int) -> Pick:
    """The tense of the clause around `text[start:end]`, else of its sentence. Takes lower case."""
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    for boundary in (_CLAUSE_END, _SENTENCE_END):
        nearby = f"{boundary.split(before)[-1]} {boundary.split(after)[0]}"
        for rank, (pick, cue) in enumerate(_CUES):
            if re.search(rf"\b(?:{cue})\b", nearby):
                only_a_past_verb = pick is Pick.PAST and rank > 1
                return Pick.NEAREST if only_a_past_verb and _TARGET.search(before) else pick
    return Pick.NEAREST
