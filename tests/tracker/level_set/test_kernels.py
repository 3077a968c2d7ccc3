"""Each kernel against its naive twin, and against what geometry says."""

import cv2
import numpy as np
import pytest
from scipy import stats

from tests import naive_level_set as naive
from tracker.level_set.band import HALF_WIDTH, Curve
from tracker.level_set.diffusion import diffuse, edge_stopping
from tracker.level_set.evidence import bridge_gaps, new_texture
from tracker.level_set.flow import STEPS_PER_ROUND, gradient_term
from tracker.level_set.geometric import GeometricFlow
from tracker.level_set.particles import ParticleFilter, draw_noise
from tracker.level_set.region import Histograms
from tracker.level_set.settings import LevelSetSettings
from tracker.level_set.territory import Territory
from tracker.level_set.zero_level import zero_level
from tracker.raster import fill


def hills(seed, shape=(14, 17)):
    """A smooth random plane, whose zero level has several parts and meets the edge."""
    rough = np.random.default_rng(seed).normal(size=shape).astype(np.float32)
    return cv2.GaussianBlur(rough, (0, 0), 1.3) * 3


def forces(seed, shape):
    random = np.random.default_rng(seed)
    return random.uniform(0.1, 1, shape).astype(np.float32), random.uniform(-1, 1, shape).astype(np.float32)


def disc(radius):
    rows, columns = np.mgrid[-32:32, -32:32]
    return Curve((radius - np.hypot(rows + 0.3, columns + 0.6)).astype(np.float32))


def radius_of(curve):
    return np.sqrt(curve.inside.sum() / np.pi)


def take_step(flow, curve, edges, region):
    motion = np.empty(len(curve.band), np.float32)
    gradient_term(curve.psi, curve.band, edges, flow.inflation, flow.smoothing, motion)
    flow.step(curve.psi, curve.band, motion, flow.measure(curve.band, edges, region))


@pytest.mark.parametrize("shape", [(1, 9, 11), (3, 9, 11), (1, 1, 5), (3, 4, 1)])
def test_diffusion_and_edges_match_the_naive_ones(shape):
    picture = np.random.default_rng(0).uniform(0, 60, shape).astype(np.float32)
    np.testing.assert_allclose(diffuse(picture, 3, 10.0), naive.diffuse(picture, 3, 10.0), atol=1e-3)
    np.testing.assert_allclose(edge_stopping(picture, 10.0), naive.edge_stopping(picture, 10.0), atol=1e-5)


def test_diffusion_removes_noise_and_keeps_an_edge():
    step = np.repeat(np.float32([50, 200]), 20) * np.ones((1, 40, 1), np.float32)
    smooth = diffuse(step + np.random.default_rng(0).normal(0, 5, step.shape), 10, 10.0)
    assert (smooth - step).std() < 1.5
    assert (smooth[0, :, 20] - smooth[0, :, 19]).min() > 140


def test_edge_stopping_halves_at_the_stated_gradient():
    rows, columns = np.mgrid[:5, :5].astype(np.float32)
    assert edge_stopping((6 * rows + 8 * columns)[None], 10.0)[2, 2] == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(5))
def test_reinitialisation_matches_the_naive_one(seed):
    curve = Curve(hills(seed))
    for levels in (hills(seed), curve.psi.copy()):
        psi, band = naive.reinitialise(levels, HALF_WIDTH)
        np.testing.assert_allclose(curve.psi, psi, atol=2e-4)
        assert sorted(map(tuple, curve.band.tolist())) == sorted(band)
        curve.reinitialise()


def test_reinitialisation_does_not_move_the_curve():
    curve = Curve(hills(0))
    for _ in range(50):
        curve.reinitialise()
    np.testing.assert_array_equal(curve.inside, hills(0) > 0)


@pytest.mark.parametrize("speed", [-0.7, 0.0, 0.7])
def test_a_geometric_step_is_equation_5(speed):
    curve, settings = Curve(hills(1)), LevelSetSettings()
    edges, region = forces(2, curve.psi.shape)
    flow = GeometricFlow(settings, speed)
    expected = naive.geometric_step(
        curve.psi,
        curve.band.tolist(),
        edges,
        region,
        time_step=flow.smoothing / (settings.alpha * settings.smoothness),
        alpha=settings.alpha,
        v=speed,
        epsilon=settings.smoothness,
        gamma=settings.region_gain,
        beta=1,
    )
    take_step(flow, curve, edges, region)
    np.testing.assert_allclose(curve.psi, expected, atol=1e-3)


@pytest.mark.parametrize(("particles", "noise"), [(1300, 0.3), (1300, 0.05), (10, 1.0)])
def test_three_look_ups_equal_the_filter_run_particle_by_particle(particles, noise):
    curve = Curve(hills(3))
    edges, region = forces(4, curve.psi.shape)
    flow = ParticleFilter(LevelSetSettings(particles=particles, noise=noise), -0.6, seed=5)
    draws = (
        np.random.default_rng(6).permutation(draw_noise(particles, noise, np.random.default_rng(5))).tolist()
    )
    for _ in range(STEPS_PER_ROUND):
        motion = np.empty(len(curve.band), np.float32)
        gradient_term(curve.psi, curve.band, edges, flow.inflation, flow.smoothing, motion)
        expected = curve.psi.copy()
        for (y, x), change in zip(curve.band.tolist(), motion.tolist(), strict=True):
            measurement = flow.gain * float(region[y, x] * edges[y, x])
            expected[y, x] = naive.filter_particles(float(curve.psi[y, x]), change, measurement, draws)
        flow.step(curve.psi, curve.band, motion, flow.measure(curve.band, edges, region))
        np.testing.assert_allclose(curve.psi, expected, atol=1e-5)


@pytest.mark.parametrize("reach", [0, 1, 3, 5, 20])
def test_bridging_matches_the_naive_one(reach):
    evidence = np.random.default_rng(0).integers(0, 256, (14, 17), np.uint8)
    expected = naive.bridge_gaps(evidence, reach)
    bridge_gaps(evidence, reach)
    np.testing.assert_array_equal(evidence, expected)


@pytest.mark.parametrize("share", [0, 0.3, 0.7, 1])
def test_the_zero_level_passes_between_the_pixels_inside_and_outside(share):
    inside = np.random.default_rng(0).random((14, 17)) < share
    rings = zero_level(inside, 3, 5)
    np.testing.assert_array_equal(fill(rings, (20, 19)), np.pad(inside, ((5, 0), (3, 0))))
    assert {(x - 3, y - 5) for ring in rings for x, y in ring} <= naive.crossings(inside)


def test_straight_stretches_of_the_zero_level_have_no_points_between_their_ends():
    (ring,) = zero_level(np.tri(20, dtype=bool), 0, 0)
    assert len(ring) == 6


def test_a_pixel_is_open_to_the_foremost_contour_over_it_or_else_to_the_nearest_in_reach():
    territory, square = Territory((40, 70)), np.array([(0, 0), (15, 0), (15, 15), (0, 15)]) + 10.5
    staked = [territory.stake(square + np.array([x, 0]), place, 0.25) for place, x in enumerate([0, 10, 31])]
    middle_rows = [territory.open_to(near)[12] for near in staked]
    columns = [np.arange(70)[near.window[1]][row] for near, row in zip(staked, middle_rows, strict=True)]
    assert [(row.min(), row.max()) for row in columns] == [(6, 19), (20, 38), (38, 60)]


@pytest.mark.parametrize(("channels", "bins"), [(1, 20), (3, 10)])
def test_histograms_match_the_naive_ones(channels, bins):
    picture, inside = np.array([128 + 60 * hills(seed) for seed in range(channels)]), hills(0) + hills(7) > 0
    expected = naive.compare_histograms(picture, inside, 0.5, bins)
    np.testing.assert_allclose(Histograms(picture, bins).compare(inside, 0.5), expected, atol=1e-3)


def test_texture_counts_for_a_pixel_where_it_is_new_and_against_it_where_it_is_the_scenes():
    scene, flat = 128 + 80 * hills(0), np.full((14, 17), 128, np.float32)
    assert new_texture(0.6 * scene, scene).mean() < -0.5
    assert new_texture(flat, scene).mean() > 0.4
    assert not new_texture(0.6 * flat, flat).any()


def test_the_draws_follow_the_gibbs_density():
    draws = draw_noise(1300, 0.3, np.random.default_rng(0))
    assert (np.diff(draws) > 0).all()
    assert stats.kstest(draws, stats.laplace(scale=0.3).cdf).statistic <= 1 / 1300


@pytest.mark.parametrize("speed", [-1.0, 1.0])
def test_a_disc_inflates_or_shrinks_at_the_stated_speed(speed):
    flow, curve = GeometricFlow(LevelSetSettings(smoothness=0), speed), disc(16)
    flow.evolve(curve, np.ones_like(curve.psi), np.zeros_like(curve.psi), rounds=8)
    assert radius_of(curve) - 16 == pytest.approx(8 * STEPS_PER_ROUND * flow.inflation, rel=0.2)


def test_curvature_takes_area_at_a_steady_rate():
    flow, curve = GeometricFlow(LevelSetSettings(), 0.0), disc(16)
    flow.evolve(curve, np.ones_like(curve.psi), np.zeros_like(curve.psi), rounds=40)
    lost = 16**2 - radius_of(curve) ** 2
    assert lost == pytest.approx(2 * 40 * STEPS_PER_ROUND * flow.smoothing, rel=0.25)
