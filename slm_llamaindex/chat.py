"""The chat in progress: its messages, and what of them goes to and comes from the store."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from llama_index.core.base.llms.types import ChatMessage

from slm_core.chat import Exchange, Source
from slm_llamaindex.messages import (
    cost,
    ends_turn,
    is_user,
    last_reply,
    reply_of,
    text_of,
    with_block,
)


class Chat:
    """Starts from a history, which is not stored. Its owner keeps threads apart."""

    def __init__(self, source: Source, session: str | None, history: Sequence[ChatMessage]) -> None:
        self._source, self._session = source, session
        self.messages: list[ChatMessage] = []
        self._costs: list[int] = []
        self._append(history)
        # An agent that is given only a history takes its last message for the user's new turn.
        self._unheard = list(takewhile(is_user, reversed(self.messages)))[::-1]
        self._exchange: Exchange | None = None
        self._heard = self._prompted = self._answered = self._last_turn_ended = False
        self._turn_start = len(self.messages)

    def put(self, messages: Sequence[ChatMessage]) -> None:
        for from_user, group in groupby(messages, is_user):
            run = list(group)
            if from_user:
                self._hear(run)
                self._append(run)
                continue
            self._hear_history()
            self._append(run)
            if any(map(ends_turn, run)):
                exchange = self._exchange or self._begin()
                traffic = self.messages[self._turn_start :]
                exchange.answer(map(reply_of, run), map(text_of, traffic))
                self._answered = self._last_turn_ended = True

    def prompt(
        self, coming: str | None, *, token_limit: int, max_tokens: int, min_score: float
    ) -> list[ChatMessage]:
        """The latest turns with what is recalled for the last one, or for the one `coming`."""
        window = self._window(token_limit - max_tokens)
        latest = next((text_of(message) for message in reversed(window) if is_user(message)), None)
        under_way = (self._heard or self._unheard) and not self._answered
        if under_way and coming == latest:
            coming = None  # an agent names its current turn again after a tool call
        if coming is None:
            self._hear_history()
        exchange = self._exchange if coming is None and self._exchange else self._begin()
        self._prompted = True
        block = exchange.recall(
            (latest or "") if coming is None else coming,
            [coming or "", *map(text_of, window), *map(reply_of, window)],
            max_tokens=max_tokens,
            min_score=min_score,
        )
        if not block:
            return window
        # A chat engine adds the coming message itself, so the block goes just ahead of that.
        return with_block(window, block) if coming is None else [*window, ChatMessage(block)]

    def _hear(self, messages: Sequence[ChatMessage]) -> None:
        # The user speaks again after the model was asked: a new turn, or a retry of the last.
        over = self._answered or (self._heard and self._prompted)
        exchange = self._exchange if self._exchange and not over else self._begin()
        exchange.hear(map(text_of, messages), surely_new=self._last_turn_ended)
        self._last_turn_ended = False
        self._heard, self._unheard = True, []

    def _hear_history(self) -> None:
        if self._unheard:
            self._hear(self._unheard)

    def _begin(self) -> Exchange:
        session = self._exchange.session if self._exchange else self._session
        self._exchange = Exchange(self._source.open(), session, last_reply(self.messages))
        self._heard = self._prompted = self._answered = False
        self._turn_start = len(self.messages)
        return self._exchange

    def _append(self, messages: Sequence[ChatMessage]) -> None:
        self.messages += copies(messages)
        self._costs += map(cost, messages)

    def _window(self, budget: int) -> list[ChatMessage]:
        """As many whole turns as fit, but at least the last, behind any system messages."""
        start, spent = len(self.messages), 0
        for place in reversed(range(len(self.messages))):
            spent += self._costs[place]
            if spent > budget and start < len(self.messages):
                break
            if is_user(self.messages[place]) or not place:
                start = place
        system = takewhile(lambda message: message.role == "system", self.messages[:start])
        return copies([*system, *self.messages[start:]])


def copies(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Agents and engines edit messages in place."""
    return [message.model_copy(update={"blocks": list(message.blocks)}) for message in messages]
