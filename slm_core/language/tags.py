"""What a text is like: its emotion, whether it holds an opinion or a plan, whether it is filler."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from slm_core.language.terms import fold

NEUTRAL_IMPORTANCE = 0.5
# Only a caller can make a memory so important that it is never archived.
_MOST_IMPORTANCE = 0.75
_AROUSAL_FLOOR = 0.2
_AROUSAL_WEIGHT = 0.3
_OPINION_WEIGHT = 0.05
_VADER_CHARACTERS = 600  # its time grows with the square of the length

_OPINION = re.compile(
    r"\b(?:(?:i|we) (?:(?:really|truly|honestly|strongly|just|do|don't|still) ){0,2}"
    r"(?:think|believe|reckon|feel (?:that|like)|prefer|love|hate|like|dislike|doubt|can't stand)"
    r"|in my (?:opinion|view)|imh?o|my favou?rite|i'd rather|i(?:'m| am) convinced)\b"
)
_PLAN = re.compile(
    r"\b(?:(?:i|we)(?:'ll| will| plan| intend| aim| have to| need to)"
    r"|(?:'m|'re|am|are|is|'s) (?:going to|gonna|planning|due|scheduled|booked|set for)"
    r"|plans? (?:to|is)|deadlines?|due (?:on|by|date|in|next|this)|upcoming|coming up"
    r"|remind me|don't forget|looking forward to|scheduled for|appointment (?:is|on|at)|expires"
    r"|tomorrow|(?<!the )next (?:week|weekend|month|year|summer|winter|spring|[a-z]{3,6}day))\b"
)
_SENTENCE_END = re.compile(r"[.!?\n]")
_ASKS_ABOUT_PLANS = re.compile(
    r"\b(?:coming up|upcoming|deadlines?|due(?! to)|to-?dos?|agenda|appointments|scheduled"
    r"|(?:my|our|the) (?:schedule|calendar)|(?:any|my|our|what|'s) plans|plans for|planned"
    r"|planning|plans? to|going to do|(?:i|we) (?:need|have) to do|looking forward"
    r"|tomorrow|next (?:week|weekend|month|year|[a-z]{3,6}day))\b"
)

_PLEASANTRY = re.compile(
    r"\b(?:good (?:morning|afternoon|evening|night)|no (?:problem|worries)"
    r"|o+k+(?:ay)?|k|thanks?|thx|ty|cheers|hi+|hello+|he+y+|bye+|goodbye|yes+|yeah|yep|yup"
    r"|no|nope|sure|alright|right|cool|great|nice|good|fine|perfect|awesome|amazing|wow|lol"
    r"|(?:ha){2,9}|hm+|oh+|ah+|um+|uh|please|sorry|welcome|noted|understood|agreed|exactly"
    r"|definitely|absolutely|totally|indeed|got it|i see|will do|makes sense|take care"
    r"|(?:see|talk to) (?:you|ya)(?: later| soon)?|you too"
    r"|how are you(?: doing)?|how's it going|what's up|appreciate it)\b"
)
_AROUND_PLEASANTRIES = frozenset(
    """
    a again all and for lot much really so sounds that that's then there very well you you're
    """.split()  # noqa: SIM905
)
_DECORATION = re.compile("[\\s.,!?:;()…~\\-–—\U0001f600-\U0001f64f👍👌👋❤\ufe0f🏻-🏿]+")
_LONGEST_FILLER = 80


@dataclass(frozen=True, slots=True)
class Appraisal:
    """`tags` come from "positive", "negative", "opinion" and "plan"; `importance` is in 0..1."""

    tags: tuple[str, ...] = ()
    importance: float = NEUTRAL_IMPORTANCE


def appraise(text: str) -> Appraisal:
    """Tag an English text. Emotion and opinion raise its importance."""
    tags, importance = [], NEUTRAL_IMPORTANCE
    scores = _vader().polarity_scores(text[:_VADER_CHARACTERS])
    arousal = 0.6 * abs(scores["compound"]) + 0.4 * max(scores["pos"], scores["neg"])
    if arousal > _AROUSAL_FLOOR:
        tags.append("positive" if scores["compound"] >= 0 else "negative")
        importance += _AROUSAL_WEIGHT * arousal
    folded = fold(text)
    if _OPINION.search(folded):
        tags.append("opinion")
        importance += _OPINION_WEIGHT
    if _states_a_plan(folded):
        tags.append("plan")
    return Appraisal(tuple(tags), min(importance, _MOST_IMPORTANCE))


def is_filler(text: str) -> bool:
    """Whether the text is nothing but greetings, thanks and assent, such as "ok, thanks"."""
    if len(text) > _LONGEST_FILLER:
        return False
    rest, pleasantries = _PLEASANTRY.subn(" ", text.lower().replace("’", "'"))
    others = _DECORATION.sub(" ", rest).split()
    return not others or (pleasantries > 0 and _AROUND_PLEASANTRIES.issuperset(others))


def asks_about_plans(query: str) -> bool:
    """Whether the query is about what lies ahead, such as "any deadlines?"."""
    return bool(_ASKS_ABOUT_PLANS.search(fold(query)))


def _states_a_plan(folded: str) -> bool:
    """Asking someone about their plans is not having one, but asking for a reminder is."""
    position = 0
    while cue := _PLAN.search(folded, position):
        end = _SENTENCE_END.search(folded, cue.end())
        sentence = folded[cue.start() : end.end() if end else None]
        if not sentence.endswith("?") or "remind me" in sentence:
            return True
        position = cue.start() + len(sentence)
    return False


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
