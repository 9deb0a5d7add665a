"""Times calls, within a budget for each cell of a table."""

import time
from collections.abc import Callable, Iterable
from typing import Any

Samples = list[float]
"""Milliseconds."""

_FEWEST_CALLS = 3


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


def sample_search(
    search: Callable[[str], Any], warm_up: str, queries: Iterable[str], seconds: float
) -> Samples:
    if not search(warm_up):
        raise RuntimeError("A search that finds nothing is not worth timing.")
    return sample(search, queries, seconds)
