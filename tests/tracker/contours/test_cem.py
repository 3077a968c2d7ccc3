"""Component-wise EM against the paper's equations, and the kernels that serve it against their twins."""

import numpy as np
import pytest

from tests import naive
from tracker.contours import cem
from tracker.contours.chains import _runs
from tracker.contours.edges import Edges
from tracker.contours.evidence import EdgeMap
from tracker.contours.model import Gains, Poses, Snakes, Strokes
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import make_snakes, outlines, radii, remember_ellipses, respace

ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
CENTRES = np.array([[30.0, 30.0], [44.0, 32.0], [33.0, 28.0]])


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def snakes(random):
    """Three that overlap, with some points hidden. The last is shorter, and open."""
    points = CENTRES[:, None] + 9 * CIRCLE + random.normal(0, 0.3, (3, 24, 2))
    snakes = Snakes.of(points, random.uniform(2, 3, 3), random.uniform(2, 3, 3))
    snakes.counts[2], snakes.closed[2] = 17, False
    snakes.hidden[:] = random.random((3, 24)) < 0.1
    snakes.remembered[:] = points + random.normal(0, 0.5, points.shape)
    snakes.proportions[:] = random.dirichlet([5] * 4)
    return snakes


@pytest.fixture
def strokes(random):
    """Round the first two. A few have no normals."""
    points = np.vstack(CENTRES[:2, None] + 10 * CIRCLE) + random.normal(0, 0.5, (48, 2))
    outward, starts = np.tile(CIRCLE, (2, 1)), np.append(0, np.cumsum([2, 3, 3, 4] * 4))
    outward[:8] = 0
    return Strokes(points, outward, starts, -8.0 * np.diff(starts))


def associated(snakes, strokes, alignment):
    pairs, scratch = cem.pair_up(snakes, strokes, np.full(3, 100.0)), cem.make_scratch(snakes)
    cem.associate(snakes, strokes, pairs, alignment, scratch)
    return pairs, scratch


@pytest.mark.parametrize("alignment", [0.0, 2.0])
def test_the_e_step_is_eqs_4_and_12(snakes, strokes, alignment):
    pairs, _ = associated(snakes, strokes, alignment)
    mixture = naive.Mixture(snakes, strokes, alignment)
    assert pairs.log_likelihood == pytest.approx(np.log(mixture.likelihoods).ravel(), rel=0.01)
    assert pairs.weight == pytest.approx(mixture.weights().ravel(), abs=0.01)


@pytest.mark.parametrize(
    "gains",
    [Gains(), Gains(0.2, 0.3, 0.1, 0.1, 0.8), Gains(tension=0.1, interaction=-0.2, max_step=0.2)],
    ids=["external", "all forces", "attracting and capped"],
)
def test_a_sweep_is_eqs_13_to_18(snakes, strokes, gains):
    pairs, scratch = associated(snakes, strokes, 2.0)
    mixture, before = naive.Mixture(snakes, strokes, 2.0), snakes.points.copy()
    furthest = cem.sweep(snakes, strokes, pairs, 2.0, gains, scratch)
    mixture.sweep(gains)
    # The kernel's exponential is only good to 0.005.
    assert snakes.points == pytest.approx(mixture.snakes.points, abs=0.15)
    assert abs(snakes.points - mixture.snakes.points).mean() < 0.02
    assert snakes.proportions == pytest.approx(mixture.snakes.proportions, abs=0.003)
    assert furthest == pytest.approx(np.linalg.norm(snakes.points - before, axis=2).max())


def test_a_sweep_of_poses_is_weighted_least_squares(snakes, strokes, random):
    values, root = np.column_stack([CENTRES, np.full((3, 2), 9.0)]), random.normal(0, 0.3, (3, 4, 4))
    poses = Poses(
        shapes=(snakes.points - CENTRES[:, None]) / 9,
        values=values,
        prior=values + random.normal(0, 1, (3, 4)),
        prior_precision=root @ root.swapaxes(1, 2) + 0.2 * np.eye(4),
        edge_precision=random.uniform(0.5, 1, 3),
        information=np.empty((3, 4, 4)),
    )
    pairs, scratch = associated(snakes, strokes, 3.0)
    mixture = naive.Mixture(snakes, strokes, 3.0)
    expected, information = map(np.array, zip(*mixture.sweep_poses(poses), strict=True))
    cem.sweep_poses(snakes, strokes, pairs, 3.0, poses, scratch)
    assert poses.values == pytest.approx(expected, abs=0.03)
    assert poses.information == pytest.approx(information, abs=0.05)
    assert snakes.points == pytest.approx(mixture.snakes.points, abs=0.05)


def test_pairs_are_the_boxes_that_meet_with_each_strokes_rivals_in_a_ring(snakes, strokes, random):
    reach = random.uniform(0, 3, 3)
    pairs = cem.pair_up(snakes, strokes, reach)
    expected = [
        (k, j)
        for k, line in enumerate(naive.Mixture(snakes, strokes, 0.0).lines)
        for j, stroke in enumerate(np.split(strokes.points, strokes.starts[1:-1]))
        if max(*(line.min(0) - stroke.max(0)), *(stroke.min(0) - line.max(0))) <= reach[k]
    ]
    assert list(zip(pairs.contour, pairs.stroke, strict=True)) == expected
    assert list(np.diff(pairs.starts)) == list(np.bincount(pairs.contour))
    for pair, stroke in enumerate(pairs.stroke):
        ring = {pair, pairs.rival[pair], pairs.rival[pairs.rival[pair]]}
        assert ring == set(np.flatnonzero(pairs.stroke == stroke))


def test_links_are_followed_into_chains_and_loops(random):
    tails, heads = random.integers(0, 30, (2, 70))
    order, run = _runs(tails, heads, 30)
    assert [list(order[run == n]) for n in range(run.max() + 1)] == naive.chains(tails, heads, 30)


@pytest.mark.parametrize("facing", [False, True])
def test_each_point_finds_the_edge_that_a_full_search_does(snakes, random, facing):
    pixels = np.argwhere(random.random((60, 60)) < 0.5)
    outward = naive.unit(random.normal(size=pixels.shape))
    edges = Edges(pixels + random.random(pixels.shape), outward, np.ones(len(pixels)))
    settings = SegmentSettings(alignment=2.0 * facing)
    evidence = EdgeMap(edges, (60, 60)).under(snakes, settings)
    slack = np.clip(0.1 * radii(snakes), 1.25 * settings.sigma, 4 * settings.sigma)
    for k, count in enumerate(snakes.counts):
        fits = naive.edge_fits(snakes.points[k, :count], snakes.closed[k], edges, slack[k], facing)
        assert evidence.fit[k, :count] == pytest.approx(fits.max(axis=1), abs=1e-6)
        assert list(evidence.edge[k, :count]) == list(np.where(fits.any(axis=1), fits.argmax(axis=1), -1))


@pytest.mark.parametrize("closed", [False, True])
def test_respacing_is_interpolation_by_length(random, closed):
    line = CIRCLE * random.uniform(10, 15, (24, 1))
    snakes = make_snakes(line[None], closed)
    respace(snakes, 3.0, 256)
    shares = np.linspace(0, 1, snakes.counts[0], endpoint=not closed)
    expected = naive.resampled(np.vstack([line, line[:1]]) if closed else line, shares)
    assert outlines(snakes)[0] == pytest.approx(expected, abs=1e-4)


def test_the_remembered_ellipse_has_the_moments_of_the_enclosed_pixels(random):
    ring = CIRCLE * random.uniform(12, 16, (24, 1)) @ [[1.3, 0.4], [0, 0.8]] + 30
    snakes = make_snakes(ring[None], closed=True)
    remember_ellipses(snakes, 0.0)
    grid = np.mgrid[0:60:0.4, 0:60:0.4].reshape(2, -1).T
    inside = grid[naive.encloses(ring, grid)]
    offsets = snakes.remembered[0, :24] - inside.mean(axis=0)
    deviations = np.sqrt((offsets @ np.linalg.inv(np.cov(inside.T)) * offsets).sum(axis=1))
    assert deviations == pytest.approx(2, rel=0.02)
