"""Cutting nearer outlines out of further ones."""

from itertools import combinations

import numpy as np
import pytest
from skimage.measure import points_in_poly

from tests import naive
from tracker.shapes import evenly_spaced
from tracker.tracking import occlusion
from tracker.tracking.occlusion import _find_overlaps, visible_parts


def boxes(*corners):
    return evenly_spaced(np.array([[(a, b), (c, b), (c, d), (a, d)] for a, b, c, d in corners], float))


@pytest.mark.parametrize("seed", range(3))
def test_overlaps_agree_with_the_naive_ones(seed):
    random, angles = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 64, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    rings = random.uniform(0, 60, (12, 1, 2)) + circle * random.uniform(8, 14, (12, 64, 1))
    pairs = np.empty((66, 2), np.int64)
    assert set(map(tuple, pairs[: _find_overlaps(rings, pairs)])) == {
        (far, near)
        for far, near in combinations(range(12), 2)
        if any(naive.encloses(rings[a], rings[b, ::2]).sum() > 1 for a, b in ((far, near), (near, far)))
    }


@pytest.mark.parametrize(
    ("near", "areas"),
    [
        pytest.param((50, 0, 60, 10), [800], id="apart"),
        pytest.param((20, 0, 40, 60), [400], id="half hidden"),
        pytest.param((0, 25, 40, 35), [300, 300], id="cut in two"),
        pytest.param((15, 20, 25, 30), [-100, 800], id="with a hole"),
        pytest.param((0, 0, 40, 60), [], id="hidden"),
        pytest.param((20, 30, 20, 30), [800], id="behind a point"),
    ],
)
def test_what_is_left_of_the_further_one(near, areas):
    rings = boxes((10, 10, 30, 50), near)
    cut = visible_parts(rings)
    assert sorted(map(naive.area, cut.get(0, rings[:1]))) == pytest.approx(areas, rel=0.02)
    assert 1 not in cut


def test_rings_that_share_edges_are_cut_like_any_others():
    [left] = visible_parts(boxes((0, 0, 32, 32), (16, 0, 48, 32), (16, 0, 48, 32)))[0]
    assert naive.area(left) == pytest.approx(16 * 32)


@pytest.mark.parametrize("seed", range(30))
def test_what_is_left_is_in_the_far_ring_and_in_no_nearer_one(seed, monkeypatch):
    """The rings are ragged enough to cross themselves, and each other many times."""
    monkeypatch.setattr(occlusion, "SLIVER", 0)
    random, angles = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 64, endpoint=False)
    circle, count = np.column_stack([np.cos(angles), np.sin(angles)]), random.integers(2, 6)
    rings = random.uniform(15, 25, (count, 1, 2)) + circle * random.uniform(2, 14, (count, 1, 1))
    rings += random.normal(0, 0.8, rings.shape)
    rings[-1, 10:14] = rings[-1, [9, 40, 9, 40]]  # a spur that doubles back exactly
    probes = random.uniform(0, 40, (3000, 2))
    far, *near = (points_in_poly(probes, ring) for ring in rings)
    left = sum((points_in_poly(probes, ring) for ring in occlusion._difference(rings)), np.zeros(3000)) % 2
    assert np.array_equal(left, far & ~np.any(near, axis=0))
