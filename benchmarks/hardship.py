"""R@10 on LoCoMo when the chat is buried in small talk, or comes without its structure.

python -m benchmarks.hardship DATA [--filler 100000]
"""

import argparse
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from benchmarks import datasets
from benchmarks.datasets import Store
from benchmarks.metrics import print_table, recall_at
from benchmarks.stores import filled
from slm_core import Memory


def recalls(memory: Memory, store: Store, without: tuple[str, ...] = ()) -> list[float]:
    """Adds the chat to whatever the scope holds, asks its questions, and takes it out again."""
    ids = memory.add_many(item | dict.fromkeys(without) for item in store.items)
    values = []
    for question in store.questions:
        hits = memory.recall(question["question"], 10, now=store.now(question))
        values.append(recall_at(10, [hit.id for hit in hits], question["evidence"]))
    memory.forget(ids)
    return values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--filler", type=int, default=100_000)
    options = parser.parse_args()
    stores, filler = datasets.load(options.data, "locomo"), datasets.filler(options.data)

    def row(label: str, without: tuple[str, ...] = ()) -> list[object]:
        return [label, mean(value for store in stores for value in recalls(memory, store, without))]

    with filled(Store("hardship", [], [])) as memory:
        rows = [row("as it is")]
        rows += [row(f"without {key}", (key,)) for key in ("speaker", "session", "at")]
        rows.append(row("without all three", ("speaker", "session", "at")))
        # The filler is dated within the chats' own years, so that time cannot tell it apart.
        memory.add_many(
            item
            | {"session": f"{item['session']}/{n // len(filler)}"}
            | {"at": date(2022, 1, 1) + timedelta(days=730 * n // options.filler)}
            for n, item in enumerate(islice(cycle(filler), options.filler))
        )
        rows.append(row(f"among {options.filler:,} turns of small talk"))
    print_table(["locomo", "R@10"], rows)


if __name__ == "__main__":
    main()
