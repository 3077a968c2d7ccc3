"""What differs from the empty scene, for the blur. Whatever is in doubt counts as differing.

The tracker's own scene won't do: it is that of the run's last seconds, and holds whoever stood still.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import cv2
import numpy as np

from pipelines.drawing.masks import filled, widened
from pipelines.drawing.sway import Sway, shifted
from pipelines.footage.picture import Picture, Size, planes
from tracker.arrays import Bytes, Flags

WORKING_PIXELS = 250_000
LEAST_DIFFERENCE = 8
"""In levels of luma. Half as much chroma counts as the same. Noise raises it, at most to twice this."""
NOISE_DEVIATIONS = 4.0
EDGE_TOLERANCE = 0.15
"""The share of an edge's contrast by which compression and tremor change the pixels on it."""
SEEN_IN = 0.15
"""The share of the samples that must show a place empty for it to be known."""
RESTLESS = 0.15
"""A place that differs in this share of the samples, with no track to explain it, may hold someone."""
LINGERING = 1.0
"""Seconds for which a second look of a place must last to rival the first."""
REACH = 1 / 40
"""The least margin round a difference, as a share of the picture's side."""
DOUBT_REACH = 1 / 24
"""That round a place in doubt, which may be only the edge of a person."""

_SPECK = np.ones((2, 2), np.uint8)


class Sample(NamedTuple):
    time: float
    image: Bytes
    """As `reduced` gives it."""
    tracked: Bytes
    """A mask of the same size."""


def reduction(size: Size) -> int:
    """The whole factor between a picture and what is compared."""
    return min(math.ceil(math.sqrt(size[0] * size[1] / WORKING_PIXELS)), *size)


def reduced(picture: Picture) -> Bytes:
    """Y, U and V at the working size, as one image, softened so that it can be shifted by a fraction."""
    factor = reduction(picture.size)
    size = picture.size[0] // factor, picture.size[1] // factor
    y, u, v = planes(picture.pixels)
    if factor > 2:  # halving is the one quick way to average
        y = cast(Bytes, cv2.resize(y, (2 * size[0], 2 * size[1])))
    image = cv2.merge([cv2.resize(plane, size) for plane in (y, u, v)])
    return cast(Bytes, cv2.GaussianBlur(image, (3, 3), 0))


class EmptyScene:
    """The temporal median of some samples, without their tracks, and the places where it can't be trusted."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        times, images, masks = zip(*samples, strict=True)
        sway = Sway(images[len(images) // 2])
        shifts = np.array([sway.shift_of(image) for image in images])
        shifts = np.median(shifts, axis=0) - shifts  # so that a camera at rest needs no shifting
        images = tuple(map(shifted, images, shifts))
        tracked = np.array(list(map(shifted, masks, shifts))) > 0
        lit_like = _median(images[:: len(images) // 7 + 1])
        relit = [_relit(image, lit_like) for image in images]
        self._image = _median(relit, tracked)
        self._sway = Sway(self._image)

        noise = 1.48 * np.median([_distance(image, self._image)[::4, ::4] for image in relit])
        least = np.clip(NOISE_DEVIATIONS * noise, LEAST_DIFFERENCE, 2 * LEAST_DIFFERENCE)
        contrast = cv2.morphologyEx(self._image[..., 0], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self._tolerance = (least + EDGE_TOLERANCE * contrast).astype(np.uint8)
        self._doubtful = widened(self._doubts(times, images, tracked), DOUBT_REACH)

    def differences(self, image: Bytes) -> Bytes:
        """A mask, with margins, of all in a reduced picture that is not known to be the empty scene."""
        shift = self._sway.shift_of(image)
        differs = widened(self._differs(shifted(image, -shift), self._image), REACH)
        return shifted(filled(differs | self._doubtful), shift, outside=255)

    def _differs(self, image: Bytes, other: Bytes) -> Bytes:
        distance = _distance(image, other)
        if (relit := _relit(image, other)) is not image:  # lamps and the sky don't follow the exposure
            distance = np.minimum(distance, _distance(relit, other))
        differs = cv2.compare(distance, self._tolerance, cv2.CMP_GT)
        return cast(Bytes, cv2.morphologyEx(differs, cv2.MORPH_OPEN, _SPECK))

    def _doubts(self, times: Sequence[float], images: Sequence[Bytes], tracked: Flags) -> Bytes:
        """A mask of the places where what seems the empty scene may be someone who stays."""
        differs = np.array([self._differs(image, self._image) for image in images]) > 0
        is_empty = ~differs & ~tracked
        doubtful = is_empty.mean(axis=0) < SEEN_IN
        # Someone who stays is in the median, but stirs.
        doubtful |= (differs & ~tracked).mean(axis=0) > RESTLESS
        # Of two lasting looks, either may be the person. Only a whole, tracked visit settles it.
        before, after = np.logical_or.accumulate(is_empty), np.logical_or.accumulate(is_empty[::-1])[::-1]
        unexplained = differs & ~(tracked & before & after)
        for first, later in enumerate(np.searchsorted(times, np.add(times, LINGERING))):
            if later < len(times):
                is_same = self._differs(images[first], images[later]) == 0
                doubtful |= unexplained[first : later + 1].all(axis=0) & is_same
        return cast(Bytes, cv2.morphologyEx(doubtful.astype(np.uint8) * 255, cv2.MORPH_OPEN, _SPECK))


def _relit(image: Bytes, like: Bytes) -> Bytes:
    """Undo a change of exposure. Without one, it is the same array."""
    ratios = (like[::8, ::8, 0] + 1.0) / (image[::8, ::8, 0] + 1.0)
    gain = float(np.clip(np.median(ratios), 0.7, 1.4))
    return image if abs(gain - 1) < 0.01 else cast(Bytes, cv2.transform(image, np.diag([gain, 1, 1])))


def _distance(image: Bytes, other: Bytes) -> Bytes:
    y, u, v = cv2.split(cv2.absdiff(image, other))
    chroma = cv2.max(u, v)
    return cast(Bytes, cv2.max(y, cv2.add(chroma, chroma)))


def _median(images: Sequence[Bytes], hidden: Flags | None = None) -> Bytes:
    """Of the samples in which each pixel is not hidden, or of all if it always is."""
    stack = np.stack(images)
    count = np.full(stack.shape[1:3], len(images))
    if hidden is not None:
        hidden = hidden & ~hidden.all(axis=0)
        np.copyto(stack, 255, where=hidden[..., None])
        count -= hidden.sum(axis=0)
    for done in range(len(stack)):  # an odd-even sort works on whole images, and so beats NumPy's
        low, high = stack[done % 2 : -1 : 2], stack[done % 2 + 1 :: 2]
        least = np.minimum(low, high)
        np.maximum(low, high, out=high)
        low[:] = least
    return cast(Bytes, np.take_along_axis(stack, (count // 2)[None, ..., None], axis=0)[0])
