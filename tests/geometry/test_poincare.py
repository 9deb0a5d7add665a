import numpy as np
import pytest
from numpy.testing import assert_allclose

from slm_core.geometry.poincare import conformal_factor, distance, exp_map, log_map, mobius_add


@pytest.fixture(params=[0.5, 0.999])
def points(request):
    """Three sets of points, out to the given norm."""
    rng = np.random.default_rng(3)
    directions = rng.standard_normal((3, 500, 3))
    directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
    return directions * request.param * rng.random((3, 500, 1)) ** 0.1


def test_the_distance_from_the_origin():
    assert distance(np.zeros(2), np.array([0.3, 0.4])) == pytest.approx(np.log(3))


def test_the_distance_is_a_metric(points):
    x, y, z = points
    assert (distance(x, x) == 0).all()
    assert_allclose(distance(x, y), distance(y, x))
    assert (distance(x, z) <= distance(x, y) + distance(y, z) + 1e-9).all()


def test_mobius_addition_has_an_identity_and_cancels_on_the_left(points):
    x, y, _ = points
    assert_allclose(mobius_add(np.zeros(3), x), x)
    assert_allclose(mobius_add(-x, mobius_add(x, y)), y, atol=1e-7)


def test_mobius_translation_keeps_distances(points):
    x, y, z = points
    assert_allclose(distance(mobius_add(z, x), mobius_add(z, y)), distance(x, y), atol=1e-6)


def test_exp_undoes_log_along_a_geodesic(points):
    x, y, _ = points
    tangent = log_map(x, y)
    assert_allclose(exp_map(x, tangent), y, atol=1e-7)
    assert_allclose(distance(x, exp_map(x, tangent / 2)), distance(x, y) / 2, atol=1e-6)
    assert_allclose(np.linalg.norm(tangent * conformal_factor(x), axis=-1), distance(x, y))
    assert_allclose(exp_map(x, log_map(x, x)), x)
