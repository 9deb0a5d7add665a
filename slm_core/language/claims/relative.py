"""Claims that place one thing against another: "two years older than", "three days after"."""

import re
from math import inf

from slm_core.language.claims.claim import AGE, DATE, Claim
from slm_core.language.claims.grammar import Statement, thing
from slm_core.language.claims.phrases import position, text_of
from slm_core.language.claims.values import DAYS_IN, NUMBER, number

_DIRECTIONS = {"older": 1, "younger": -1, "after": 1, "later": 1, "before": -1, "earlier": -1}
_HAPPENING = frozenset({"be", "start", "begin", "come", "happen", "happens", "happened"})
_GAP = rf"(?:exactly )?(?:({NUMBER}|an?|the) (day|week|month|year)s?)?"
_INSTANT = 1e-3


def relative_claim(statement: Statement) -> Claim | None:
    rest = statement.rest
    at = position(rest[:4], _DIRECTIONS)
    if at is None or statement.verb not in _HAPPENING or not statement.positive:
        return None
    gap = re.fullmatch(_GAP, text_of(rest[:at]).lower())
    target = [token for token in rest[at + 1 :] if token.word not in ("than", "am", "is")]
    other = thing(target)
    if gap is None or other is None:
        return None
    attribute = AGE if rest[at].word in ("older", "younger") else DATE
    low, high = _INSTANT, inf
    if gap[1]:
        unit = DAYS_IN[gap[2]] / (DAYS_IN["year"] if attribute == AGE else 1)
        size = unit * number(gap[1].replace("the", "a"))
        # Days and weeks are counted exactly; "two years older" may be a year out either way.
        slack = unit if gap[2] in ("month", "year") else 0
        low, high = max(size - slack, _INSTANT), size + slack
    return Claim(
        statement.subject.entity,
        attribute,
        text_of(rest),
        relative_to=other.entity,
        offset=(low, high) if _DIRECTIONS[rest[at].word] > 0 else (-high, -low),
        span=statement.span,
    )
