"""Between OpenCV's pictures and a decoder's planes."""

import numpy as np
import pytest

from tracker import Frame


@pytest.mark.parametrize("channels", [(), (1,), (3,), (4,)])
@pytest.mark.parametrize(("width", "height"), [(1, 1), (2, 3), (7, 4), (6, 6), (1, 9)])
def test_a_plain_picture_comes_back_as_it_was(width, height, channels):
    colour = np.resize(np.uint8([200, 90, 30, 255]), channels)
    frame = Frame.from_image(np.full((height, width, *channels), colour))
    assert frame.size == (width, height)
    assert frame.u.shape == frame.v.shape == ((height + 1) // 2, (width + 1) // 2)
    assert frame.to_image() == pytest.approx(np.full((height, width, 3), colour.ravel()[:3], int), abs=2)


@pytest.mark.parametrize(
    ("bgr", "yuv"), [(0, (16, 128, 128)), (255, (235, 128, 128)), ((0, 0, 255), (81, 90, 240))]
)
def test_levels_are_those_of_video(bgr, yuv):
    frame = Frame.from_image(np.full((2, 2, 3), bgr, np.uint8))
    assert [int(plane[0, 0]) for plane in (frame.y, frame.u, frame.v)] == pytest.approx(yuv, abs=1)


@pytest.mark.parametrize("shape", [(4,), (0, 4), (4, 4, 2), (3, 8, 8), (1, 4, 4, 3)])
def test_other_shapes_are_refused(shape):
    with pytest.raises(ValueError, match="8-bit grey or BGR"):
        Frame.from_image(np.zeros(shape, np.uint8))
