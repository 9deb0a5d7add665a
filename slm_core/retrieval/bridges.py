"""Facts that a question needs but does not mention: those about its entities, and those between."""

import re
from collections.abc import Hashable
from itertools import combinations
from math import log

import numpy as np

from slm_core.consistency.links import ASKED_BY, as_subjects, is_link, short_phrases
from slm_core.index.arrays import best
from slm_core.language.terms import fold
from slm_core.records import USER, Floats, Ints
from slm_core.retrieval.pool import Pool
from slm_core.retrieval.search import Search
from slm_core.storage.protocol import Mark

_READ = 300  # characters of a query that are searched for names without capitals
_HOPS = 4
_WIDTH = 4  # facts followed at each hop
_FEW_FACTS = 8
_HUB = 50
_TERMINALS = 4
_NEIGHBOURHOOD = 200
_LEADING = 3  # a chain is lifted if it starts at one of this many best candidates
_LIFTED = 7
_STEP = 0.005
_ANSWER = 3.0
_SELF = re.compile(r"\b(?:i|we|the user)\b|\bmy (?:employer|occupation|profession)")


def add_bridges(pool: Pool) -> None:
    """Adds the facts about the query's entities, where those lead, and what joins the entities."""
    search, query = pool.search, pool.search.query
    plain = fold(query.text[:_READ])
    mentioned = list(dict.fromkeys([*query.entities, *short_phrases(plain)]))
    owners = [USER, *mentioned] if _SELF.search(plain) else mentioned
    asked = [attribute for attribute, wording in ASKED_BY.items() if wording.search(plain)]
    slots = [f"{owner}/{attribute}" for attribute in asked for owner in owners]
    names = as_subjects(slots + mentioned)
    which, rows = _holders(search, np.concatenate([names, names + 1]))
    # The channels already choose among the many facts about a hub.
    telling = (np.bincount(which)[which] <= _HUB) | (which < len(slots))
    if not telling.any():
        return
    answers, subjects, values = (
        _likeliest(search, rows[telling & role])
        for role in (which < len(slots), which < len(names), which >= len(names))
    )
    pool.answers = answers
    frontier = np.array([*answers, *subjects, *values], np.intp)
    pool.add(frontier, "profile")
    _follow(pool, frontier, set(names.tolist()))
    # Most questions name a speaker, and few ask how that speaker is tied to the other names.
    joins = len(query.entities) > 1 and (query.type == "multi-hop" or not search.subjects.names)
    if joins and (tree := _steiner_tree(search)):
        pool.add(np.array(tree), "bridge")
        pool.joining += tree


def profile_answers(pool: Pool) -> Floats:
    """A bonus for the current facts that have the very entity and attribute asked for."""
    return _ANSWER * np.isin(pool.rows, pool.answers)


def connections(pool: Pool, logits: Floats) -> Floats:
    """Brings each link of a chain that starts near the top up behind that start."""
    lifted = logits.copy()
    reached = set(best(logits, _LEADING).tolist())
    for parent, child in pool.place_of_row[np.array(pool.links, np.intp)].tolist():
        if parent in reached and len(reached) < _LEADING + _LIFTED:
            reached.add(child)
            lifted[child] = max(lifted[child], lifted[parent] - _STEP)
    joining = pool.place_of_row[pool.joining[:_LIFTED]]
    lifted[joining] = np.maximum(lifted[joining], logits.max() - _STEP)
    return lifted - logits


def _follow(pool: Pool, frontier: Ints, visited: set[int]) -> None:
    """From each fact to the others that share a name with it, while they may be what is asked."""
    search = pool.search
    covered = {row: _matched(search, row) for row in frontier.tolist()}
    for _ in range(_HOPS - 1):
        parents, links = _links_of(search, frontier)
        fresh = np.array([name not in visited for name in (links & ~1).tolist()], bool)
        parents, links = parents[fresh], links[fresh]
        if not len(links):
            return
        visited.update((links & ~1).tolist())
        which, rows = _holders(search, np.concatenate([links & ~1, links | 1]))
        # A long question may word a step from value to subject anyhow. Other steps must be named.
        forward = (which < len(links)) & (links[which % len(links)] & 1 == 1)
        blind = forward & (np.bincount(which)[which] <= _FEW_FACTS)
        blind &= search.query.type == "multi-hop"
        found: list[int] = []
        for step in best(search.meaning[rows] + blind, _FEW_FACTS * _WIDTH).tolist():
            parent, row = int(parents[which[step] % len(links)]), int(rows[step])
            if row not in covered and len(found) < _WIDTH:
                own = _matched(search, row)
                if blind[step] or own - covered[parent]:
                    covered[row] = covered[parent] | own
                    pool.links.append((parent, row))
                    found.append(row)
        frontier = np.array(found, np.intp)
        pool.add(frontier, "bridge")


def _likeliest(search: Search, rows: Ints) -> list[int]:
    return sorted(set(rows.tolist()), key=lambda row: (-search.meaning[row], -row))[:_WIDTH]


def _matched(search: Search, row: int) -> set[int]:
    return set(search.matches.terms[search.matches.rows == row].tolist())


def _holders(search: Search, links: Ints) -> tuple[Ints, Ints]:
    """Which of the links occur in which current memories."""
    which, passages = search.index.passages.entities.find(links)
    rows = search.index.passages.rows[passages]
    usable = search.allowed[rows]
    if search.as_of is None:
        usable &= search.index.catalog.marks[rows] & Mark.SUPERSEDED.value == 0
    return which[usable], rows[usable]


def _links_of(search: Search, rows: Ints) -> tuple[Ints, Ints]:
    """Which of the rows hold which links."""
    passages = search.index.passages_of(rows)
    holders, entries = search.index.passages.entities.held_by(passages)
    kept = np.flatnonzero(is_link(entries))[:_NEIGHBOURHOOD]
    return search.index.passages.rows[passages[holders[kept]]], entries[kept]


def _facts_with(search: Search, names: Ints) -> tuple[Ints, Ints]:
    """The facts in which these names have either role, leaving out hubs."""
    which, rows = _holders(search, np.concatenate([names, names + 1]))
    which = which % max(len(names), 1)
    kept = np.bincount(which)[which] <= _HUB
    return names[which[kept]], rows[kept]


def _steiner_tree(search: Search) -> list[int]:
    """The facts that join the query's entities most cheaply, if no single fact does."""
    names, rows = _facts_with(search, as_subjects(search.query.entities))
    terminals = list(dict.fromkeys(names.tolist()))[:_TERMINALS]
    direct = [set(rows[names == name].tolist()) for name in terminals]
    if len(terminals) < 2 or set.intersection(*direct):
        return []
    around = {name: _surroundings(search, name) for name in terminals}
    reach = {name: {other for other, _ in edges} for name, edges in around.items()}
    # A neighbourhood is cut short, so even a terminal may be missing from its own.
    terminals = [name for name in terminals if name in reach[name]]
    joined = [one for one, other in combinations(terminals, 2) if reach[one] & reach[other]]
    if not joined:
        return []

    import networkx as nx

    graph: nx.Graph[Hashable] = nx.Graph()
    for edges in around.values():
        graph.add_edges_from((name, (row,)) for name, row in sorted(edges))
    for name in set.union(*reach.values()):
        for fact in graph[name]:
            graph.edges[name, fact]["weight"] = 1 + log(len(graph[name]))
    graph = graph.subgraph(nx.node_connected_component(graph, joined[0]))
    tree = nx.approximation.steiner_tree(graph, [name for name in terminals if name in graph])
    return sorted(node[0] for node in tree if isinstance(node, tuple))


def _surroundings(search: Search, name: int) -> set[tuple[int, int]]:
    """The edges between names and facts within two facts of this name."""
    edges: set[tuple[int, int]] = set()
    names = np.array([name])
    for _ in range(2):
        rows, links = _links_of(search, np.unique(_facts_with(search, np.unique(names))[1]))
        names = links & ~1
        edges.update(zip(names.tolist(), rows.tolist(), strict=True))
    return edges
