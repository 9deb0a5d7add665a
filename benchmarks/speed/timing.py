"""Times calls, within a budget for each cell of a table."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

Samples = list[float]
"""Milliseconds."""
Search = Callable[[str], Any]

_FEWEST_CALLS = 3
_TURN = 20


def timed(call: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    call(*arguments)
    return 1_000 * (time.perf_counter() - start)


def sample(call: Callable[[Any], object], inputs: Iterable[Any], seconds: float) -> Samples:
    """A time for each input, until the seconds are spent. Producing an input is not timed."""
    samples, deadline = [], time.perf_counter() + seconds
    for given in inputs:
        samples.append(timed(call, given))
        if len(samples) >= _FEWEST_CALLS and time.perf_counter() > deadline:
            break
    return samples


def sample_in_turns(
    searches: Mapping[str, Search], warm_up: str, queries: Sequence[str], seconds: float
) -> dict[str, Samples]:
    """They take turns at a few queries each, so that a busy spell slows them all alike."""
    if not all(search(warm_up) for search in searches.values()):
        raise RuntimeError("A search that finds nothing is not worth timing.")
    samples: dict[str, Samples] = {name: [] for name in searches}
    for start in range(0, len(queries), _TURN):
        for name, search in searches.items():
            if (left := seconds - sum(samples[name]) / 1_000) > 0:
                samples[name] += sample(search, queries[start : start + _TURN], left)
    return samples
