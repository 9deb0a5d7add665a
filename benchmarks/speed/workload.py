"""What every contestant stores and is asked."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from benchmarks.datasets import filler, load

Item = dict[str, Any]

K = 10
SCOPE = "user"
FILTER = {"topic": 3}
"""Passes one memory in ten."""
RECALL, FILTERED, ADD = "recall", "recall with a filter", "one add"

_TOPICS = 10
_NEVER_STORED = 3_000
_CHAT_LIKE_QUERIES = 50
_FIRST_TURN = datetime(2023, 1, 1, tzinfo=UTC)
_BETWEEN_TURNS = timedelta(minutes=5)


class Workload:
    """One LoCoMo chat among filler turns. Queries are its questions, and turns of other chats."""

    def __init__(self, data: Path) -> None:
        self.chat, turns = load(data, "locomo")[0], filler(data)
        self.filler, unseen = turns[:-_NEVER_STORED], turns[-_NEVER_STORED:]
        self.fresh = unseen[:-1_000]
        """Turns for timed adds, which no filled store holds."""
        shuffler = random.Random(0)
        said = [turn["text"] for turn in shuffler.sample(unseen[-1_000:], _CHAT_LIKE_QUERIES + 1)]
        self.warm_up = said.pop()
        self.queries = [question["question"] for question in self.chat.questions] + said
        shuffler.shuffle(self.queries)

    def items(self, size: int) -> list[Item]:
        turns = islice(chain(self.chat.items, self._endless_filler()), size)
        return [
            {"id": str(number), "at": _FIRST_TURN + number * _BETWEEN_TURNS}
            | turn
            | {"metadata": {"topic": number % _TOPICS}}
            for number, turn in enumerate(turns)
        ]

    def _endless_filler(self) -> Iterator[Item]:
        for lap in count():
            for turn in self.filler:
                yield turn | {"session": f"{turn['session']}/{lap}"}


def attributed(turn: Item) -> str:
    return f"{turn['speaker']}: {turn['text']}"
