"""Finds the phrases that name days, then joins them with their modifiers and into ranges."""

import re
import string
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from itertools import islice

from slm_core.language.dates.days import Days, Pick
from slm_core.language.dates.lookalikes import is_lookalike, stands_alone
from slm_core.language.dates.modifiers import FIRST_DAY, LAST_DAY, MODIFIERS, OPEN_RANGE, Modifier
from slm_core.language.dates.phrases import PHRASES, Phrase
from slm_core.language.dates.tense import tense_at

DISTANT_PAST = datetime.combine(FIRST_DAY, time(), UTC)
DISTANT_FUTURE = datetime.combine(LAST_DAY, time(), UTC)

# Unlike str.lower, this keeps every offset.
_LOWER = str.maketrans(string.ascii_uppercase + "’\xa0", string.ascii_lowercase + "' ")
_WORD = re.compile("[a-z]+")
_DIGIT = re.compile("[0-9]")
_RANGE_OPENER = r"(?:between|from) (?:the )?"
_RANGE_JOINER = re.compile(r" (?:(and)|to|until|till|through) (?:the )?| ?[-–] ?")
_REACH = 48
_MOST_PHRASES = 2000  # bounds the work on a text that is all dates, such as a log


@dataclass(frozen=True, slots=True)
class Period:
    """The time from `start` up to, but without, `end`, named by the characters in `span`.

    `relative` periods are counted from the anchor ("last week"), others are named by the calendar
    ("7 May"). "Before X" starts at DISTANT_PAST and "after X" ends at DISTANT_FUTURE.
    """

    start: datetime
    end: datetime
    span: tuple[int, int]
    relative: bool


@dataclass(frozen=True)
class _Mention:
    phrase: Phrase
    match: re.Match[str]
    start: int
    end: int
    readings: list[Days]
    certain: bool

    @property
    def lacks_year(self) -> bool:
        groups = self.match.groupdict()
        return "year" in groups and not (groups["year"] or groups.get("which"))


def find_periods(text: str, anchor: datetime) -> list[Period]:
    """Every period that the text names, in order, with days cut in the anchor's time zone.

    A date that reads two ways, such as 01/02/2024, gives two periods with the same span. Only
    the first 2,000 phrases of a text are read.
    """
    lowered = text.translate(_LOWER)
    mentions: list[_Mention] = []
    floor = 0
    for phrase, match in _matches(lowered)[:_MOST_PHRASES]:
        if match.start() < floor or is_lookalike(phrase, match, text):
            continue
        floor = match.end()
        with suppress(ValueError, OverflowError):  # 31 February, or the end of the calendar
            readings = phrase.read(match, anchor, tense_at(lowered, *match.span()))
            certain = stands_alone(phrase, match, text)
            if readings:
                _append(mentions, _Mention(phrase, match, *match.span(), readings, certain), anchor)

    periods = []
    for mention in mentions:
        with suppress(ValueError, OverflowError):
            owns = lowered.startswith("'s", mention.end)  # "after yesterday's run" is of yesterday
            if not owns and (mention.certain or mention.match.groupdict().get("month")):
                mention = _modified(mention, (OPEN_RANGE,), anchor.date())
            periods += [
                Period(
                    _midnight(days.start, anchor),
                    _midnight(days.end, anchor),
                    (mention.start, mention.end),
                    mention.phrase.relative,
                )
                for days in mention.readings
                if mention.certain and FIRST_DAY <= days.start < days.end <= LAST_DAY
            ]
    return periods


def _matches(lowered: str) -> list[tuple[Phrase, re.Match[str]]]:
    """Matches from left to right, and the longest first of those that start together."""
    cues = set(_WORD.findall(lowered))
    if _DIGIT.search(lowered):
        cues.add("0")
    found = [
        (phrase, match)
        for phrase in PHRASES
        if not phrase.cues.isdisjoint(cues)
        for match in islice(re.finditer(phrase.pattern, lowered), _MOST_PHRASES)
    ]
    return sorted(found, key=lambda pair: (pair[1].start(), -pair[1].end()))


def _append(mentions: list[_Mention], mention: _Mention, anchor: datetime) -> None:
    mention = _modified(mention, MODIFIERS, anchor.date())
    while mentions and mentions[-1].end > mention.start:  # "Friday" in "the Friday before 9 June"
        mentions.pop()
    if mentions and (joined := _range(mentions[-1], mention, anchor)):
        mentions[-1] = joined
    else:
        mentions.append(mention)


def _modified(
    mention: _Mention, modifiers: tuple[tuple[str, Modifier], ...], today: date
) -> _Mention:
    for pattern, modify in modifiers:
        if words := _ending_at(pattern, mention):
            readings = [modify(words, days, today) for days in mention.readings]
            return replace(mention, start=words.start(), readings=readings, certain=True)
    return mention


def _range(first: _Mention, last: _Mention, anchor: datetime) -> _Mention | None:
    """The two as one, if they are "between X and Y" or "X to Y"."""
    joiner = _RANGE_JOINER.fullmatch(first.match.string, first.end, last.start)
    if not joiner:
        return None
    opener = _ending_at(_RANGE_OPENER, first)
    if joiner[1] and not (opener and opener[0].startswith("between")):
        return None
    if not (opener or first.certain or last.certain):
        return None
    starts, ends = first.readings, last.readings
    if first.lacks_year:
        starts = _reread(first, ends[0].start, Pick.PAST, anchor)
    elif last.lacks_year or last.match.groupdict().get("weekday") == last.match[0]:
        ends = _reread(last, starts[0].start, Pick.FUTURE, anchor)
    if starts[0].start >= ends[-1].end:  # "moved from Friday to yesterday" is no range
        return None
    days = Days(starts[0].start, ends[-1].end)
    start = opener.start() if opener else first.start
    is_a_quantity = not (first.certain or last.certain) and days.end.year - days.start.year > 30
    return replace(last, start=start, readings=[days], certain=not is_a_quantity)


def _reread(mention: _Mention, day: date, pick: Pick, anchor: datetime) -> list[Days]:
    """One end of a range, with the year that the other end implies."""
    readings = mention.phrase.read(mention.match, _midnight(day, anchor), pick)
    bare = replace(mention, start=mention.match.start(), readings=readings)
    return _modified(bare, MODIFIERS, day).readings


def _ending_at(pattern: str, mention: _Mention) -> re.Match[str] | None:
    start = max(0, mention.start - _REACH)
    return re.compile(rf"\b(?:{pattern})\Z").search(mention.match.string, start, mention.start)


def _midnight(day: date, anchor: datetime) -> datetime:
    if day in (FIRST_DAY, LAST_DAY):
        return DISTANT_PAST if day == FIRST_DAY else DISTANT_FUTURE
    return datetime.combine(day, time(), anchor.tzinfo or UTC)
