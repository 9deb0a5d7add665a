import random
from itertools import combinations, combinations_with_replacement, product
from math import inf

import numpy as np
import pytest
from scipy.optimize import linprog

from slm_core.geometry.cohomology import Difference, harmonic, impossible_cycles
from slm_core.geometry.sheaf import Stalk, in_conflict, kappa


def lives(city):
    return Stalk(city, holds=True, closed=True)


def not_in(city):
    return Stalk(city, holds=False, closed=False)


def exact(tail, head, difference):
    return Difference(tail, head, difference, difference)


def triangle(closing):
    return [exact("B", "A", 2), exact("C", "B", 3), exact("A", "C", closing)]


def test_kappa_of_known_pairs():
    assert kappa(lives("Paris"), lives("London")) == pytest.approx(1)
    assert kappa(lives("Paris"), not_in("Paris")) == pytest.approx(1)
    assert kappa(lives("Paris"), not_in("London")) == 0
    assert kappa(lives("Paris"), lives("Paris")) == 0
    assert kappa(Stalk("tea", True, False), Stalk("coffee", True, False)) is None


@pytest.mark.parametrize("single_valued", [True, False])
def test_some_edge_is_in_conflict_exactly_when_no_world_fits(single_valued):
    claims = [Stalk(v, holds, holds and single_valued) for v in "abc" for holds in (True, False)]
    worlds = [dict(zip("abc", truths, strict=True)) for truths in product([0, 1], repeat=3)]
    worlds = [world for world in worlds if not single_valued or sum(world.values()) <= 1]
    for size in (2, 3, 4):
        for some in combinations_with_replacement(claims, size):
            fits = any(all(world[c.value] == c.holds for c in some) for world in worlds)
            assert fits != any(in_conflict(u, v) for u, v in combinations(some, 2))


def test_harmonic_part_of_a_triangle():
    found = harmonic(triangle(0))
    assert found.part == pytest.approx([5 / 3] * 3)
    assert found.energy == pytest.approx(25 / 3)
    assert harmonic(triangle(-5)).energy == pytest.approx(0)
    assert harmonic(triangle(0)[:2]).energy == pytest.approx(0)
    assert harmonic([exact("A", "B", -2), *triangle(0)[1:]]).energy == pytest.approx(25 / 3)


@pytest.mark.parametrize("seed", range(10))
def test_blame_is_the_energy_removed_and_finds_a_planted_error(seed):
    chance = random.Random(seed)
    x = [chance.uniform(0, 50) for _ in range(5)]
    claims = [exact(u, v, x[v] - x[u]) for u, v in combinations(range(5), 2)]
    assert list(impossible_cycles(claims)) == []
    wrong = chance.randrange(len(claims))
    claims[wrong] = exact(*claims[wrong][:2], claims[wrong].low + 7)

    found = harmonic(claims)
    for place in range(len(claims)):
        without = harmonic(claims[:place] + claims[place + 1 :])
        assert found.blame[place] == pytest.approx(found.energy - without.energy, abs=1e-6)
    for vertex in range(5):
        signs = [(claim.head == vertex) - (claim.tail == vertex) for claim in claims]
        assert np.dot(signs, found.part) == pytest.approx(0, abs=1e-6)
    assert [cycle[0] for cycle in impossible_cycles(claims)] == [wrong]


@pytest.mark.parametrize("seed", range(60))
def test_cycles_agree_with_linear_programming(seed):
    chance, claims, rows, limits = random.Random(seed), [], [], []
    for _ in range(chance.randint(3, 7)):
        (tail, head), low = chance.sample(range(4), 2), chance.randint(-4, 3)
        claims.append(Difference(tail, head, low, low + chance.choice([0, 2, 5, inf])))
        row = np.eye(4)[head] - np.eye(4)[tail]
        rows += [row, -row]
        limits += [min(claims[-1].high, 1000), -low]
    feasible = linprog(np.zeros(4), A_ub=rows, b_ub=limits, bounds=(None, None)).success
    assert feasible == (not list(impossible_cycles(claims)))
