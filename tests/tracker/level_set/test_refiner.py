"""The refinement stage, on drawn evidence."""

import cv2
import numpy as np
import pytest

from benchmarks.level_set_experiments import overlap
from tracker.level_set.refiner import Refiner
from tracker.level_set.settings import LevelSetSettings
from tracker.picture import Picture
from tracker.raster import fill

SIZE = 480, 400


@pytest.fixture(params=["particles", "geometric"])
def refine(request):
    """Masks for each contour, given the evidence as a share of certainty. By default it is also darker."""
    refiner = Refiner(LevelSetSettings(), request.param, seed=0)

    def masks(certainty, contours, luma=None, scene=160, redness=0):
        noise = np.random.default_rng(0).normal(0, 12, SIZE[::-1])
        evidence = np.clip(20 + 235 * certainty + noise, 0, 255).astype(np.uint8)
        scene = np.full(SIZE[::-1], scene, np.float32)
        chroma = np.full((2, *SIZE[::-1]), 128 + redness, np.uint8)[:, ::2, ::2].copy()
        picture = Picture((scene - 80 * certainty if luma is None else luma).astype(np.uint8), chroma)
        return [fill(rings, SIZE) for rings in refiner.refine(picture, scene, evidence, contours)]

    return masks


def person(x, top, height):
    """Someone in mid-stride."""
    mask = np.zeros(SIZE[::-1], np.uint8)
    limbs = [((0, 0.08), (0, 0.09), 0.14), ((0, 0.27), (0, 0.5), 0.2)]
    limbs += [((side * 0.05, 0.55), (side * 0.17, 0.96), 0.08) for side in (-1, 1)]
    for *ends, thickness in limbs:
        points = [(round(x + across * height), round(top + down * height)) for across, down in ends]
        cv2.line(mask, *points, 1, round(thickness * height))
    return mask > 0


def paving():
    return 160 + 100 * cv2.GaussianBlur(np.random.default_rng(1).normal(0, 0.5, SIZE[::-1]), (0, 0), 1)


def contour(x, top, height):
    corners = [(0, 0), (0.13, 0.2), (0.14, 1), (-0.14, 1), (-0.13, 0.2)]
    return np.array(corners) * height + (x, top)


@pytest.mark.parametrize("height", [40, 80, 320])
def test_limbs_and_the_gap_between_them_are_recovered_at_any_size(refine, height):
    truth = person(200, 40, height)
    (seen,) = refine(truth, [contour(200, 40, height)])
    assert overlap(seen, truth) > 0.93
    assert not seen[40 + round(0.9 * height), 200]


def test_a_shirt_that_matches_the_ground_opens_no_hole(refine):
    evidence = person(200, 40, 120).astype(float)
    evidence[75:95, 194:206] = 0
    (seen,) = refine(evidence, [contour(200, 40, 120)])
    assert seen[75:95, 194:206].all()


def test_a_shadow_is_shed(refine):
    truth, scene = person(200, 40, 120), paving()
    shadow = cv2.ellipse(np.zeros(SIZE[::-1], np.uint8), (250, 155), (35, 6), 0, 0, 360, 1, -1) > truth
    luma = np.where(truth, 70, np.where(shadow, 0.6, 1) * scene)
    (seen,) = refine(truth | shadow, [contour(200, 40, 120)], luma, scene)
    assert overlap(seen, truth) > 0.85
    assert seen[shadow].mean() < 0.2


def test_a_leg_with_little_evidence_is_recovered_by_its_colour(refine):
    truth = person(200, 40, 120)
    certainty = truth.astype(float)
    certainty[115:, 200:] *= 0.3
    (seen,) = refine(certainty, [contour(200, 40, 120)], np.where(truth, 135, 160), redness=12 * truth)
    assert seen[115:, 200:][truth[115:, 200:]].mean() > 0.8


def test_someone_who_differs_from_the_ground_in_hue_alone_is_outlined(refine):
    truth = person(200, 40, 120)
    (seen,) = refine(truth, [contour(200, 40, 120)], np.full(SIZE[::-1], 160), redness=40 * truth)
    assert overlap(seen, truth) > 0.8


def test_someone_faint_is_outlined(refine):
    truth = person(200, 40, 120)
    (seen,) = refine(0.55 * truth, [contour(200, 40, 120)], 160 - 14 * truth)
    assert overlap(seen, truth) > 0.8


def test_someone_who_is_part_of_the_scene_is_outlined_by_their_colours(refine):
    truth = person(200, 40, 120)
    scene = np.where(truth, 70, paving())
    (seen,) = refine(np.zeros(SIZE[::-1]), [contour(200, 40, 120)], scene, scene)
    assert overlap(seen, truth) > 0.85


def test_someone_behind_a_wall_is_seen_as_a_head_and_two_legs(refine):
    evidence = person(200, 40, 120)
    evidence[70:115] = False
    (seen,) = refine(evidence, [contour(200, 40, 120)])
    assert cv2.connectedComponents(seen.astype(np.uint8))[0] - 1 == 3


def test_the_front_track_keeps_what_two_contours_share(refine):
    places = [(190, 40, 100), (206, 50, 100)]
    back, front = (person(*place) for place in places)
    behind, before = refine(back | front, [contour(*place) for place in places])
    assert overlap(before, front) > 0.7
    assert overlap(behind | before, back | front) > 0.9
    covered = fill([contour(*places[1])], SIZE)
    assert (behind & covered).sum() < 0.02 * (back & covered).sum()


@pytest.mark.parametrize("seed", range(4))
def test_no_pixel_goes_to_two_tracks(refine, seed):
    random = np.random.default_rng(seed)
    contours = [contour(*random.uniform((-20, -60, 3), (200, 120, 150))) for _ in range(25)]
    masks = refine(np.ones(SIZE[::-1]), [*contours, contours[0]])
    assert np.sum(masks, axis=0).max() == 1


def test_an_outline_stays_near_its_contour(refine):
    (seen,) = refine(np.ones(SIZE[::-1]), [contour(200, 100, 100)])
    rows, columns = np.nonzero(seen)
    assert np.ptp(rows) < 156
    assert np.ptp(columns) < 85


def test_an_outline_reaches_the_edge_of_the_picture(refine):
    truth = person(6, 330, 100)
    (seen,) = refine(truth, [contour(6, 330, 100)])
    assert overlap(seen, truth) > 0.95


def test_a_contour_with_nothing_to_go_by_stays_as_it_is(refine):
    (seen,) = refine(np.zeros(SIZE[::-1]), [contour(200, 40, 80)])
    assert overlap(seen, fill([contour(200, 40, 80)], SIZE)) > 0.9


def test_contours_out_of_view_give_no_rings(refine):
    contours = [contour(-500, 40, 80), contour(1e7, 1e7, 80), contour(50, 50, 0)]
    assert [mask.any() for mask in refine(np.zeros(SIZE[::-1]), contours)] == [False] * 3
    assert refine(np.zeros(SIZE[::-1]), []) == []
