"""Tells what is new in a run from what a client sent again, by the turns that are stored.

Nothing is kept for this purpose, so a forgotten turn leaves no trace.
"""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from slm_core.memory import Memory
from slm_core.records import USER, Record

_RECENT_TURNS = 8
_TURNS_SEARCHED_FOR_A_CHAT = 32  # the user may be in several at once
_RETRY_WINDOW = timedelta(hours=1)


class Place(NamedTuple):
    session: str
    new: Sequence[str]
    """The user's messages that are not stored yet."""
    stored: Sequence[Record] = ()
    """If the run repeats an earlier one: its last message, and any replies to it."""


def locate(memory: Memory, session: str | None, said: Sequence[str], before: str | None) -> Place:
    """Where the user's messages belong, given the reply that came `before` them, if any.

    Without a session, a chat whose last reply is stored continues that reply's session.
    """
    sessions: dict[str, list[Record]] = {}
    where = {"$session": session} if session else None
    limit = _TURNS_SEARCHED_FOR_A_CHAT if before and not session else _RECENT_TURNS
    for record in memory.list(where=where, limit=limit, newest_first=True):
        if record.session and record.searchable:
            sessions.setdefault(record.session, []).insert(0, record)
    for name, turns in sessions.items():
        if _says(turns[-1], before):
            return Place(name, said)
        if repeated := _repeated(name, turns, said, before, named=bool(session)):
            return repeated
    return Place(session or uuid.uuid4().hex, said)


def _repeated(
    session: str, turns: Sequence[Record], said: Sequence[str], before: str | None, *, named: bool
) -> Place | None:
    spoken = [place for place, turn in enumerate(turns) if turn.speaker == USER]
    if not spoken:
        return None
    last = turns[spoken[-1]]
    times = sum(turns[place].text == last.text for place in spoken)
    if not (copies := [place for place, text in enumerate(said) if text == last.text][:times]):
        return None
    new = said[copies[-1] + 1 :]
    unanswered = last is turns[-1] and datetime.now(UTC) - last.at < _RETRY_WINDOW
    replies = [turn for turn in turns[: spoken[-1]] if turn.speaker != USER]
    if replies and before:
        # The same words after another reply belong to another chat, unless the session is named.
        again = _says(replies[-1], before) or (unanswered and named)
    else:
        again = unanswered or bool(new)
    return Place(session, new, turns[spoken[-1] :]) if again else None


def _says(turn: Record, text: str | None) -> bool:
    return text is not None and turn.speaker != USER and turn.text.strip() == text.strip()
