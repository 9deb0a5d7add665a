"""The names that a scope mentions most, joined where one memory mentions both."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import combinations
from statistics import fmean, mode
from typing import Any

import networkx as nx

from slm_core.language.entities import entities
from slm_core.language.terms import bare, words

_NODES = 40
_EDGES_PER_NODE = 3
_FURTHEST = 4
_SAMPLED_MENTIONS = 20
_LONGEST_LABEL = 40
_MID_SENTENCE = re.compile(r"[\w,] ")
_MID_SHARE = 0.2
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")
_POSSESSIVE = re.compile(r"['’]s$")


def entity_graph(texts: Sequence[str]) -> dict[str, list[Any]]:
    mentions = _mentions(texts)
    names = nlargest(_NODES, mentions, lambda name: len(mentions[name]))
    edges = _strongest_ties([mentions[name] for name in names])
    nodes = [
        {"name": name[:_LONGEST_LABEL], "memories": sorted(mentions[name]), "x": x, "y": y}
        for name, (x, y) in zip(names, _layout(len(names), edges), strict=True)
    ]
    return {"nodes": nodes, "edges": edges}


def _mentions(texts: Sequence[str]) -> dict[str, set[int]]:
    """The texts that mention each name. A capital that mostly starts sentences names no one."""
    found = defaultdict(set)
    sampled: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for at, text in enumerate(texts):
        names = entities(text)
        for name in names:
            found[name].add(at)
        if wanted := [name for name in names if len(found[name]) <= _SAMPLED_MENTIONS]:
            for name, spelling, is_mid_sentence in _spellings(text, wanted):
                sampled[name].append((spelling, is_mid_sentence))
    spelled = {name: mode(spelling for spelling, _ in seen) for name, seen in sampled.items()}
    sure = {name for name, seen in sampled.items() if fmean(mid for _, mid in seen) >= _MID_SHARE}
    uncapitalised = Counter(word for text in texts for word in _LOWER_CASE_WORD.findall(text))
    mentions: dict[str, set[int]] = defaultdict(set)
    for name in spelled:
        tail = name.partition(" ")[2]
        if (name in sure or tail) and uncapitalised[name] < len(found[name]):
            meant = tail if tail in sure and name not in sure else name  # as in "Called Marta"
            mentions[spelled[meant]] |= found[name]
    return mentions


def _spellings(text: str, names: Sequence[str]) -> Iterator[tuple[str, str, bool]]:
    found = list(words(text))
    places = defaultdict(list)
    for at, word in enumerate(found):
        if word.group()[0].isupper():
            places[bare(word.group())].append(at)
    for name in names:
        parts = name.split(" ")
        for at in places[parts[0]][:_SAMPLED_MENTIONS]:
            run, start = found[at : at + len(parts)], found[at].start()
            if [bare(word.group()) for word in run] == parts:
                is_mid_sentence = bool(_MID_SENTENCE.fullmatch(text[max(start - 2, 0) : start]))
                yield name, _POSSESSIVE.sub("", text[start : run[-1].end()]), is_mid_sentence


def _strongest_ties(members: Sequence[set[int]]) -> list[tuple[int, int, int]]:
    """Each name's few closest ties, with how many memories make them. All would be a hairball."""
    pairs = combinations(range(len(members)), 2)
    ties = [(a, b, shared) for a, b in pairs if (shared := len(members[a] & members[b]))]
    ties.sort(key=lambda tie: -(tie[2] ** 2) / (len(members[tie[0]]) * len(members[tie[1]])))
    kept: set[tuple[int, int, int]] = set()
    for node in range(len(members)):
        kept.update([tie for tie in ties if node in tie[:2]][:_EDGES_PER_NODE])
    return sorted(kept)


def _layout(count: int, edges: Sequence[tuple[int, int, int]]) -> list[list[float]]:
    """Points in -1..1, as far apart as they are in the graph."""
    graph: nx.Graph[int] = nx.empty_graph(count)
    graph.add_edges_from(edge[:2] for edge in edges)
    hops = dict(nx.all_pairs_shortest_path_length(graph, cutoff=_FURTHEST))
    distances = {a: {b: hops[a].get(b, _FURTHEST) for b in graph} for a in graph}
    points = nx.kamada_kawai_layout(graph, dist=distances)
    return [[round(float(value), 3) for value in points[node]] for node in graph]
