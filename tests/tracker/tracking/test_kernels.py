"""Each tracking kernel against its naive twin, or where it searches, against a known answer."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests import naive, naive_tracking
from tracker import shapes
from tracker.contours.model import Pairs, Strokes
from tracker.scale.prior import UNKNOWN, Scale
from tracker.tracking import motion, regions, sightings
from tracker.tracking.claims import NOBODY, Claims
from tracker.tracking.rethreading import _nearest, rethreaded
from tracker.tracking.state import Contours

SHAPE = 80, 100
ANGLES = np.linspace(0, 2 * np.pi, 64, endpoint=False)
OVAL = np.column_stack([np.cos(ANGLES), np.sin(ANGLES) - 1]) / 2
OVALS = np.tile(OVAL, (5, 1, 1))
FULL = np.ones((18, 8), np.float32)
SCALE = Scale(np.array([0.02, 0.2, 25.0]), 0.16, 36.0, 0.4, 0.01)
PRIORITY = np.array([True, True, False, True, True])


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
        np.zeros(5, bool),
    )


def paint(poses, order):
    owners, cover = np.zeros(SHAPE, np.uint16), np.zeros(SHAPE, np.uint8)
    regions.paint_owners(order, OVALS, poses, PRIORITY, owners, cover)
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


@pytest.mark.parametrize("scale", [UNKNOWN, SCALE], ids=["no scale", "scale"])
def test_prediction(poses, random, scale):
    contours = Contours.at(poses, 0.0)
    contours.aspect[::2], contours.state[:, 4:] = 0.4, random.normal(0, 20, (5, 2))
    motion.start(contours)
    before, settling = (
        contours[np.arange(5)],
        (motion.WIDTH_SETTLES, motion.HEIGHT_SETTLES, motion.APPROACH_FADES),
    )
    motion.predict(contours, scale, 0.6, 0.2)
    for k, is_upright in enumerate(before.is_upright):
        wobble = motion.PERSON_WOBBLE if is_upright else motion.THING_WOBBLE
        prior = scale if is_upright and scale is SCALE else None
        state, covariance = naive_tracking.predicted(
            before.state[k], before.covariance[k], wobble, before.sizes[k], 0.6, 0.2, settling, prior
        )
        assert contours.state[k] == pytest.approx(state)
        assert contours.covariance[k] == pytest.approx(covariance)


def test_painting(poses, random):
    order = random.permutation(5)
    expected = naive_tracking.painted(shapes.placed(OVALS, poses), order, PRIORITY, SHAPE)
    assert np.array_equal(paint(poses, order), expected)


def test_inspecting(view, looks, poses, random):
    order, shares = random.permutation(5), np.zeros((5, 4))
    owners, cover = paint(poses, order)
    regions.inspect(view, looks, poses, order.argsort(), PRIORITY, owners, cover, shares, np.zeros(5))
    for k, pose in enumerate(poses):
        expected = naive_tracking.shares(view, looks.occupancy[k], pose, k, order, PRIORITY[k], owners, cover)
        assert shares[k] == pytest.approx(expected, abs=1e-5)


def test_remembering(view, looks, poses, random):
    owners, cover = paint(poses, random.permutation(5))
    before, elapsed = looks.colours.copy(), np.array([0.1, 0.2, 0.0, 0.5, 0.04])
    bands = np.zeros((5, 6, 4))
    regions.remember(view, looks, poses, owners, cover, elapsed, 1.0, bands)
    means = bands[bands[..., 3] > 0, 0] / bands[bands[..., 3] > 0, 3]
    assert len(means) > 6
    assert ((means >= 80) & (means < 120)).all()
    for k, pose in enumerate(poses):
        expected = naive_tracking.remembered(view, before[k], pose, owners == k + 1, cover, elapsed[k], 1.0)
        np.testing.assert_allclose(looks.colours[k], expected, atol=1e-3)


def test_placing_finds_two_who_overlap_by_their_colours(random):
    truth, view = np.array([[45.0, 66, 16, 36], [55, 58, 16, 36]]), blank_view()
    view.luma[22:58, 47:63], view.luma[30:66, 37:53] = 200, 60
    view.mask[:] = view.luma > 0
    colours = np.empty((2, 18, 8, 4), np.float32)
    colours[0], colours[1] = (60, 128, 128, 1), (200, 128, 128, 1)
    looks, ovals = regions.Looks(np.stack([FULL, FULL]), colours, np.zeros(2, bool)), OVALS[:2]
    poses = truth + random.choice([-4, 4], (2, 4)) * (1, 1, 0, 0)
    prior, sharpness = np.tile(np.diag([1 / 36, 1 / 36, 1, 1]), (2, 1, 1)), np.zeros((2, 4, 4))
    hidden, cover = np.zeros((2, 64), bool), np.zeros(SHAPE, np.uint8)
    regions.place(
        view,
        looks,
        regions.Scoring(background=np.float32(21)),
        np.arange(2),
        PRIORITY[:2],
        ovals,
        prior,
        poses,
        sharpness,
        hidden,
        cover,
    )
    assert poses == pytest.approx(truth, abs=2)
    assert (sharpness[:, 0, 0] > 0).all()
    near, far = shapes.placed(ovals, poses)
    assert not hidden[0].any()
    assert list(hidden[1]) == list(naive.encloses(near, np.floor(far) + 0.5))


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
    # Each contour is near a stretch of the strokes.
    near = abs(np.arange(40) - random.uniform(0, 40, (6, 1))) < 5
    weights = near * random.random((6, 40)) ** 2
    weights /= weights.sum(axis=0) + 0.05
    contour, stroke = np.nonzero(near)
    pairs = Pairs(np.cumsum([0, *near.sum(axis=1)]), contour, stroke, None, None, weights[near])
    expected = naive_tracking.claims(weights, sources, 9)
    for found, twin in zip(Claims.of(pairs, sources, 9)[1:], expected, strict=True):
        assert found == pytest.approx(twin)


def test_points_go_to_the_frames_pixels_and_stay_inside_it(random):
    points, moved = random.uniform(-20, 120, (50, 2)), np.empty((50, 2))
    sightings._to_frame(points.ravel(), (2, -1), 3, (300, 200), moved.ravel())
    assert moved == pytest.approx(np.clip(3 * np.add(points, (2, -1)), 0, (300, 200)))
