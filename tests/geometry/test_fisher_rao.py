import numpy as np
import pytest

from slm_core.geometry.fisher_rao import distance, printed_score, printed_variances


@pytest.mark.parametrize(
    ("mean", "deviation", "expected"), [(1, 1, 0.980258), (0, 2, 0.980258), (3, 2, 2.136237)]
)
def test_distances_from_the_standard_normal(mean, deviation, expected):
    gaussians = np.array([[0.0], [1], [mean], [deviation]])
    assert distance(*gaussians) == pytest.approx(expected, abs=1e-6)


def test_the_distance_is_a_metric():
    rng = np.random.default_rng(5)
    a, b, c = ((rng.normal(0, 2, (20_000, 2)), rng.lognormal(0, 1, (20_000, 2))) for _ in range(3))
    assert (distance(*a, *a) == 0).all()
    assert (distance(*a, *b) > 0).all()
    assert np.allclose(distance(*a, *b), distance(*b, *a))
    assert (distance(*a, *c) <= distance(*a, *b) + distance(*b, *c) + 1e-9).all()


def test_the_printed_score_matches_a_worked_example():
    means = np.array([[1.0, 0.0]])
    assert printed_variances(means)[0] == pytest.approx([0.05, 2])
    assert printed_score(np.array([0.0, 1.0]), means) == pytest.approx(np.exp(-20.5 / 15))


def test_the_printed_score_prefers_a_vague_memory_to_a_nearer_one():
    means, variances = np.array([[0.8, 0.6], [0.0, 1.0]]), np.array([[0.1, 0.1], [2, 2]])
    near, vague = printed_score(np.array([1.0, 0.0]), means, variances)
    assert vague > near
