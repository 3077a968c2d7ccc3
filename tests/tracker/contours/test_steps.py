"""The steps of a cold start, each against a known answer."""

import cv2
import numpy as np
import pytest

from tracker.contours.annealing import Annealer
from tracker.contours.chains import cut_strokes, link_edges
from tracker.contours.edges import find_edges
from tracker.contours.model import Strokes
from tracker.contours.pairing import StrokeIndex
from tracker.contours.selection import sample_by_importance
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import (
    boxes_and_areas,
    make_circles,
    make_snakes,
    outlines,
    remember_ellipses,
    respace,
    untangle,
)

SQUARE = np.array([[0, 0], [30, 0], [30, 30], [0, 30]], float)


@pytest.fixture(scope="module")
def chains():
    picture = cv2.circle(np.zeros((100, 100), np.uint8), (50, 50), 30, 200, cv2.FILLED)
    return link_edges(find_edges(picture, SegmentSettings()))


def test_a_disc_gives_one_clockwise_chain_with_outward_normals(chains):
    offsets = chains.edges.points - 50.5
    assert len(chains.lengths) == 1
    assert np.sum(offsets * chains.edges.normals, axis=1) == pytest.approx(30, abs=0.7)
    assert (np.diff(np.unwrap(np.arctan2(offsets[:, 1], offsets[:, 0]))) > 0).all()


def test_the_outlier_model_is_eq_5(chains):
    whole = cut_strokes(chains, SegmentSettings(stroke_length=None, outlier_constant=0.1, outlier_limit=None))
    assert whole.outlier_log_likelihood == pytest.approx(-0.1 * chains.lengths**2)
    cut = cut_strokes(chains, SegmentSettings(stroke_length=6, outlier_limit=9))
    assert np.diff(cut.starts) == pytest.approx(6, abs=1)
    assert cut.outlier_log_likelihood.sum() == pytest.approx(-9 * chains.lengths[0])


@pytest.mark.parametrize(("closed", "count"), [(True, 60), (False, 46)])
def test_points_are_inserted_to_keep_their_spacing(closed, count):
    snakes = make_snakes(SQUARE[None], closed)
    respace(snakes, 2.0, 256)
    (line,) = outlines(snakes)
    assert np.linalg.norm(np.diff(line, axis=0), axis=1) == pytest.approx([2] * (count - 1), abs=1e-4)
    respace(snakes, 6.0, 256)
    assert snakes.counts[0] == (20 if closed else 16)


@pytest.mark.parametrize(("ring", "area"), [(SQUARE, 900), (SQUARE[::-1], -900)])
def test_boxes_and_areas_leave_out_the_padding(ring, area):
    low, high, areas = boxes_and_areas(make_snakes(ring[None] + (5, 8), closed=True))
    assert (low.tolist(), high.tolist(), areas.tolist()) == ([[5, 8]], [[35, 38]], [area])


def test_a_knot_is_undone():
    circle = outlines(make_circles(np.zeros((1, 2)), np.array([10.0]), closed=True))[0]
    order = np.random.default_rng(0).permutation(len(circle))
    snakes = make_snakes(circle[None, order], closed=True)
    untangle(snakes, order[None], np.array([0, len(circle)]))
    assert np.array_equal(outlines(snakes)[0], circle)


def test_an_ellipse_remembers_itself():
    snakes = make_circles(np.zeros((1, 2)), np.array([10.0]), closed=True)
    snakes.points[:] = snakes.points @ [[2, 1], [0, 1]] + 50
    remember_ellipses(snakes, 0.0)
    assert snakes.remembered[0, :32] == pytest.approx(snakes.points[0, :32], abs=1e-6)


def test_no_point_moves_further_than_the_cap(chains):
    settings = SegmentSettings(stroke_length=None, outlier_limit=None, max_step=1.5)
    snakes = make_circles(np.array([[50.0, 50.0]]), np.array([15.0]), closed=True)
    stages = []
    Annealer(cut_strokes(chains, settings), settings, lambda s: stages.append(outlines(s)[0])).compete(
        snakes, [0.4]
    )
    assert np.linalg.norm(np.diff(stages, axis=0), axis=2).max() == pytest.approx(1.5, rel=0.03)


def test_sampling_keeps_every_contour_that_has_its_share():
    snakes = make_circles(np.zeros((4, 2)), np.ones(4), closed=True)
    snakes.proportions[:] = 0.4, 0.0, 0.05, 0.05, 0.5
    for seed in range(5):
        drawn = sample_by_importance(snakes, 10, False, np.random.default_rng(seed))
        assert list(np.bincount(drawn)) == [8, 0, 1, 1]


@pytest.mark.parametrize(("count", "reach"), [(9, 6.0), (30, 60.0)])
def test_the_index_finds_the_pairs_that_a_full_search_does(count, reach):
    random = np.random.default_rng(0)
    points = random.uniform(0, 100, (300, 2))
    snakes = make_circles(random.uniform(0, 100, (count, 2)), random.uniform(5, 30, count), closed=True)
    index = StrokeIndex(Strokes(points, np.zeros_like(points), np.arange(301), np.zeros(300)))
    pairs = index.pair_up(snakes, np.full(count, reach), facing=False)
    near = np.linalg.norm(snakes.points[:, :32, None] - points, axis=3).min(axis=1) <= reach
    assert sorted(zip(pairs.contour, pairs.stroke, strict=True)) == sorted(map(tuple, np.argwhere(near)))
    for pair, stroke in enumerate(pairs.stroke):
        ring = [pair]
        while pairs.rival[ring[-1]] != pair:
            ring.append(pairs.rival[ring[-1]])
        assert sorted(ring) == list(np.flatnonzero(pairs.stroke == stroke))
