"""Each of the background's kernels against its naive twin."""

import cv2
import numpy as np
import pytest

from tests import naive_background as naive
from tracker.background import empty_scene, gaussian, ghosts, light, shake
from tracker.blobs import Blobs
from tracker.picture import Picture

SHAPE, HALF = (44, 58), (22, 29)
TOLERANCE = gaussian.Tolerance(*np.float32([2.8, 9, 4, 0.01, 0.001]))


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def model(random):
    planes = [(0, 255, SHAPE), (90, 170, (2, *HALF)), (1, 60, SHAPE), (1, 30, HALF)]
    return gaussian.Gaussians(*(random.uniform(*plane).astype(np.float32) for plane in planes))


@pytest.fixture
def picture(model, random):
    return Picture(*(random.normal(mean, 12).clip(0, 255).astype(np.uint8) for mean in model[:2]))


@pytest.fixture
def gain(random):
    return random.uniform(0.8, 1.2, (6, SHAPE[1])).astype(np.float32)


def test_evidence(picture, model, gain):
    evidence = np.empty(SHAPE, np.uint8)
    gaussian.compare(picture, model, gain, TOLERANCE, evidence)
    assert abs(evidence + 0.5 - naive.evidence(picture, model, gain, TOLERANCE)).max() < 0.51


def test_learning(picture, model, gain, random):
    arguments = picture, model, gain, TOLERANCE, random.choice(np.uint8([0, 50, 255]), SHAPE), np.float32(0.2)
    expected = naive.learned(*arguments)
    gaussian.learn(*arguments)
    for plane, twin in zip(model, expected, strict=True):
        np.testing.assert_allclose(plane, twin, atol=1e-3)


def test_support(random):
    colours, votes = random.integers(0, 7, (9, 3, 50), np.uint8), random.random((9, 50), np.float32)
    support = np.zeros_like(votes)
    empty_scene._count_support(colours, votes, support)
    assert support == pytest.approx(naive.support(colours, votes), rel=1e-5)


@pytest.mark.parametrize(("start", "radius"), [((0, 0), 4), ((4, -3), 1)])
def test_the_search_for_a_shift(picture, random, start, radius):
    dx = random.integers(0, 2, 30)
    edges = np.column_stack([random.integers(6, 38, (30, 2)), dx, 1 - dx, random.choice([-60, 25, 90], 30)])
    found = shake._search(picture.luma, edges, *start, radius, 4)
    assert found == pytest.approx(naive.best_shift(picture.luma, edges, start, radius, 4))


def test_illusions_by_the_contrasts_across_borders(random):
    """The scene and the picture each have the blobs' edges, more or less sharply from place to place."""
    blobs = Blobs.of(
        mask := (cv2.GaussianBlur(random.normal(size=(200, 200)), (0, 0), 2) > 0.1).view(np.uint8)
    )
    sharpness = cv2.resize(random.uniform(0, 40, (5, 5, 2)), mask.shape)
    scene = (100 + mask * sharpness[..., 0]).astype(np.float32)
    luma = (random.normal(100, 3, mask.shape) + mask * sharpness[..., 1]).astype(np.uint8)
    found = np.array(ghosts.find_illusions(blobs, luma, scene))
    for blob, normals in enumerate(np.split(blobs.normals, blobs.starts[1:-1])):
        now, before, new, change = naive.border_contrasts(blobs.border(blob), normals, luma, scene)
        is_region = blobs.areas[blob] > 0
        assert list(found[:, blob]) == [is_region and now < 0.75 * before, is_region and new < 0.45 * change]
    assert found.any(axis=1).all()
    assert not found.all(axis=1).any()


def test_gains(model, random):
    luma = random.normal(16 + 0.7 * (model.luma - 16), 3).clip(0, 255).astype(np.uint8)
    pace, local = random.choice(np.uint8([0, 50, 255]), SHAPE), random.normal(0, 0.02, (8, 8))
    overall, tiles = naive.log_gains(luma, model.luma, pace, local)
    found = light._measure_gains(luma, model.luma, pace, local, np.zeros(light.BINS), np.zeros((2, 8, 8)))
    assert found == pytest.approx(overall, abs=1e-4)
    assert local == pytest.approx(tiles, abs=1e-4)
