"""Memories as a prompt's context, and as answers."""

from typing import Any

from slm_core import checks
from slm_core.answering.answer import Answer
from slm_core.answering.ask import answer
from slm_core.answering.context import TokenCounter, build_context
from slm_core.answering.tokens import most_tokens
from slm_core.api.reads import Reads
from slm_core.errors import InputError
from slm_core.models.onnx import OnnxEncoder, default_encoder
from slm_core.settings import MAX_K, RELEVANT

_TOKENS_PER_HIT = 25  # a short entry
_FEWEST_HITS = 20


class Answers(Reads):
    def context(
        self,
        query: str,
        *,
        max_tokens: int = 1_000,
        count_tokens: TokenCounter = most_tokens,
        min_score: float = RELEVANT,
        **options: Any,
    ) -> str:
        """What bears on the query, dated and attributed for a prompt. Takes `recall`'s options.

        The default `count_tokens` errs high. Your model's own tokenizer fits more.
        """
        budget = checks.count(max_tokens, "max_tokens")
        if not callable(count_tokens) or not isinstance(count_tokens(""), int):
            raise InputError("count_tokens must be a function from text to a number of tokens.")
        options.setdefault("k", _enough_hits(budget))
        hits = self.recall(query, min_score=min_score, **options)
        return build_context(query, hits, budget, count_tokens)

    def ask(self, question: str, *, max_tokens: int = 2_000, **options: Any) -> Answer:
        """Answer from memory, or say "I don't know.". Takes `recall`'s options.

        Without an `llm` the answer is a few words of a memory, or a date. With one, the LLM writes
        it from up to `max_tokens` of memories.
        """
        engine, budget = self._engine, checks.count(max_tokens, "max_tokens")
        options.setdefault("k", _FEWEST_HITS if engine.llm is None else _enough_hits(budget))
        hits = self.recall(question, **options)
        now = engine.instant(options.get("now") or options.get("as_of"), "now")
        # The extractor was fitted to the default encoder, which is loaded only if it is used.
        local = engine.encoder if isinstance(engine.encoder, OnnxEncoder) else default_encoder()
        return answer(question, hits, encoder=local, llm=engine.llm, now=now, max_tokens=budget)


def _enough_hits(budget: int) -> int:
    return min(max(budget // _TOKENS_PER_HIT, _FEWEST_HITS), MAX_K)
