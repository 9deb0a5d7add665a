"""Direct conflicts, as the failure of statements to be a section of a cellular sheaf.

A statement's stalk has a coordinate for each value of its slot that it decides. Two statements in
a slot share an edge, whose stalk is the values that either names and both decide.
"""

from collections.abc import Hashable
from typing import NamedTuple

TAU = 0.45


class Stalk(NamedTuple):
    """Sets `value` to 1 if it `holds` and else to 0. If `closed`, every other value is 0."""

    value: Hashable
    holds: bool
    closed: bool

    def decides(self, value: Hashable) -> bool:
        return self.closed or value == self.value

    def restrict(self, edge: list[Hashable]) -> list[float]:
        return [float(self.holds and value == self.value) for value in edge]


def kappa(u: Stalk, v: Stalk) -> float | None:
    """κ = |ρu − ρv|² / (|ρu|² + |ρv|² + ε): the coboundary's relative size. None with no edge."""
    named = dict.fromkeys((u.value, v.value))
    edge = [value for value in named if u.decides(value) and v.decides(value)]
    if not edge:
        return None
    left, right = u.restrict(edge), v.restrict(edge)
    coboundary = [a - b for a, b in zip(left, right, strict=True)]
    return _energy(coboundary) / (_energy(left) + _energy(right) + 1e-9)


def in_conflict(u: Stalk, v: Stalk) -> bool:
    return (kappa(u, v) or 0.0) > TAU


def _energy(cochain: list[float]) -> float:
    return sum(x * x for x in cochain)
