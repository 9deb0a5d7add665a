"""Retrieval metrics, and the tables that show them."""

import math
from collections.abc import Iterable, Sequence

import numpy as np


def recall_at(k: int, found: Sequence[str], evidence: Iterable[str]) -> float:
    """The share of the evidence among the first k."""
    wanted = set(evidence)
    return len(wanted.intersection(found[:k])) / len(wanted)


def ndcg_at(k: int, found: Sequence[str], evidence: Iterable[str]) -> float:
    wanted = set(evidence)
    gain = sum(1 / math.log2(rank + 2) for rank, id in enumerate(found[:k]) if id in wanted)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(k, len(wanted))))


def interval(values: Sequence[float], resamples: int = 2_000) -> tuple[float, float]:
    """The bootstrap 95% interval of the mean."""
    means = np.random.default_rng(0).choice(values, (resamples, len(values))).mean(axis=1)
    return tuple(np.percentile(means, [2.5, 97.5]))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, with three decimals for floats."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
