"""A mended outline, on plain blocks of colour."""

import numpy as np
import pytest

from tracker.following.mending import Carrier, outlined, painted
from tracker.frame import Frame
from tracker.raster import fill
from tracker.results import Track

SIZE = 320, 200
BODY, BAG, GROUND = (160, 60, 30), (30, 30, 200), (120, 130, 120)


def ring(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def frame_at(x, has_bag=True):
    image = np.full((*SIZE[::-1], 3), GROUND, np.uint8)
    image[40:160, x : x + 40] = BODY
    image[100:130, x + 40 : x + 64] = BAG if has_bag else GROUND
    return Frame.from_image(image)


def track_at(x, with_bag=False):
    bag = [ring(x + 40, 100, x + 64, 130)] * with_bag
    return Track(1, (x, 40, 64 if with_bag else 40, 120), (ring(x, 40, x + 40, 160), *bag), 0.9)


def differing(track, other):
    return np.count_nonzero(fill(track.outline, SIZE) != fill(other.outline, SIZE))


def test_a_drawn_outline_is_kept_to_the_pixel_and_the_box_follows():
    mended = outlined(track_at(100), SIZE, track_at(100, with_bag=True).outline)
    assert differing(mended, track_at(100, with_bag=True)) == 0
    assert mended.box == pytest.approx((100, 40, 64, 120), abs=0.5)


def test_a_box_keeps_its_hidden_part_when_the_outline_is_rubbed():
    half_hidden = Track(1, (100, 40, 40, 120), (ring(100, 40, 140, 100),), 0.5)
    rubbed = painted(half_hidden, SIZE, np.array([(90, 100), (150, 100)]), 10, inside=False)
    assert rubbed.box == half_hidden.box
    assert not fill(rubbed.outline, SIZE)[91:].any()


@pytest.mark.parametrize("putting_in", [True, False])
def test_a_bag_is_carried_until_the_outline_agrees(putting_in):
    carrier = Carrier(frame_at(100), track_at(100, not putting_in), track_at(100, putting_in))
    for step in range(1, 10):
        x = 100 + 6 * step
        mended = carrier.carry(frame_at(x), step / 10, track_at(x, not putting_in))
        assert differing(mended, track_at(x, putting_in)) < 0.25 * 24 * 30
    assert not carrier.is_done
    assert not any(carrier.carry(frame_at(154), time, track_at(154, putting_in)) for time in (1.0, 1.3))
    assert carrier.is_done


def test_a_bag_that_is_gone_is_not_put_in():
    carrier = Carrier(frame_at(100), track_at(100), track_at(100, with_bag=True))
    assert carrier.carry(frame_at(106, has_bag=False), 0.4, track_at(106)) is None
    assert carrier.is_done
