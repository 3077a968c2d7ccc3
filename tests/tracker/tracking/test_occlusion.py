"""Cutting nearer outlines out of further ones."""

from itertools import combinations

import numpy as np
import pytest

from tests import naive
from tracker.tracking.occlusion import _find_overlaps, visible_parts
from tracker.tracking.shapes import evenly_spaced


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
    far, (whole,) = visible_parts(rings)
    assert sorted(map(naive.area, far)) == pytest.approx(areas, rel=0.02)
    assert np.array_equal(whole, rings[1])
