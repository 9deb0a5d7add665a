"""Hits as text for a prompt."""

from collections.abc import Sequence

from slm_core.records import Hit


def build_context(query: str, hits: Sequence[Hit], max_tokens: int) -> str:
    """One dated, attributed line for each of the best hits that fit the budget."""
    lines, left = [], max_tokens
    for hit in hits:
        line = " ".join(f"[{hit.local_at:%Y-%m-%d}] {hit.attributed(hit.span)}".split())
        if (cost := len(line.encode(errors="replace")) // 2 + 1) <= left:
            lines.append(line)
            left -= cost
    return "\n".join(lines)
