"""What each part of recall is worth: R@10 without it, with bootstrap 95% intervals.

python -m benchmarks.ablation DATA [--sets locomo realtalk]

The reranker is not refitted for any row.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.metrics import interval, print_table, recall_at
from benchmarks.stores import CachedEncoder, filled
from slm_core import Memory, Settings
from slm_core.geometry.fisher_rao import printed_score
from slm_core.settings import CHANNELS

DEFAULT = "default settings"
VARIANTS = {
    DEFAULT: {},
    **{
        f"without {name}": {"channels": tuple(other for other in CHANNELS if other != name)}
        for name in CHANNELS
    },
    **{
        f"without {layer}": {layer: False}
        for layer in ("fisher", "consistency", "gate", "neighbours", "bridges", "rerank")
    },
    "with scenes": {"scenes": True},
    "with hopfield": {"channels": (*CHANNELS, "hopfield")},
}
AGED, CONFIRMED = "after maintain has aged the store", "after feedback on the other questions"
ALONE = ("semantic alone: cosine", "semantic alone: pooled Fisher", "semantic alone: as printed")


def measure(store: datasets.Store, encoder: CachedEncoder) -> dict[str, list[float]]:
    """Each variant's R@10 for each question."""
    results = {}
    with filled(store, embedder=encoder) as memory:

        def run(questions: list[dict], **changes: object) -> list[float]:
            # Settings belong to the open store. Swapping them spares loading it for every row.
            memory._engine.settings = replace(Settings(lifecycle=False), **changes)
            return [_recall(memory, store, question) for question in questions]

        for name, changes in VARIANTS.items():
            results[name] = run(store.questions, **changes)
        alone = {"channels": ("semantic",), "rerank": False, "neighbours": False, "bridges": False}
        results[ALONE[0]] = run(store.questions, **alone, fisher=False)
        results[ALONE[1]] = run(store.questions, **alone)
        results[ALONE[2]] = _as_printed(store, encoder)
        memory.maintain(store.memories[-1].get("at"))
        results[AGED] = run(store.questions, lifecycle=True)

        # Half of the questions give feedback, and only the other half is scored.
        results[CONFIRMED] = [np.nan] * len(store.questions)
        for question in store.questions[::2]:
            memory.confirm(question["question"], question["evidence"])
        results[CONFIRMED][1::2] = run(store.questions[1::2])
    return results


def _recall(memory: Memory, store: datasets.Store, question: dict) -> float:
    hits = memory.recall(question["question"], 10, now=store.now(question))
    return recall_at(10, [hit.id for hit in hits], question["evidence"])


def _as_printed(store: datasets.Store, encoder: CachedEncoder) -> list[float]:
    vectors = np.array([one.vector for one in encoder.encode_passages(datasets.texts(store.items))])
    recalls = []
    for question in store.questions:
        scores = printed_score(encoder.encode_query(question["question"]).vector, vectors)
        found = [store.memories[place]["id"] for place in np.argsort(-scores)[:10]]
        recalls.append(recall_at(10, found, question["evidence"]))
    return recalls


def _cell(values: list[float], default: list[float]) -> str:
    change = np.subtract(values, default)
    change = change[~np.isnan(change)]
    low, high = interval(change)
    return f"{change.mean():+.3f} ({low:+.3f}, {high:+.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=("locomo", "realtalk", "longmemeval"))
    options = parser.parse_args()
    encoder = CachedEncoder()
    encoder.encode_query = cache(encoder.encode_query)
    columns = []
    for name in options.sets:
        pooled = defaultdict(list)
        for store in datasets.load(options.data, name):
            for variant, values in measure(store, encoder).items():
                pooled[variant] += values
        default = pooled.pop(DEFAULT)
        low, high = interval(default)
        cells = {variant: _cell(values, default) for variant, values in pooled.items()}
        columns.append({DEFAULT: f"{np.mean(default):.3f} ({low:.3f}, {high:.3f})"} | cells)
    rows = ([variant, *(column[variant] for column in columns)] for variant in columns[0])
    print_table(["R@10, and its change", *options.sets], rows)


if __name__ == "__main__":
    main()
