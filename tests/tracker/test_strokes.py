"""Cutting borders into strokes."""

import cv2
import numpy as np
import pytest

from tests import naive
from tracker.blobs import Blobs
from tracker.strokes import OUTLIER_DENSITY, cut_strokes


@pytest.mark.parametrize("seed", range(3))
def test_strokes_agree_with_the_naive_ones(seed):
    random = np.random.default_rng(seed)
    mask = (cv2.GaussianBlur(random.normal(size=(90, 120)), (0, 0), 4) > 0.02).view(np.uint8)
    blobs = Blobs.of(mask)
    sizes = random.uniform(10, 90, len(blobs.areas))
    sizes[1] = 0
    strokes, sources = cut_strokes(blobs, sizes, 0.12, mask.shape)
    outward = np.split(blobs.normals, blobs.starts[1:-1])
    expected = [
        (blob, stroke)
        for blob in np.flatnonzero(sizes)
        for stroke in naive.border_strokes(
            blobs.border(blob), outward[blob], max(0.03 * sizes[blob], 1), mask.shape
        )
    ]
    lengths = np.diff(strokes.starts)
    assert list(zip(sources, lengths, strict=True)) == [(blob, len(stroke)) for blob, stroke in expected]
    assert strokes.points == pytest.approx(np.vstack([stroke for _, stroke in expected]))
    assert np.exp(strokes.outlier_log_likelihood / lengths) == pytest.approx(
        OUTLIER_DENSITY / sizes[sources] ** 2
    )


def test_strokes_lie_on_the_regions_edge_and_not_on_the_pictures():
    mask = np.zeros((30, 30), np.uint8)
    mask[:, :12] = 1
    strokes, _ = cut_strokes(Blobs.of(mask), np.array([30.0]), 0.12, mask.shape)
    assert len(strokes.points) == 28
    assert strokes.points[:, 0] == pytest.approx(12, abs=0.03)
