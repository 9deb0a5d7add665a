import numpy as np
import pytest

from slm_core.geometry.hopfield import energy, refine


@pytest.fixture
def rows():
    rows = np.random.default_rng(11).standard_normal((200, 64))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("beta", [0.1, 4, 32, 5000])
def test_the_energy_never_rises(rows, beta):
    query = rows[:5].mean(axis=0)
    for _ in range(5):
        refined = refine(query, rows, beta)
        assert energy(refined, rows, beta) <= energy(query, rows, beta) + 1e-12
        query = refined


def test_half_a_pattern_recalls_the_whole(rows):
    half = np.where(np.arange(64) < 32, rows[0], 0)
    assert refine(half / np.linalg.norm(half), rows) @ rows[0] > 0.99


def test_an_empty_store_leaves_the_query_alone(rows):
    assert (refine(rows[0], rows[:0]) == rows[0]).all()
