"""Relative claims as a 1-cochain on a graph of quantities. They agree when its class in H¹ is 0."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from math import isfinite
from typing import NamedTuple

import numpy as np

from slm_core.records import Floats

_TOLERANCE = 1e-7


class Difference(NamedTuple):
    """The claim `low <= x[head] - x[tail] <= high`."""

    tail: Hashable
    head: Hashable
    low: float
    high: float

    @property
    def estimate(self) -> float:
        finite = [bound for bound in (self.low, self.high) if isfinite(bound)]
        return sum(finite) / max(len(finite), 1)


class Harmonic(NamedTuple):
    part: Floats
    """h = b − Bx for the best-fitting x: the representative of b's class in H¹."""
    energy: float
    blame: Floats
    """The energy that dropping each claim would remove."""


def harmonic(claims: Sequence[Difference]) -> Harmonic:
    """The Hodge decomposition of the claims' estimates, with blame = h² / (1 − resistance)."""
    from scipy.sparse import coo_array, diags_array
    from scipy.sparse.linalg import cg

    vertices: dict[Hashable, int] = {}
    ends = [vertices.setdefault(end, len(vertices)) for claim in claims for end in claim[:2]]
    edges = np.arange(len(claims)).repeat(2)
    incidence = coo_array((np.tile([-1.0, 1.0], len(claims)), (edges, ends))).tocsr()
    laplacian = incidence.T @ incidence
    jacobi = diags_array(1 / np.maximum(laplacian.diagonal(), 1))

    def without_gradient(cochain: Floats) -> Floats:
        fit, _ = cg(laplacian, incidence.T @ cochain, M=jacobi, rtol=1e-10, atol=1e-10)
        return np.asarray(cochain - incidence @ fit)

    part = without_gradient(np.array([claim.estimate for claim in claims]))
    blame = np.zeros(len(claims))
    # A bridge has h = 0, so it is never a suspect, and 1 − R is never 0 here.
    for suspect in np.flatnonzero(np.abs(part) > _TOLERANCE).tolist():
        alone = np.eye(1, len(claims), suspect)[0]
        blame[suspect] = part[suspect] ** 2 / without_gradient(alone)[suspect]
    return Harmonic(part, float(part @ part), blame)


def impossible_cycles(claims: Sequence[Difference]) -> Iterator[list[int]]:
    """Cycles of claims that no values satisfy, each as positions with the likeliest culprit first.

    Each cycle's culprit is set aside before the next is sought, so the rest can all be true.
    """
    import networkx as nx

    graph: nx.MultiGraph[Hashable] = nx.MultiGraph()
    for place, claim in enumerate(claims):
        graph.add_edge(claim.tail, claim.head, place)
    # A cycle lies within one block, so each is searched, and blamed, apart from the others.
    for block in nx.biconnected_components(graph):
        places = sorted(place for *_, place in graph.subgraph(block).edges(keys=True))
        while cycle := _negative_cycle(claims, places):
            blames = harmonic([claims[place] for place in places]).blame.round(6)
            ranked = sorted(zip(blames.tolist(), places, strict=True), reverse=True)
            suspects = [place for _, place in ranked if place in cycle]
            yield suspects
            places.remove(suspects[0])


def _negative_cycle(claims: Sequence[Difference], places: list[int]) -> list[int]:
    """Bellman–Ford, on an arc of weight `high` along each claim and one of `-low` against it."""
    import networkx as nx

    arcs = [(claims[p].high, claims[p].tail, claims[p].head, p) for p in places]
    arcs += [(-claims[p].low, claims[p].head, claims[p].tail, p) for p in places]
    graph: nx.DiGraph[Hashable] = nx.DiGraph()
    # Of parallel arcs the tightest is added last, and stays.
    for weight, tail, head, place in sorted(arcs, key=lambda arc: -arc[0]):
        if isfinite(weight):
            graph.add_edge(tail, head, weight=weight + _TOLERANCE, place=place)
    source = object()
    graph.add_weighted_edges_from([(source, vertex, 0) for vertex in graph])
    if len(places) < 2 or not nx.negative_edge_cycle(graph):
        return []
    return [graph.edges[arc]["place"] for arc in pairwise(nx.find_negative_cycle(graph, source))]
