import numpy as np
import pytest
from scipy import stats

from slm_core.geometry import langevin, poincare
from slm_core.geometry.langevin import (
    DIMENSION,
    RATE,
    accessed,
    created,
    radius,
    reweighted,
    states,
)

PATHS = 2000


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def fresh(rng, importance=0.5):
    return created(np.zeros(PATHS), importance, rng)


def test_the_step_matches_a_worked_example(rng):
    anchor = created(0, 0.5, rng)
    anchor["r0"], anchor["g"], anchor["c"] = 0.5, 1, 31
    assert langevin.step_variance(anchor, np.array(30.0)) == pytest.approx(0.0504634, abs=1e-7)
    assert radius(anchor, 30) == pytest.approx(1.270807, abs=1e-6)


def test_the_exact_step_reaches_the_stationary_law(rng):
    scaled = radius(fresh(rng), 100_000) / np.sqrt(9 / DIMENSION)
    assert stats.kstest(scaled, stats.chi(DIMENSION).cdf).pvalue > 0.01


def test_the_geodesic_integrator_reaches_the_stationary_law(rng):
    width, points = 9 / DIMENSION, np.zeros((400, DIMENSION))
    # The bias is proportional to the step (6% at 0.05 days), so finish with short ones.
    for days in [0.05] * 200 + [0.004] * 1500:
        points = poincare.geodesic_step(points, width, days, rng)
    scaled = poincare.distance(np.zeros(DIMENSION), points) / np.sqrt(width)
    assert stats.kstest(scaled, stats.chi(DIMENSION).cdf).pvalue > 0.01


def test_the_integrator_and_the_exact_step_agree_while_the_well_widens(rng):
    anchors = fresh(rng)
    anchors["r0"], anchors["idle0"] = 1.0, 20
    narrowest, widest, patience = (value[0] for value in langevin.well(anchors))
    points = np.zeros((500, DIMENSION))
    points[:, 0] = np.tanh(1.0 / 2)
    for idle in np.arange(20, 24, 0.02):
        width = widest - (widest - narrowest) * np.exp(-idle / patience)
        points = poincare.geodesic_step(points, width, 0.02, rng)
    simulated = poincare.distance(np.zeros(DIMENSION), points)
    assert stats.ks_2samp(simulated, radius(anchors, 4)).pvalue > 0.01


def test_a_step_is_noncentral_chi_squared(rng):
    anchors = fresh(rng)
    anchors["r0"] = 0.5
    variance = langevin.step_variance(anchors, np.array(3.0))[0]
    law = stats.ncx2(DIMENSION, (np.exp(-RATE * 3) * 0.5) ** 2 / variance)
    assert stats.kstest(radius(anchors, 3) ** 2 / variance, law.cdf).pvalue > 0.01


def test_ninety_steps_have_the_law_of_one(rng):
    stepped = fresh(rng)
    for day in range(1, 91):
        stepped = reweighted(stepped, day, rng)
    assert stats.ks_2samp(radius(stepped, 90), radius(fresh(rng), 90)).pvalue > 0.01


@pytest.mark.parametrize(("importance", "days"), [(0.1, (4.5, 18, 72)), (0.5, (7, 29, 120))])
def test_half_of_idle_memories_have_left_each_state_by_its_median(rng, importance, days):
    for state, day in enumerate(days):
        assert np.mean(states(fresh(rng, importance), day) > state) == pytest.approx(0.5, abs=0.1)


def test_use_importance_and_relevance_each_hold_a_memory_in(rng):
    plain = fresh(rng)
    held = [accessed(plain, 0, rng), fresh(rng, 0.7), reweighted(plain, 0, rng, relevance=1)]
    assert all(radius(anchors, 60).mean() < 0.9 * radius(plain, 60).mean() for anchors in held)


def test_an_access_revives_an_archived_memory(rng):
    anchors = fresh(rng)
    assert np.mean(states(anchors, 730) == 3) > 0.95
    assert (states(accessed(anchors, 730, rng), 730) == 0).all()
    assert (anchors["accesses"] == 0).all()


def test_important_memories_are_never_archived(rng):
    pinned = reweighted(fresh(rng), 730, rng, importance=0.8)
    assert states(pinned, 730).max() == 2


def test_nothing_jumps_on_reweighting_or_when_the_clock_runs_backwards(rng):
    anchors = fresh(rng)
    moved = reweighted(anchors, 40, rng, importance=0.1)
    assert radius(moved, 40) == pytest.approx(radius(anchors, 40), abs=1e-5)
    assert radius(moved, 10) == pytest.approx(radius(moved, 40))
    assert (accessed(moved, 10, rng)["time"] == 40).all()
