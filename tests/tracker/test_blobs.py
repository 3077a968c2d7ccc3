"""Borders, and what is measured along them."""

import cv2
import numpy as np
import pytest

from tests import naive
from tracker.blobs import Blobs


@pytest.mark.parametrize("seed", range(3))
def test_measures_agree_with_the_naive_ones(seed):
    field = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(90, 120)), (0, 0), 4)
    blobs = Blobs.of(cv2.medianBlur((field > 0).view(np.uint8), 5))
    assert len(blobs.areas) > 2
    for blob, (box, area) in enumerate(zip(blobs.boxes, blobs.areas, strict=True)):
        border = blobs.border(blob)
        assert list(box) == [*border.min(axis=0), *(border.max(axis=0) + 1)]
        assert area == naive.area(border) + len(border) / 2
        outward = naive.normals(border, span=min(2 + len(border) // 150, 5))
        assert blobs.normals[blobs.starts[blob] : blobs.starts[blob + 1]] == pytest.approx(outward)


def test_a_ring_is_a_region_less_a_hole_and_a_speck_is_nothing():
    mask = np.zeros((40, 50), np.uint8)
    mask[5:35, :30], mask[15:25, 10:20], mask[2, 45] = 1, 0, 1
    blobs = Blobs.of(mask)
    hole, region = blobs.areas.argsort()
    assert blobs.areas[[region, hole]] == pytest.approx([900, -100], abs=1)
    assert list(blobs.touch_edge(mask.shape)[[region, hole]]) == [True, False]
    assert blobs.window(region) == np.s_[5:35, 0:30]
    assert blobs.patch(region).all()
    assert blobs.solidity(region) == 1
    x, y = (blobs.pixels + 0.5 + 2 * blobs.normals).astype(int).T
    assert not mask[y, x].any()


def test_an_empty_mask_has_no_blobs():
    assert Blobs.of(np.zeros((8, 8), np.uint8)).boxes.shape == (0, 4)
