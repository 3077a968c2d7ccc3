"""Reducing frames to the working size."""

import cv2
import numpy as np
import pytest

from tracker import Frame
from tracker.picture import Canvas


@pytest.mark.parametrize("factor", range(1, 6))
def test_each_pixel_is_taken_from_the_middle_of_those_it_stands_for(factor):
    image = np.random.default_rng(factor).integers(0, 256, (20 * factor, 30 * factor, 3), np.uint8)
    frame = Frame.from_image(image)
    picture = Canvas(frame.size, 600).fit(frame)
    for plane, reduced in zip((frame.y, frame.u, frame.v), picture.planes, strict=True):
        assert np.array_equal(reduced, cv2.resize(plane, None, fx=1 / factor, fy=1 / factor))
        assert not np.shares_memory(plane, reduced)


def test_a_frame_that_is_fitted_already_is_not_reduced_again():
    canvas = Canvas((61, 41), 600)
    fitted = canvas.fitted(Frame.from_image(np.zeros((41, 61), np.uint8)))
    assert canvas.fit(fitted) is fitted.picture
