"""Postgres against SQLite: recall, round trips, time, one scope among many, and HNSW.

python -m benchmarks.postgres DATA URL [--parts quality trips time crowd hnsw]

Each part works in a schema of its own, which it drops afterwards.
"""

import argparse
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median

import psycopg

from benchmarks import datasets
from benchmarks.metrics import print_table, recall_at
from benchmarks.relay import relayed
from benchmarks.stores import CachedEncoder, filled
from slm_core import Memory, Settings

# The lifecycle is random, and writes in the background, which would be counted as round trips.
STEADY = Settings(lifecycle=False)


@contextmanager
def scratch(server: str) -> Iterator[str]:
    schema = f"benchmark_{uuid.uuid4().hex}"
    try:
        yield f"{server}{'&' if '?' in server else '?'}schema={schema}"
    finally:
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE")


def ask(memory: Memory, store: datasets.Store, question: dict) -> list[str]:
    return [hit.id for hit in memory.recall(question["question"], now=store.now(question))]


def milliseconds(
    memories: list[Memory], store: datasets.Store, questions: list[dict]
) -> list[float]:
    """Each one's median. They take turns at each question, so a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in memories]
    for question in questions:
        for memory, own in zip(memories, times, strict=True):
            started = time.perf_counter()
            ask(memory, store, question)
            own.append(1_000 * (time.perf_counter() - started))
    return list(map(median, times))


def single_hop(store: datasets.Store) -> list[dict]:
    return [question for question in store.questions if question["kind"] == "single-hop"]


def quality(options: argparse.Namespace) -> None:
    rows = []
    for name in options.sets:
        outcomes = []
        for store in datasets.load(options.data, name):
            with (
                scratch(options.url) as url,
                filled(store, settings=STEADY) as file,
                filled(store, url, settings=STEADY) as server,
            ):
                for question in store.questions:
                    here, there = ask(file, store, question), ask(server, store, question)
                    scores = (recall_at(10, ids, question["evidence"]) for ids in (here, there))
                    outcomes.append((*scores, float(here == there)))
        rows.append([name, *map(mean, zip(*outcomes, strict=True))])
    print_table(["set", "R@10 SQLite", "R@10 Postgres", "share with the same hits"], rows)


def trips(options: argparse.Namespace) -> None:
    store = datasets.load(options.data, "locomo")[0]
    counts = {case: Counter() for case in ("first in a process", "warm", "after a write")}
    with (
        scratch(options.url) as url,
        relayed(url) as relay,
        filled(store, url) as writer,
        Memory(relay.url, scope=writer.scope, settings=STEADY) as warm,
    ):
        warm.count()
        for question in single_hop(store):
            counts["warm"][relay.count(partial(ask, warm, store, question))] += 1
            writer.add("Thanks, see you soon!", id="latest")
            counts["after a write"][relay.count(partial(ask, warm, store, question))] += 1
            with Memory(relay.url, scope=writer.scope, settings=STEADY) as cold:
                counts["first in a process"][relay.count(partial(ask, cold, store, question))] += 1
    print_table(
        ["single-hop recall", "round trips: questions"],
        ([case, dict(sorted(counted.items()))] for case, counted in counts.items()),
    )


def latency(options: argparse.Namespace) -> None:
    rows = []
    for store in datasets.load(options.data, "locomo"):
        with scratch(options.url) as url, filled(store) as file, filled(store, url) as server:
            here, there = milliseconds([file, server], store, single_hop(store))
        rows.append([store.name, here, there, there / here])
    print_table(["store", "SQLite ms", "Postgres ms", "ratio"], rows)


def crowd(options: argparse.Namespace) -> None:
    store, turns = datasets.load(options.data, "locomo")[0], cycle(datasets.filler(options.data))
    with (
        scratch(options.url) as empty,
        scratch(options.url) as crowded,
        filled(store, empty) as alone,
        filled(store, crowded) as among,
    ):
        for number in range(options.scopes):
            among.scoped(f"user/{number}").add_many(islice(turns, 200))
        warm = milliseconds([alone, among], store, single_hop(store))
        firsts = []
        for question in single_hop(store)[:20]:
            with Memory(empty, scope=alone.scope) as one, Memory(crowded, scope=one.scope) as other:
                firsts.append(milliseconds([one, other], store, [question]))
    cold = list(map(median, zip(*firsts, strict=True)))
    print_table(
        ["recall", "alone ms", f"among {options.scopes} scopes of 200 ms", "ratio"],
        ([name, *both, both[1] / both[0]] for name, both in {"warm": warm, "first": cold}.items()),
    )


def hnsw(options: argparse.Namespace) -> None:
    """One chat in a scope that is full of filler, with its vectors resident and in the database."""
    store = datasets.load(options.data, "locomo")[0]
    remote = Settings(lifecycle=False, resident_passages=0)
    with (
        scratch(options.url) as url,
        Memory(url, embedder=CachedEncoder(), settings=STEADY) as resident,
        Memory(url, settings=remote) as indexed,
        psycopg.connect(options.url, autocommit=True) as watcher,
    ):
        resident.add_many([*datasets.filler(options.data)[: options.filler], *store.items])
        started = time.perf_counter()
        indexed.recall("This starts the build.")
        ready = "SELECT 1 FROM pg_index WHERE indisvalid AND indexrelid::regclass::text LIKE %s"
        while not watcher.execute(ready, [f"{url.rpartition('=')[2]}.hnsw%"]).fetchone():
            time.sleep(0.5)
        print(f"\nThe index of {resident.count():,} took {time.perf_counter() - started:.0f} s.")
        memories = {"resident": resident, "HNSW": indexed}
        times = milliseconds([*memories.values()], store, store.questions)
        scores = [
            mean(recall_at(10, ask(memory, store, one), one["evidence"]) for one in store.questions)
            for memory in memories.values()
        ]
    print_table(["vectors", "R@10", "ms"], zip(memories, scores, times, strict=True))


PARTS = {"quality": quality, "trips": trips, "time": latency, "crowd": crowd, "hnsw": hnsw}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of sets")
    parser.add_argument("url", help="postgresql://user@host:port/database")
    parser.add_argument("--parts", nargs="+", default=PARTS, choices=PARTS)
    parser.add_argument("--sets", nargs="+", default=datasets.SETS)
    parser.add_argument("--scopes", type=int, default=1_000, help="in the crowd")
    parser.add_argument("--filler", type=int, default=40_000, help="turns in the large scope")
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
