import cv2
import numpy as np
import pytest

from tracker.segmentation import segment

DISC = cv2.circle(np.zeros((90, 120), np.uint8), (50, 45), 25, 1, cv2.FILLED)


def with_flaw(image, value):
    image[3, 3] = value
    return image


@pytest.mark.parametrize(
    "image",
    [
        DISC > 0,
        DISC[..., None] * np.uint8(200),
        DISC.astype(np.int16) * 300 - 1000,
        with_flaw(DISC.astype(np.uint16) * 90 + 100, 65_535),
        with_flaw(DISC * 0.01, np.nan),
        np.dstack([DISC * 0, DISC * 255]),
        np.dstack([DISC * 0 + 255] * 3 + [DISC * 255]),
        np.asfortranarray(np.dstack([DISC * 0, DISC * 0, DISC * 200])),
    ],
    ids=[
        "flags",
        "one channel",
        "signed",
        "hot pixel",
        "nan",
        "black cut-out",
        "white cut-out",
        "column order",
    ],
)
def test_any_array_gives_the_same_disc(image):
    assert np.sum(segment(image).labels != DISC) < 40


@pytest.mark.parametrize(
    ("image", "options", "complaint"),
    [
        (np.zeros((0, 5)), {}, "expected a grey"),
        (np.zeros((3, 50, 50)), {}, "expected a grey"),
        (DISC, {"method": "watershed"}, "the methods are"),
        (DISC, {"start": DISC}, "a starting mask needs"),
    ],
)
def test_a_wrong_call_is_explained(image, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        segment(image, **options)
