"""Facts that a question needs but does not mention: those about its entities, and those between."""

from collections.abc import Hashable
from itertools import combinations
from math import log

import numpy as np

from slm_core.consistency.links import about
from slm_core.index.arrays import best
from slm_core.language.entities import possible_entities
from slm_core.language.terms import hashes
from slm_core.records import Floats, Ints, Mask
from slm_core.retrieval.pool import Pool
from slm_core.retrieval.search import Search
from slm_core.storage.protocol import Mark

_READ = 300  # characters of a query that are searched for names without capitals
_HOPS = 4
_WIDTH = 4  # facts followed at each hop
_TERMINALS = 4
_HUB = 50
_FEW_FACTS = 8
_NEIGHBOURHOOD = 200
_LEADING = 3  # a chain is lifted if it starts at one of this many best candidates
_LIFTED = 7
_STEP = 0.005


def add_bridges(pool: Pool) -> None:
    """Adds the facts about the query's entities, where those lead, and what joins the entities."""
    search = pool.search
    names = hashes([*search.query.entities, *possible_entities(search.query.text[:_READ].lower())])
    _, rows = _holders(search, about(names))
    frontier = np.unique(rows)
    frontier = frontier[best(search.meaning[frontier], _WIDTH)]
    if len(frontier):
        pool.add(frontier, "profile")
        _follow(pool, frontier, names)
    if search.query.type == "multi-hop" and (tree := _steiner_tree(search)):
        pool.add(np.array(tree), "bridge")
        pool.joining += tree


def connections(pool: Pool, logits: Floats) -> Floats:
    """Brings each link of a chain that starts near the top up behind that start."""
    lifted = logits.copy()
    leading = best(logits, _LEADING).tolist()
    reached = set(leading)
    for parent, child in pool.place_of_row[np.array(pool.links, np.intp)].tolist():
        if parent in reached and len(reached) < len(leading) + _LIFTED:
            reached.add(child)
            lifted[child] = max(lifted[child], lifted[parent] - _STEP)
    joining = pool.place_of_row[pool.joining[:_LIFTED]]
    lifted[joining] = np.maximum(lifted[joining], logits.max() - _STEP)
    return lifted - logits


def _follow(pool: Pool, frontier: Ints, asked: Ints) -> None:
    """From each fact to the facts about the names in it, as long as they may be what is asked."""
    search = pool.search
    index = search.index
    covered = {row: _matched(search, row) for row in frontier.tolist()}
    for _ in range(_HOPS - 1):
        passages = index.passages_of(frontier)
        holders, names = index.passages.entities.held_by(passages)
        fresh = ~np.isin(names, asked)
        which, rows = _holders(search, about(names[fresh]))
        parents = index.passages.rows[passages[holders[fresh][which]]]
        # A long question may put its last step in any words. A short one must mention it.
        blind = (np.bincount(which)[which] <= _FEW_FACTS) & (search.query.type == "multi-hop")
        found = []
        for step in best(search.meaning[rows], _HUB).tolist():
            parent, row = int(parents[step]), int(rows[step])
            own = _matched(search, row)
            if (
                row not in covered
                and len(found) < _WIDTH
                and (blind[step] or own - covered[parent])
            ):
                covered[row] = covered[parent] | own
                pool.links.append((parent, row))
                found.append(row)
        if not found:
            return
        frontier, asked = np.array(found), np.concatenate([asked, names])
        pool.add(frontier, "bridge")


def _matched(search: Search, row: int) -> set[int]:
    return set(search.matches.terms[search.matches.rows == row].tolist())


def _holders(search: Search, names: Ints) -> tuple[Ints, Ints]:
    """Which of the names occur in which current memories."""
    which, passages = search.index.passages.entities.find(names)
    rows = search.index.passages.rows[passages]
    usable: Mask = search.allowed[rows]
    if search.as_of is None:
        usable &= search.index.catalog.marks[rows] & Mark.SUPERSEDED.value == 0
    return which[usable], rows[usable]


def _steiner_tree(search: Search) -> list[int]:
    """The facts that join the query's entities most cheaply, if no single memory does."""
    names = hashes(search.query.entities)
    which, rows = _holders(search, names)
    frequency = np.bincount(which, minlength=len(names))
    known = np.flatnonzero((frequency > 0) & (frequency <= _HUB))[:_TERMINALS]
    if len(known) < 2 or np.bincount(rows[np.isin(which, known)]).max() >= len(known):
        return []
    around = {name: _surroundings(search, name) for name in names[known].tolist()}
    meeting = [
        pair
        for pair in combinations(around, 2)
        if {name for name, _ in around[pair[0]]} & {name for name, _ in around[pair[1]]}
    ]
    if not meeting:
        return []

    import networkx as nx

    graph: nx.Graph[Hashable] = nx.Graph()
    for edges in around.values():
        graph.add_edges_from(
            (name, (row,), {"weight": cost}) for (name, row), cost in edges.items()
        )
    graph = graph.subgraph(nx.node_connected_component(graph, meeting[0][0]))
    tree = nx.approximation.steiner_tree(graph, [name for name in around if name in graph])
    return sorted(node[0] for node in tree if isinstance(node, tuple))


def _surroundings(search: Search, name: int) -> dict[tuple[int, int], float]:
    """Edges from names to the facts within two hops of this name, each costing 1 + ln df."""
    index, names = search.index, np.array([name])
    for _ in range(2):
        which, rows = _holders(search, names)
        rows = np.unique(rows[np.bincount(which)[which] <= _HUB])[:_NEIGHBOURHOOD]
        passages = index.passages_of(rows)
        holders, names = index.passages.entities.held_by(passages)
        held = set(zip(holders.tolist(), names.tolist(), strict=True))
        # Only a memory that makes a claim about one of its names says how they are related.
        marked = zip(holders.tolist(), about(names).tolist(), strict=True)
        is_fact = np.isin(holders, [holder for holder, mark in marked if (holder, mark) in held])
        rows, names = index.passages.rows[passages[holders[is_fact]]], names[is_fact]
    frequency = np.bincount(_holders(search, names)[0], minlength=len(names))
    found = zip(names.tolist(), rows.tolist(), frequency.tolist(), strict=True)
    return {(name, row): 1 + log(count) for name, row, count in found if 0 < count <= _HUB}
