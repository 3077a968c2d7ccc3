"""Each tracking kernel against its naive twin, or where it searches, against a known answer."""

from array import array
from types import SimpleNamespace

import numpy as np
import pytest

from tests import naive, naive_tracking
from tracker.contours.model import Pairs, Snakes, Strokes
from tracker.tracking import lives, motion, regions, shapes, sightings, trails, vacancies
from tracker.tracking.claims import NOBODY, Claims
from tracker.tracking.figures import Figures
from tracker.tracking.inner_edges import with_inner_edges
from tracker.tracking.rethreading import _nearest, rethreaded
from tracker.tracking.scale import Scale

SHAPE = 80, 100
ANGLES = np.linspace(0, 2 * np.pi, 64, endpoint=False)
OVAL = np.column_stack([np.cos(ANGLES), np.sin(ANGLES) - 1]) / 2
OVALS = np.tile(OVAL, (5, 1, 1))
FULL = np.ones((18, 8), np.float32)
SCALE = Scale(np.array([0.02, 0.2, 25.0]), 10.0, 36.0, 0.01, 0.4, 0.25, OVAL, FULL)


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def poses(random):
    """Five that overlap each other and the picture's edges."""
    poses = random.uniform((30, 40, 20, 30), (70, 75, 40, 60), (5, 4))
    poses[:2, :2] = (3.3, 25.1), (95.2, 90.7)
    return poses


@pytest.fixture
def view(random):
    luma, chroma = random.integers(80, 120, SHAPE, np.uint8), random.integers(120, 130, (2, 40, 50), np.uint8)
    return regions.View(luma, chroma, *((random.random(SHAPE) < p).view(np.uint8) for p in (0.85, 0.3)))


@pytest.fixture
def looks(random):
    return regions.Looks(
        random.random((5, 18, 8), np.float32),
        random.random((5, 18, 8, 4), np.float32) * np.float32([255, 255, 255, 1]),
    )


def paint(poses, order):
    owners, cover = np.zeros(SHAPE, np.uint16), np.zeros(SHAPE, np.uint8)
    regions.paint_owners(order, OVALS, poses, owners, cover)
    return owners, cover


def blank_view():
    luma, mask, blind = np.zeros((3, *SHAPE), np.uint8)
    return regions.View(luma, np.full((2, 40, 50), 128, np.uint8), mask, blind)


def test_placing_and_unplacing(poses):
    points = shapes.placed(OVALS, poses)
    assert points == pytest.approx(poses[:, None, :2] + OVALS * poses[:, None, 2:])
    assert shapes.unplaced(points, poses) == pytest.approx(OVALS)


def test_even_spacing(random):
    ring = random.uniform(0, 50, (9, 2)).repeat(2, axis=0)
    expected = naive.resampled(np.vstack([ring, ring[:1]]), np.arange(64) / 64)
    assert shapes.evenly_spaced(ring[None])[0] == pytest.approx(expected)


def test_smoothing(random):
    rows = random.uniform((0, 0.1, 0, 0, 10, 30), (3, 1, 20, 20, 15, 40), (40, 6))
    for time in (-0.1, 1.5, 3.0):
        expected = naive_tracking.smoothed_box(rows[:30, 0], rows[:30, 1], rows[:30, 2:], time, 0.3)
        assert trails._smoothed(array("d", rows[:30].ravel()), time, 0.3) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("scale", [None, SCALE], ids=["no scale", "scale"])
def test_prediction(poses, random, scale):
    figures = Figures.newborn(poses, 0.0)
    figures.is_person[::2], figures.state[:, 4:] = True, random.normal(0, 20, (5, 2))
    motion.start(figures)
    before = figures[np.arange(5)]
    motion.predict(figures, scale, 0.6, 0.2)
    for k, is_person in enumerate(before.is_person):
        wobble, prior = (motion.PERSON_WOBBLE, scale) if is_person else (motion.THING_WOBBLE, None)
        state, covariance = naive_tracking.predicted(
            before.state[k], before.covariance[k], wobble, before.sizes[k], 0.6, 0.2, prior
        )
        assert figures.state[k] == pytest.approx(state)
        assert figures.covariance[k] == pytest.approx(covariance)


def test_painting(poses, random):
    order = random.permutation(5)
    expected = naive_tracking.painted(shapes.placed(OVALS, poses), order, SHAPE)
    assert np.array_equal(paint(poses, order), expected)


def test_inspecting(view, looks, poses, random):
    order, shares = random.permutation(5), np.zeros((5, 4))
    owners, cover = paint(poses, order)
    regions.inspect(view, looks, poses, order.argsort(), owners, cover, shares)
    for k, pose in enumerate(poses):
        expected = naive_tracking.shares(view, looks.occupancy[k], pose, k, order, owners, cover)
        assert shares[k] == pytest.approx(expected, abs=1e-5)


def test_remembering(view, looks, poses, random):
    owners, cover = paint(poses, random.permutation(5))
    before, elapsed = looks.colours.copy(), np.array([0.1, 0.2, 0.0, 0.5, 0.04])
    regions.remember(view, looks, poses, owners, cover, elapsed, 1.0)
    for k, pose in enumerate(poses):
        expected = naive_tracking.remembered(view, before[k], pose, owners == k + 1, cover, elapsed[k], 1.0)
        np.testing.assert_allclose(looks.colours[k], expected, atol=1e-3)


def test_placing_finds_two_who_overlap_by_their_colours(random):
    truth, view = np.array([[45.0, 66, 16, 36], [55, 58, 16, 36]]), blank_view()
    view.luma[22:58, 47:63], view.luma[30:66, 37:53] = 200, 60
    view.mask[:] = view.luma > 0
    colours = np.empty((2, 18, 8, 4), np.float32)
    colours[0], colours[1] = (60, 128, 128, 1), (200, 128, 128, 1)
    looks, ovals = regions.Looks(np.stack([FULL, FULL]), colours), OVALS[:2]
    poses = truth + random.choice([-4, 4], (2, 4)) * (1, 1, 0, 0)
    prior, sharpness = np.tile(np.diag([1 / 36, 1 / 36, 1, 1]), (2, 1, 1)), np.zeros((2, 4, 4))
    hidden, cover = np.zeros((2, 64), bool), np.zeros(SHAPE, np.uint8)
    regions.place(view, looks, regions.Scoring(), np.arange(2), ovals, prior, poses, sharpness, hidden, cover)
    assert poses == pytest.approx(truth, abs=2)
    assert (sharpness[:, 0, 0] > 0).all()
    near, far = shapes.placed(ovals, poses)
    assert not hidden[0].any()
    assert list(hidden[1]) == list(naive.encloses(near, np.floor(far) + 0.5))


def test_judging_a_vacancy(view, looks, poses):
    owners, cover = paint(poses, np.arange(5))
    fit, scale = SimpleNamespace(owners=owners, cover=cover), SCALE._replace(occupancy=looks.occupancy[0])
    for k, pose in enumerate(poses):
        explained = naive_tracking.painted(shapes.placed(OVALS, poses), np.delete(range(5), k), SHAPE)[1] > 0
        expected = naive_tracking.vacancy(view.mask, view.blind, explained, scale.occupancy, pose)
        assert vacancies.judge(view, fit, scale, pose, k)[1:] == pytest.approx(expected, abs=1e-5)


def test_the_vacancy_is_where_somebody_stands_unexplained(random):
    view, (x, feet) = blank_view(), random.integers(45, 70, 2)
    height = round(SCALE.height_at(x, feet))
    view.mask[feet - height : feet, x - 22 : x + 8] = 1
    fit = SimpleNamespace(owners=np.zeros(SHAPE, np.uint16), cover=np.zeros(SHAPE, np.uint8))
    fit.owners[:, : x - 8] = fit.cover[:, : x - 8] = 1
    box = np.array([x - 22, feet - height, x + 8, feet], float)
    assert vacancies.best_vacancy(view, fit, SCALE, box).pose == pytest.approx([x, feet, 16, height], abs=2.5)
    fit.cover[:] = 1
    assert vacancies.best_vacancy(view, fit, SCALE, box) is None


def test_inner_edges(view, poses, random):
    sizes = random.uniform(40, 100, 5)
    snakes = Snakes.of(shapes.placed(OVALS, poses), np.ones(5), np.ones(5))
    snakes.hidden[:] = random.random((5, 64)) < 0.05
    none = Strokes(np.empty((0, 2)), np.empty((0, 2)), np.zeros(1, np.int64), np.empty(0))
    rings = zip(snakes.points, snakes.hidden, sizes, strict=True)
    expected = np.array([point for ring in rings for point in naive_tracking.inner_edges(*ring, view)])
    assert len(expected) > 20
    assert with_inner_edges(none, snakes, sizes, view).points == pytest.approx(expected)


def test_the_nearest_point(random):
    for point in random.normal(size=(10, 2)):
        assert _nearest(OVAL, *point) == np.linalg.norm(OVAL - point, axis=1).argmin()


@pytest.mark.parametrize("is_anothers", [False, True])
def test_a_contour_is_threaded_through_a_hollow_unless_it_is_anothers(is_anothers):
    poses = np.array([[50.0, 70, 30, 60], [50, 70, 5, 20]])
    contours = shapes.placed(OVALS[:2], poses)
    border, hollow = contours[0].copy(), np.arange(6, 10)
    border[12:20, 1] -= 20
    strokes = Strokes(border, np.zeros((64, 2)), np.arange(0, 65, 2), np.zeros(32))
    owners = np.zeros(32, np.int64)
    owners[hollow] = 1 if is_anothers else NOBODY
    claims = SimpleNamespace(sources=np.zeros(32, np.int64), owners=owners)
    thread, too_few = rethreaded(contours, poses, strokes, claims)
    expected = contours[0] if is_anothers else border
    assert np.array_equal(thread[:64], expected)
    assert (thread[64:] == thread[63]).all()
    assert np.array_equal(too_few[:64], contours[1])


def test_claims(random):
    sources = np.sort(random.integers(0, 8, 40))
    # Each contour is near a stretch of the strokes, of which the last five are inner edges.
    near = abs(np.arange(45) - random.uniform(0, 45, (6, 1))) < 5
    weights = near * random.random((6, 45)) ** 2
    weights /= weights.sum(axis=0) + 0.05
    contour, stroke = np.nonzero(near)
    pairs = Pairs(np.cumsum([0, *near.sum(axis=1)]), contour, stroke, None, None, weights[near])
    expected = naive_tracking.claims(weights[:, :40], sources, 9)
    for found, twin in zip(Claims.of(pairs, sources, 9)[1:], expected, strict=True):
        assert found == pytest.approx(twin)


def test_watching(random):
    figures = Figures.newborn(random.uniform(1, 30, (300, 4)), 0.0)
    figures.id[::2], figures.shared_for[:] = 1, 0.5
    figures.seen_at[:] = random.choice([4.9, 4.7, 4.0, 3.0], 300)
    shares, alone = random.uniform(0.2, 1, (300, 4)).cumprod(axis=1), random.random(300) < 0.5
    before = figures[np.arange(300)]
    fit = SimpleNamespace(shares=shares, claims=SimpleNamespace(alone=alone))
    verdict = lives.watch(figures, fit, 8.0, 5.0, 0.1)
    seen, survives = naive_tracking.verdict(before, shares, 8.0, 5.0)
    assert np.array_equal(verdict, [seen, survives, (figures.id > 0) & (seen != (before.seen_at == 4.9))])
    assert figures.seen_at == pytest.approx(np.where(seen, 5, before.seen_at))
    assert figures.seen_for == pytest.approx(0.1 * seen)
    assert figures.alone_for == pytest.approx(0.1 * alone)
    assert figures.shared_for == pytest.approx(0.6 * ~alone)


def test_points_go_to_the_frames_pixels_and_stay_inside_it(random):
    points, moved = random.uniform(-20, 120, (50, 2)), np.empty((50, 2))
    sightings._to_frame(points.ravel(), (2, -1), 3, (300, 200), moved.ravel())
    assert moved == pytest.approx(np.clip(3 * np.add(points, (2, -1)), 0, (300, 200)))
