"""Hits as text for a prompt: the best in full, the next by their sentences, the rest as gists."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from slm_core.answering.entries import entry, is_bare_reply
from slm_core.answering.excerpts import Depth, excerpt
from slm_core.answering.tokens import most_tokens
from slm_core.language.dates import find_periods
from slm_core.language.tags import is_filler
from slm_core.language.terms import terms
from slm_core.records import CONVERSATION, Hit

# Entries are quoted at each depth until this share of the budget is spent.
_DEPTH_SHARES = {Depth.VERBATIM: 0.5, Depth.SENTENCE: 0.85, Depth.GIST: 1.0}
_SHORTEST_ENTRY = 16

TokenCounter = Callable[[str], int]


def build_context(
    query: str, hits: Sequence[Hit], max_tokens: int, count_tokens: TokenCounter = most_tokens
) -> str:
    """One dated, attributed line for each hit that fits the budget, best first."""
    return "\n".join(line for _, line in select(query, hits, max_tokens, count_tokens))


def select(
    query: str, hits: Sequence[Hit], max_tokens: int, count_tokens: TokenCounter = most_tokens
) -> list[tuple[Hit, str]]:
    """The hits that fit the budget, each with its line."""
    hits, asked = list(_worth_quoting(hits)), frozenset(terms(query))

    @cache
    def quote(rank: int, depth: Depth) -> tuple[str, int]:
        line = entry(hits[rank], excerpt(hits[rank], depth, asked))
        return line, count_tokens(line) + 1

    budget, spent = max_tokens + 1, 0  # the last line needs no line break
    chosen: dict[int, Depth] = {}
    for rank in range(len(hits)):
        if chosen and budget - spent < _SHORTEST_ENTRY:
            break
        for depth, share in _DEPTH_SHARES.items():
            if (not chosen or spent < share * budget) and spent + quote(rank, depth)[1] <= budget:
                chosen[rank] = depth
                spent += quote(rank, depth)[1]
                break
    for rank, depth in chosen.items():  # what is left over restores the best entries to full
        extra = quote(rank, Depth.VERBATIM)[1] - quote(rank, depth)[1]
        if spent + extra <= budget:
            chosen[rank] = Depth.VERBATIM
            spent += extra

    lines = [(hits[rank], quote(rank, depth)[0]) for rank, depth in chosen.items()]
    # A caller's tokenizer may count the whole as more than the sum of its lines.
    while lines and count_tokens("\n".join(line for _, line in lines)) > max_tokens:
        lines.pop()
    return lines


def _worth_quoting(hits: Sequence[Hit]) -> Iterator[Hit]:
    """Leaves out filler, and what the same speaker has been quoted as saying."""
    seen, copies = set(), Counter(hit.passage for hit in hits)
    for hit in hits:
        if hit.collection == CONVERSATION and not hit.question and is_filler(hit.text):
            continue
        question = hit.question if is_bare_reply(hit) else None
        # "I ran today" is news each day.
        day = hit.local_at.date() if copies[hit.passage] > 1 and _is_dated(hit) else None
        said = (hit.scope, hit.speaker, question, day, bool(hit.superseded), *hit.passage.split())
        if said not in seen:
            seen.add(said)
            yield hit


def _is_dated(hit: Hit) -> bool:
    return any(period.relative for period in find_periods(hit.passage, hit.local_at))
