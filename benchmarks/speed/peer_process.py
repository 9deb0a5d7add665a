"""Fills and times one peer in the peers' Python, and writes the samples to a JSON file.

The vectors that fill it are our encoder's, from the cache. Both encoders run the same model.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.speed.peers import PEERS
from benchmarks.speed.timing import Samples, sample, sample_in_turns
from benchmarks.speed.workload import ADD, Item, Workload, attributed
from benchmarks.stores import CachedEncoder

_FILL_SECONDS = 60
_BATCH = 5_000
_ADDS = 50


def fill(peer: Any, items: list[Item]) -> int:
    """Returns how many items the peer took before its time ran out."""
    encoder, deadline = CachedEncoder(), time.perf_counter() + _FILL_SECONDS
    for start in range(0, len(items), _BATCH):
        if time.perf_counter() > deadline:
            return start
        batch = items[start : start + _BATCH]
        encodings = encoder.encode_passages([attributed(item) for item in batch])
        peer.load(batch, [encoding.vector.tolist() for encoding in encodings])
    return len(items)


def measure(peer: Any, workload: Workload, ours: bool, seconds: float) -> dict[str, Samples]:
    fresh = [attributed(turn) for turn in workload.fresh[ours * _ADDS :][:_ADDS]]
    calls = peer.on(ours)
    add = calls.pop(ADD, None)
    samples = sample_in_turns(calls, workload.warm_up, workload.queries, seconds)
    return samples | ({ADD: sample(add, fresh, seconds)} if add else {})


def main(name: str, data: str, size: str, seconds: str, output: str) -> None:
    workload, peer = Workload(Path(data)), PEERS[name](Path(output).parent)
    held = fill(peer, workload.items(int(size)))
    samples = [measure(peer, workload, ours, float(seconds)) for ours in (False, True)]
    Path(output).write_text(json.dumps([held, *samples]))


if __name__ == "__main__":
    main(*sys.argv[1:])
