"""The paper's experiments, and pictures as users bring them."""

import cv2
import numpy as np
import pytest

from benchmarks import objects
from benchmarks.level_set_experiments import PAPER, blurred_star, four_shapes, noisy_aeroplane, overlap
from tracker.level_set.picture import segment_picture
from tracker.level_set.settings import LevelSetSettings
from tracker.raster import fill

pytestmark = pytest.mark.parametrize("method", ["particles", "geometric"])


def discs(shape, *circles):
    mask = np.zeros(shape, np.uint8)
    for x, y, radius in circles:
        cv2.circle(mask, (x, y), radius, 1, cv2.FILLED)
    return mask > 0


def paint(mask):
    return np.where(mask, 60, 190).astype(np.uint8)


@pytest.mark.parametrize("settings", [PAPER, LevelSetSettings()], ids=["means", "histograms"])
@pytest.mark.parametrize(
    ("render", "count", "least"), [(four_shapes, 4, 0.95), (blurred_star, 1, 0.85), (noisy_aeroplane, 1, 0.9)]
)
def test_the_papers_experiments_on_twenty_seeds(method, settings, render, count, least):
    for seed in range(20):
        image, truth = render(seed)
        found = segment_picture(image, method, settings=settings, seed=seed)
        assert len(found.contours) == count, seed
        assert overlap(found.mask, truth) > least, seed


def test_without_the_region_term_the_curve_passes_a_soft_boundary(method):
    assert not segment_picture(
        blurred_star(0).image, method, settings=LevelSetSettings(region_gain=0)
    ).contours


def test_diffusion_helps_on_a_noisy_picture(method):
    image, truth = noisy_aeroplane(0)
    raw = segment_picture(image, method, settings=LevelSetSettings(diffusion_steps=0))
    assert overlap(segment_picture(image, method).mask, truth) > overlap(raw.mask, truth)


def test_two_seeds_grow_and_merge_within_their_object_only(method):
    wanted, other = discs((120, 200), (70, 60, 40)), discs((120, 200), (160, 60, 20))
    found = segment_picture(paint(wanted | other), method, discs((120, 200), (50, 60, 8), (90, 60, 8)))
    assert len(found.contours) == 1
    assert overlap(found.mask, wanted) > 0.97


def test_a_scribble_is_enough_to_start_from(method):
    wanted, scribble = discs((480, 640), (300, 240, 90)), np.zeros((480, 640), np.uint8)
    cv2.line(scribble, (280, 230), (320, 250), 255, 2)
    assert overlap(segment_picture(paint(wanted), method, scribble).mask, wanted) > 0.97


def test_objects_come_largest_first_with_their_holes(method):
    ring = discs((120, 200), (130, 60, 42)) & ~discs((120, 200), (130, 60, 18))
    truth = ring | discs((120, 200), (40, 60, 15))
    found = segment_picture(paint(truth), method, truth)
    assert [len(contour.outline) for contour in found.contours] == [2, 1]
    outer, hole = found.contours[0].outline
    assert np.ptp(outer) > np.ptp(hole)
    for contour in found.contours:
        np.testing.assert_array_equal(fill(contour.outline, (200, 120)), found.labels == contour.id)


def test_uneven_light_is_no_object(method):
    truth = discs((240, 320), (200, 100, 25))
    rows, columns = np.mgrid[-1:1:240j, -1:1:320j]
    image = 180 - 30 * (rows**2 + columns**2) + 20 * columns - 70 * truth
    assert overlap(segment_picture(image.astype(np.uint8), method).mask, truth) > 0.95


def test_colour_alone_tells_an_object(method):
    truth = discs((90, 120), (60, 45, 22))
    image = np.where(truth[..., None], (60, 60, 200), (60, 130, 60)).astype(np.uint8)
    assert overlap(segment_picture(image, method).mask, truth) > 0.95


@pytest.mark.parametrize(("shape", "circle"), [((480, 640), (400, 200, 5)), ((1500, 2000), (350, 700, 400))])
def test_a_speck_and_a_large_object_cut_by_the_edge_are_found(method, shape, circle):
    truth = discs(shape, circle)
    assert overlap(segment_picture(paint(truth), method).mask, truth) > 0.85


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (5, 5, 1), (90, 120, 3), (90, 120, 4), (480, 640)])
@pytest.mark.parametrize("noise", [0, 8])
def test_a_blank_picture_has_no_objects(method, shape, noise):
    found = segment_picture(np.random.default_rng(0).normal(128, noise, shape).astype(np.uint8), method)
    assert found.contours == ()
    assert found.labels.shape == shape[:2]


def test_one_seed_gives_one_result_whoever_watches(method):
    image, seen = noisy_aeroplane(0).image, []
    watched = segment_picture(image, method, seed=3, watch=seen.append)
    np.testing.assert_array_equal(watched.labels, segment_picture(image, method, seed=3).labels)
    np.testing.assert_array_equal(seen[-1], watched.mask)
    assert seen[0].mean() > 0.75


@pytest.mark.parametrize(
    ("start", "message"),
    [(np.eye(4), "mask is 4×4, but the picture is 9×8"), (np.zeros((8, 9)), "some of the picture")],
)
def test_an_unusable_start_is_refused_with_its_cause(method, start, message):
    with pytest.raises(ValueError, match=message):
        segment_picture(np.zeros((8, 9), np.uint8), method, start)


@pytest.mark.usefixtures("data")
def test_photographs_are_segmented_as_well_as_the_manual_says(method):
    mean_iou, _ = objects.score(lambda image: segment_picture(image, method).mask, objects.photographs())
    assert mean_iou > 0.78
