"""Says when something happened, as precisely as the words that told of it."""

import re
from collections.abc import Sequence
from datetime import date

from slm_core.answering.answer import Answer
from slm_core.answering.features import Sentence
from slm_core.language.dates import DISTANT_FUTURE, DISTANT_PAST, Period
from slm_core.language.dates.days import DAY
from slm_core.language.dates.phrases import MONTHS
from slm_core.language.terms import fold, terms

_MONTH_NAMES = MONTHS.title().split()  # strftime would follow the process's locale
_ASKS_WHEN = re.compile(
    r"(?:^\W*|[,.?] |\b(?:since|until|by) )when\b(?! (?:i|we|you|he|she|they)\b[^?]{0,200},)"
    r"|\bwhen\W*$|\b(?:me|know|remember) when\b|\b(?:what|which) (?:day|date|month|year)\b"
    r"|\bhow (?:long|many \w+) ago\b"
)
_ASKS_OF_THE_PRESENT = re.compile(
    r"\b(?:when|day|date|month) (?:do|does|is|are|am|will|should|can)\b"
)
_CLOCK = re.compile(r"(?<![\d:.])\d\d?(?:(?:[:.]\d\d)? ?[ap]m|:\d\d)\b", re.IGNORECASE)
_DATED = 0.15
_PER_RANK = 0.2


def is_asked(question: str) -> bool:
    return bool(_ASKS_WHEN.search(fold(question)))


def answer(question: str, sentences: Sequence[Sentence]) -> Answer:
    """The time named in or near the sentence that is most like the question."""
    asked = set(terms(question))
    overlaps = [len(asked.intersection(terms(one.text))) / max(len(asked), 1) for one in sentences]
    periods = [_period_in(sentence) for sentence in sentences]

    def worth(at: int) -> float:
        sentence = sentences[at]
        is_question = sentence.text.endswith("?")
        return overlaps[at] + _DATED * bool(periods[at]) - _PER_RANK * (sentence.rank + is_question)

    centre = max(range(len(sentences)), key=worth)
    best = sentences[centre]
    said_on = best.hit.local_at.date()
    dated = [at for at, one in enumerate(sentences) if one.rank == best.rank and periods[at]]
    nearest = min(dated, key=lambda at: abs(at - centre), default=centre)
    clock = _CLOCK.search(sentences[nearest].text)
    if period := periods[nearest]:
        text = describe(period, said_on) + (f" at {clock[0]}" if clock else "")
    elif clock or _ASKS_OF_THE_PRESENT.search(fold(question)):
        text = best.text  # "I run every morning" has no date
    else:
        text = f"by {_day(said_on)}"  # all that is known is that it had happened by then
    return Answer(text, (best.hit,))


def describe(period: Period, said_on: date) -> str:
    """Such as "7 May 2023", "May 2023" or "the week before 9 June 2023"."""
    first, end = period.start.date(), period.end.date()
    last, length = end - DAY, (end - first).days
    if period.start == DISTANT_PAST:
        return f"before {_day(end)}"
    if period.end == DISTANT_FUTURE:
        return f"after {_day(first - DAY)}"
    if length == 1:
        return _day(first)
    if first.day == end.day == 1:
        if first.month == end.month == 1:
            return _range(str(first.year), str(last.year))
        return _range(_month(first), _month(last))
    # "Last week" is vague about its days, so the answer is too.
    unit = {(0, 7): "week", (5, 2): "weekend"}.get((first.weekday(), length))
    if period.relative and unit and first - 7 * DAY <= said_on < end + 7 * DAY:
        side = "before" if end <= said_on else "of" if first <= said_on else "after"
        return f"the {unit} {side} {_day(said_on)}"
    if _month(first) == _month(last):
        return f"{first.day} to {_day(last)}"
    return _range(_day(first), _day(last))


def _period_in(sentence: Sentence) -> Period | None:
    """The first time that it names. "How are you today?" dates nothing."""
    periods = sentence.periods
    return None if not periods or _is_small_talk(sentence, periods[0]) else periods[0]


def _is_small_talk(sentence: Sentence, period: Period) -> bool:
    return sentence.text.endswith("?") and sentence.text[slice(*period.span)].lower() == "today"


def _day(value: date) -> str:
    return f"{value.day} {_month(value)}"


def _month(value: date) -> str:
    return f"{_MONTH_NAMES[value.month - 1]} {value.year}"


def _range(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"
