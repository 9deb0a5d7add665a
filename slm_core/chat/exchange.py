"""One turn of a chat: recall for it, store what the user said, store the reply."""

from collections.abc import Iterable, Sequence
from typing import Any

from slm_core import checks
from slm_core.chat.block import recalled_block
from slm_core.chat.echoes import mentions, restated
from slm_core.chat.resending import locate
from slm_core.chat.tools import search_results
from slm_core.language.tags import is_filler
from slm_core.memory import Memory
from slm_core.records import ASSISTANT, USER, Hit
from slm_core.settings import MAX_TEXT

_RECALLED = 40
_ECHOED = 10  # a reply is compared with this many of the best hits


class Exchange:
    """What the user says and the assistant answers, once. Only that is stored, never history.

    `before` is the assistant's previous reply, as the history has it.
    """

    def __init__(self, memory: Memory, session: str | None, before: str | None) -> None:
        self._memory, self.session, self._before = memory, session, before
        self._query: str | None = None
        self._hits: list[Hit] = []
        self._said: dict[str, str] = {}
        self._replies: set[str] = set()
        self._located = False

    def recall(
        self, query: str, prompt: Iterable[str], *, max_tokens: int, min_score: float
    ) -> str:
        """The block for a prompt that already holds these messages, or "" if nothing is relevant.

        A query is searched once. Later calls only leave out what was forgotten meanwhile.
        """
        budget, query = checks.count(max_tokens, "max_tokens"), query[:MAX_TEXT]
        if is_filler(query):  # "hello" and "ok, thanks" resemble many memories and ask for none
            return ""
        if query == self._query:
            present = self._present(hit.id for hit in self._hits)
            hits = [hit for hit in self._hits if hit.id in present]
        else:
            others = {"$id": {"$nin": list(self._said)}} if self._said else None
            hits = self._memory.recall(query, _RECALLED, min_score=min_score, where=others)
            self._query, self._hits = query, hits
        shown = {text.strip() for text in prompt}
        return recalled_block(query, [hit for hit in hits if hit.text.strip() not in shown], budget)

    def hear(
        self, messages: Iterable[str], *, run: str | None = None, surely_new: bool = False
    ) -> None:
        """Store the user's messages, unless this run repeats one that stored them.

        `run` is a unique name, by which a run that is replayed from a checkpoint is known again.
        A run that ends without words looks like one that failed, so the next is `surely_new`.
        """
        if not (said := _storable(messages)):
            return
        taken = self._memory.get(run) if run else None
        if taken and taken.text == said[-1]:
            self.session, self._said = taken.session, {taken.id: taken.text}
            return
        if surely_new:
            self._unstored([])
        new = self._unstored(said)
        items = [{"text": text} for text in new]
        if items and run and not taken:
            items[-1]["id"] = run
        self._said |= zip(self._store(USER, items), new, strict=True)

    def answer(self, replies: Iterable[str], tool_outputs: Iterable[str] = ()) -> None:
        """Store the assistant's replies, each linked to the memories that it only restates."""
        self._unstored([])
        best = {hit.id: hit.passage for hit in self._hits[:_ECHOED]}
        seen = search_results(tool_outputs) | best | self._said
        present = self._present(seen)
        sources = {id: text for id, text in seen.items() if id in present}
        forgotten = {id: text for id, text in seen.items() if id not in present}
        if forgotten:
            # "Forget that I live in Porto" would be a memory of living in Porto.
            requests = [id for id, text in self._said.items() if restated(text, forgotten, "")]
            self._memory.forget(requests)
        asked = "\n".join(self._said.values())
        self._store(
            ASSISTANT,
            [
                {"text": text, "echo_of": restated(text, sources, asked)}
                for text in _storable(replies)
                if text not in self._replies
                and not any(mentions(text, gone) for gone in forgotten.values())
            ],
        )

    def _unstored(self, said: Sequence[str]) -> Sequence[str]:
        if self._located:
            return said
        self.session, new, stored = locate(self._memory, self.session, said, self._before)
        self._located = True
        if stored and not new:
            self._said = {stored[0].id: stored[0].text}
            self._replies = {reply.text for reply in stored[1:]}
        return new

    def _store(self, speaker: str, items: Sequence[dict[str, Any]]) -> list[str]:
        common = {"speaker": speaker, "session": self.session}
        return self._memory.add_many(item | common for item in items)

    def _present(self, ids: Iterable[str]) -> set[str]:
        wanted = list(ids)
        return {record.id for record in self._memory.get_many(wanted)} if wanted else set()


def _storable(texts: Iterable[str]) -> list[str]:
    """Without the blank ones, and with any that is too long for one memory in parts."""
    parts = (text[at : at + MAX_TEXT] for text in texts for at in range(0, len(text), MAX_TEXT))
    return [part for part in parts if part.strip()]
