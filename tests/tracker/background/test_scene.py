"""The empty scene, its light, its shake and its blind spots, against known answers."""

import cv2
import numpy as np
import pytest

from tracker.background.blind_spots import BlindSpots
from tracker.background.empty_scene import piece_together
from tracker.background.ghosts import find_illusions, genuineness
from tracker.background.light import Light
from tracker.background.samples import Sample
from tracker.background.shake import Landmarks, steadied
from tracker.blobs import Blobs
from tracker.picture import Picture
from tracker.strokes import cut_strokes

SHAPE = 120, 160
EVERYWHERE = np.full(SHAPE, 255, np.uint8)


def tiled(seed=0, low=60, high=180):
    tiles = np.random.default_rng(seed).integers(low, high, (17, 23), np.uint8)
    return cv2.resize(tiles, SHAPE[::-1], interpolation=cv2.INTER_NEAREST)


def grey(luma):
    return Picture(luma, np.full((2, 60, 80), 128, np.uint8))


def test_someone_who_stands_most_of_the_time_is_left_out():
    scene, samples = tiled(low=100, high=140), []
    for x in [*range(0, 96, 8), *[96] * 28]:
        samples.append(grey(scene.copy()))
        samples[-1].luma[40:80, x : x + 14] = 40
        samples[-1].chroma[1, 20:40, x // 2 : x // 2 + 7] = 190
    assert np.median([sample.luma[60, 100] for sample in samples]) == 40
    model = piece_together([Sample(0.0, sample) for sample in samples])[0]
    assert np.mean(abs(model.luma - scene)[40:80, 96:110] > 5) < 0.05
    assert np.mean(abs(model.chroma - 128) > 5) < 0.001


@pytest.mark.parametrize("ever_leaves", [False, True])
def test_ground_under_a_known_person_is_taken_from_when_they_were_away(ever_leaves):
    empty, taken = np.full((2, *SHAPE), 120, np.uint8)
    taken[40:80, 50:70] = 40
    samples = [Sample(0.0, grey(taken), np.array([[46.0, 36, 74, 84]]))] * 20
    model, is_known = piece_together(samples + [Sample(0.0, grey(empty))] * 6 * ever_leaves)
    assert is_known[10, 10]
    assert is_known[60, 60] == ever_leaves
    assert (model.luma[60, 60] == 120) == ever_leaves


def test_the_variance_is_that_of_the_noise():
    random = np.random.default_rng(0)
    model = piece_together(
        [Sample(0.0, grey(random.normal(100, 5, SHAPE).round().astype(np.uint8))) for _ in range(40)]
    )[0]
    assert np.sqrt(np.median(model.luma_variance)) == pytest.approx(5, rel=0.2)


@pytest.mark.parametrize("gain", [0.4, 1.0, 1.25])
def test_exposure_is_measured_past_a_large_object(gain):
    scene = tiled().astype(np.float32)
    luma = (16 + gain * (scene - 16)).round().astype(np.uint8)
    luma[:, :60] = 30
    assert Light(SHAPE).measure(luma, scene, EVERYWHERE) == pytest.approx(gain, rel=0.01)


def test_a_cloud_dims_only_its_own_side():
    scene, light, cloud = tiled().astype(np.float32), Light(SHAPE), np.linspace(0.85, 1, SHAPE[1])
    for _ in range(5):
        light.measure((16 + cloud * (scene - 16)).round().astype(np.uint8), scene, EVERYWHERE)
    assert abs(light.gain - cloud).max() < 0.02


@pytest.mark.parametrize("shift", [(0, 0), (1, 0), (-3, 2), (4, -4)])
def test_shake_is_found_in_other_light_and_undone(shift):
    scene = tiled()
    landmarks = Landmarks(scene.astype(np.float32))
    shaken = np.roll(scene, shift, axis=(1, 0))
    assert landmarks.locate((0.8 * shaken).astype(np.uint8), (0, 0), EVERYWHERE) == shift
    assert np.array_equal(steadied(grey(shaken), shift).luma[4:-4, 4:-4], scene[4:-4, 4:-4])


def test_another_view_is_not_taken_for_shake():
    landmarks = Landmarks(tiled().astype(np.float32), trusted=True)
    assert landmarks.locate(cv2.resize(tiled(1)[:70, :90], SHAPE[::-1]), (0, 0), EVERYWHERE) is None


def test_a_ghost_has_its_edge_in_the_background():
    empty, mask = np.full(SHAPE, 120, np.uint8), np.zeros(SHAPE, np.uint8)
    mask[40:80, 50:70] = 1
    blobs, occupied = Blobs.of(mask), empty - 60 * mask
    assert np.ravel(find_illusions(blobs, occupied, empty.astype(np.float32))).tolist() == [False, False]
    assert np.ravel(find_illusions(blobs, empty, occupied.astype(np.float32))).tolist() == [True, False]
    strokes, _ = cut_strokes(blobs, np.array([40.0]), 0.14, SHAPE)
    assert genuineness(strokes, occupied, empty.astype(np.float32)).mean() > 0.9
    assert genuineness(strokes, empty, occupied.astype(np.float32)).mean() < -0.9


def test_a_pole_is_a_blind_spot_and_a_wide_gap_is_not():
    spots, traffic, pole = BlindSpots(SHAPE), np.zeros(SHAPE, np.uint8), np.zeros(SHAPE, np.uint8)
    traffic[40:80, 20:90] = traffic[40:80, 130:150] = pole[40:80, 50:56] = 1
    for count in range(15):
        assert not spots.mask.any()
        spots.count(traffic - pole, 40.0, count / 5)
    assert np.array_equal(spots.mask, pole)
