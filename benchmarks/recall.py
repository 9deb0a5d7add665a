"""Recall and latency, for slm-memory and for baselines on the same encoder.

python -m benchmarks.recall DATA [--sets locomo beam] [--systems slm-memory BM25]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks import datasets
from benchmarks.baselines import Baselines
from benchmarks.metrics import ndcg_at, print_table, recall_at
from benchmarks.plot import draw
from benchmarks.stores import CachedEncoder, filled
from slm_core import default_encoder

OURS, OURS_RERANKED, FLOOR = "slm-memory", "slm-memory + cross-encoder", "bare encoder"
SYSTEMS = (OURS, "cosine", "BM25", "rank fusion", "rank fusion + cross-encoder")


class Outcome(NamedTuple):
    system: str
    kind: str
    found: list[str]
    evidence: list[str]
    milliseconds: float


def ask_all(store: datasets.Store, systems: list[str], every: int) -> Iterator[Outcome]:
    baselines = Baselines(store.items, CachedEncoder()).by_name() if set(systems) - {OURS} else {}
    for system in [*systems, FLOOR]:
        reranker = "cross-encoder/ms-marco-MiniLM-L6-v2" if system == OURS_RERANKED else None
        ours = system in (OURS, OURS_RERANKED)
        with filled(store if ours else datasets.Store("", [], []), reranker=reranker) as memory:
            for question in store.questions[::every]:
                text, started = question["question"], time.perf_counter()
                if ours:
                    found = [hit.id for hit in memory.recall(text, now=store.now(question))]
                elif system == FLOOR:
                    default_encoder().encode_query(text)
                    found = []
                else:
                    found = baselines[system](text)
                elapsed = 1_000 * (time.perf_counter() - started)
                yield Outcome(system, question["kind"], found, question["evidence"], elapsed)


def report(name: str, outcomes: list[Outcome], plots: Path | None) -> None:
    by_system = defaultdict(list)
    for outcome in outcomes:
        by_system[outcome.system].append(outcome)
    floor = by_system.pop(FLOOR)
    kinds = sorted({outcome.kind for outcome in outcomes})
    print(f"\n## {name}: {len(floor)} questions, by kind as R@10")
    print(f"Encoding the query alone takes {median(one.milliseconds for one in floor):.1f} ms.")
    print_table(
        ["system", "R@5", "R@10", "R@20", "nDCG@10", *kinds, "median ms"],
        (
            [
                system,
                *(mean(recall_at(k, one.found, one.evidence) for one in own) for k in (5, 10, 20)),
                mean(ndcg_at(10, one.found, one.evidence) for one in own),
                *(
                    mean(recall_at(10, one.found, one.evidence) for one in own if one.kind == kind)
                    for kind in kinds
                ),
                f"{median(one.milliseconds for one in own):.1f}",
            ]
            for system, own in by_system.items()
        ),
    )
    if plots:
        points = {
            system: (
                median(one.milliseconds for one in own),
                mean(recall_at(10, one.found, one.evidence) for one in own),
            )
            for system, own in by_system.items()
        }
        draw(f"{name}, {len(floor)} questions", points, OURS, plots / f"{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of sets, or locomo10.json")
    parser.add_argument("--sets", nargs="+", default=datasets.SETS)
    parser.add_argument("--systems", nargs="+", default=SYSTEMS, choices=(*SYSTEMS, OURS_RERANKED))
    parser.add_argument("--every", type=int, default=1, help="ask only every nth question")
    parser.add_argument("--plots", type=Path, help="a folder for each set's recall against time")
    options = parser.parse_args()
    for name in ["locomo"] if options.data.is_file() else options.sets:
        stores = datasets.load(options.data, name)
        report(
            name,
            [one for store in stores for one in ask_all(store, options.systems, options.every)],
            options.plots,
        )


if __name__ == "__main__":
    main()
