"""Tells dates from their lookalikes: "you may", "ask April", "port 2022", "version 1.2.2023"."""

import re

from slm_core.language.dates import phrases

_REACH = 32
_PLAIN_MONTHS = set(phrases.MONTHS.split()) - {"march", "april", "may", "june", "august"}
_TIME_WORD = re.compile(r"\b(?:in|during|since|until|till|throughout|year|circa|as of) $")
_DETERMINER = re.compile(
    r"(?:^\W{0,2}|\w \(|\b(?:the|my|our|his|her|their"
    r"|of|from|for|by|about|around|was|before|after) )$"
)
_LABEL = re.compile(
    r"(?:\b(?:version|ver|v|build|release|port|id|number|no|room|ticket|issue|error|code|pin|order"
    r"|invoice|flight|usd|eur|gbp)[.:]? |[=<>$€£¥] ?|[a-z]{2}(?<!mid)[-.:])$"
)
_MEASURE = re.compile(
    r" ?(?:[€$£+*×]|(?:dollar|euro|pound|buck|usd|eur|gbp|yen|m|km|kg|g|mb|gb|kb|px|rpm|mile|meter"
    r"|metre|feet|step|word|token|byte|bit|line|row|point|calorie|people|user|second|minute|hour"
    r"|day|week|month|year|time|character|item|piece|request)s?\b)"
)
_PLURAL = re.compile(r" [a-z]{2,20}[^\Wsiua]s\b")
_MODAL = re.compile(r" (?:be|have|not|also|or|as|well|need|want|seem|take|help|come|vary)\b")
_RECURRING = re.compile(r"\b(?:every|each|any|a|black|good|cyber) $")


def stands_alone(phrase: phrases.Phrase, match: re.Match[str], text: str) -> bool:
    """Whether the match is a date even with no "early", "between" or the like before it."""
    before = _before(match)
    groups = match.groupdict()
    if phrase.read is phrases.whole_year:
        counted = _PLURAL.match(text, match.end()) or groups["year"] in ("2000", "2048")
        return bool(_TIME_WORD.search(before) or (_DETERMINER.search(before) and not counted))
    if phrase.read is phrases.whole_month and not groups["year"]:
        if groups["which"]:  # "this may hurt", "the last march"
            is_a_word = groups["month"] in ("may", "march") and text[match.start("month")] == "m"
            return not is_a_word or (groups["which"] != "this" and not before.endswith("the "))
        return groups["month"] in _PLAIN_MONTHS or bool(_TIME_WORD.search(before))
    return True


def is_lookalike(phrase: phrases.Phrase, match: re.Match[str], text: str) -> bool:
    """Whether the match is no date, whatever comes before it."""
    before, lowered, groups = _before(match), match.string, match.groupdict()
    if not phrase.relative and match[0][0].isdigit():
        is_numeric = not any(map(str.isalpha, match[0]))
        # Logs and file names write "date=2023-05-07" and "backup-2023-05-07".
        is_iso = groups.get("mark") == "-"
        if is_numeric and not is_iso and _LABEL.search(before):
            return True
    ends_in_a_number = not phrase.relative and match[0][-1].isdigit()
    if ends_in_a_number and _MEASURE.match(lowered, match.end()):
        return phrase.read is phrases.whole_year or not (groups.get("year") or before[-3:] == "on ")
    if groups.get("month") == "may" and text[match.start("month")] == "m" and not groups["year"]:
        return bool(_MODAL.match(lowered, match.end()))
    if phrase.read is phrases.weekday:
        is_short = not groups["weekday"].endswith("day")
        is_a_word = (
            groups["weekday"] in ("sat", "sun", "wed") and text[match.start("weekday")] > "Z"
        )
        if is_short and (is_a_word or not (groups["which"] or before.endswith("on "))):
            return True
    return bool(_RECURRING.search(before)) and not ends_in_a_number and not groups.get("count")


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _REACH) : match.start()]
