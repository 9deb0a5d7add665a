"""Speed and footprint of slm-memory and its peers, as Markdown tables. Needs Linux.

    python -m benchmarks.speed DATA --peers-python PATH --sizes 1000 100000 --work DIR

PATH is the Python of an environment with benchmarks/speed/requirements.txt. DIR keeps the filled
stores between runs: empty it after a change to what is stored. Run nothing else meanwhile.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.metrics import print_table
from benchmarks.speed import files, ours
from benchmarks.speed.peers import PEERS
from benchmarks.speed.timing import Samples
from benchmarks.speed.workload import ADD, FILTERED, RECALL, SCOPE, Workload
from slm_core import Memory

_SMALL = 10_000  # up to here, SLMStore and a scope among many are measured too
_FEWEST_FOR_P95 = 20


def times(samples: Samples, unit: float = 1, suffix: str = "") -> list[str]:
    """The median and, given enough samples, the 95th percentile."""
    middle, high = (f"{ms / unit:,.2f}{suffix}" for ms in np.percentile(samples, [50, 95]))
    return [middle, high if len(samples) >= _FEWEST_FOR_P95 else ""]


def compare(samples: dict[str, Samples], bare: Samples) -> None:
    units = median(bare), median(samples[RECALL])
    print_table(
        ["slm-memory", "median ms", "p95 ms", "median / bare", "p95 / bare", "/ recall", "calls"],
        (
            [name, *times(ms), *times(ms, units[0], "×"), times(ms, units[1], "×")[0], str(len(ms))]
            for name, ms in samples.items()
        ),
    )


def report_ours(given: argparse.Namespace, workload: Workload, size: int) -> dict[str, Samples]:
    kept = files.filled(given.work, workload, size)
    figures = {"disk bytes a turn": f"{kept.stat().st_size / size:,.0f}"}
    with ExitStack() as stack:
        bench = ours.Bench(stack.enter_context(files.copy_of(kept)), workload, given.seconds)
        elsewhere, touches = {}, {}
        if size <= _SMALL:
            crowd, among = files.crowded(kept, workload, given.scopes), f"among {given.scopes:,}"
            each = (crowd.stat().st_size - kept.stat().st_size) / (given.scopes - 1)
            figures["disk bytes for a scope of one turn"] = f"{each:,.0f}"
            crowd = stack.enter_context(files.copy_of(crowd))
            full, small = ours.Bench(crowd, workload, given.seconds).first_touches()
            touches = {f"first recall of this scope {among}": full, "of a one-turn scope": small}
            memory = stack.enter_context(Memory(crowd, scope=SCOPE))
            store = stack.enter_context(ours.langgraph_store(workload, size, given.work))
            elsewhere = {"LangGraph SLMStore": store, f"this scope {among}": ours.recall(memory)}
        searches = bench.searches(**elsewhere)
        start, resident = bench.new_processes()
        chat = bench.chat()
        bare_rate, *rates = bench.bulk_rates()
        figures["maintain"] = f"{bench.maintenance():.2f} s"
    figures["new process to first hit"] = f"{start:.2f} s"
    figures["peak resident memory"] = f"{resident:,.0f} MB"
    figures["bare encoder in bulk"] = f"{bare_rate:,.0f} turns/s"
    for store, rate in zip(("an empty store", "this store"), rates, strict=True):
        figures[f"bulk add to {store}"] = f"{rate:,.0f} turns/s, {rate / bare_rate:.0%} of that"

    compare(searches | touches, searches[ours.BARE])
    compare(chat, searches[ours.BARE])
    print_table(["slm-memory", "figure"], figures.items())
    return chat | searches


def peer_rows(
    given: argparse.Namespace, size: int, own: dict[str, Samples]
) -> Iterator[Sequence[str]]:
    for name in given.peers:
        with tempfile.TemporaryDirectory(dir=given.work) as folder:
            output = Path(folder, "samples.json")
            program = [given.peers_python, "-m", "benchmarks.speed.peer_process"]
            arguments = map(str, (name, given.data, size, given.seconds, output))
            process = subprocess.run([*program, *arguments], capture_output=True, text=True)
            if process.returncode:
                raise SystemExit(f"{name} failed:\n{process.stderr}")
            held, *by_encoder = json.loads(output.read_text())
        label = name if held == size else f"{name} (only {held:,} could be loaded in a minute)"
        for encoder, samples in zip(("sentence-transformers", "ours"), by_encoder, strict=True):
            for work in (work for work in (RECALL, FILTERED, ADD) if work in samples):
                ms = samples[work]
                slower = times(ms, median(own[work]), "×")[0]
                yield [label, encoder, work, *times(ms), slower, str(len(ms))]


def main() -> None:
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("data", type=Path, help="the folder of the sets")
    options.add_argument("--work", type=Path, required=True)
    options.add_argument("--sizes", type=int, nargs="+", default=[1_000, 100_000])
    options.add_argument("--scopes", type=int, default=10_000, help="in the crowded store")
    options.add_argument("--seconds", type=float, default=3, help="the budget of each row")
    options.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    choice = options.add_mutually_exclusive_group(required=True)
    choice.add_argument("--peers-python", metavar="PATH")
    choice.add_argument("--no-peers", action="store_true")
    given = options.parse_args()

    given.work.mkdir(parents=True, exist_ok=True)
    workload = Workload(given.data)
    for size in given.sizes:
        print(f"\n## {size:,} memories", flush=True)
        own = report_ours(given, workload, size)
        if given.peers_python:
            header = ["peer", "encoder", "work", "median ms", "p95 ms", "/ slm-memory", "calls"]
            print_table(header, peer_rows(given, size, own))
            print("\nOf the peers' adds, only mem0's reach the disk.")


if __name__ == "__main__":
    main()
