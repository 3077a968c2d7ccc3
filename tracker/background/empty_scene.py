"""The empty scene, pieced together from pictures in which it is never empty.

A median keeps whoever stands for half the time. Here each place takes the colour that lasts, in still
surroundings, and that is not one of the colours seen walking about.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Bytes, Flags, Plane
from tracker.background.gaussian import Gaussians
from tracker.background.samples import Sample
from tracker.boxes import windows_of
from tracker.kernel import kernel

Colours: TypeAlias = NDArray[np.int16]
"""Y, U and V, coarsely, as one number below `COLOURS`."""

COLOURS = 1 << 14
THUMBNAIL_WIDTH = 160
MOVED = 10
"""This and the next two are colour differences, summed over Y, U and V."""
SAME = 8
ALIKE = 20
MOVING_VOTE = 0.25
OCCUPIED_VOTE = 0.03
FEWEST_WITNESSES = 2
WIDEST_DEVIATION = 25
RESTLESS_COLOUR_COST = 1.8
MOTION_COST = 4
POOL = 7
"""Thumbnail pixels across which a choice is shared, so that a body is kept or dropped whole."""


def piece_together(samples: Sequence[Sample]) -> tuple[Gaussians, Flags]:
    """Gaussians from 2 to 255 aligned samples, and the pixels whose ground was seen with nobody on it."""
    height, width = samples[0].picture.luma.shape
    factor = max(2, round(width / THUMBNAIL_WIDTH))
    size = max(width // factor, 1), max(height // factor, 1)
    thumbnails = np.array([[_shrunk(plane, size) for plane in sample.picture.planes] for sample in samples])
    is_occupied = np.zeros((len(samples), *size[::-1]), np.bool_)
    for places, sample in zip(is_occupied, samples, strict=True):
        for window in windows_of(sample.occupied / factor):
            places[window] = True
    chosen = _show_the_scene(thumbnails, is_occupied)
    planes = list(zip(*(sample.picture.planes for sample in samples), strict=True))
    luma, u, v = (_mean(plane, chosen) for plane in planes)
    variances = _variance(planes[0], luma), _variance(planes[1], u) + _variance(planes[2], v)
    witnesses = cv2.resize((chosen & ~is_occupied).sum(axis=0, dtype=np.uint8), (width, height))
    return Gaussians(luma, np.stack([u, v]), *variances), witnesses >= FEWEST_WITNESSES


def _shrunk(plane: Bytes, size: tuple[int, int]) -> Bytes:
    return cast(Bytes, cv2.resize(cv2.resize(plane, (2 * size[0], 2 * size[1])), size))


def _show_the_scene(thumbnails: Bytes, is_occupied: Flags) -> Flags:
    """For each sample and place, whether it shows the empty scene."""
    steps = np.array([_distance(a, b) for a, b in pairwise([thumbnails[0], *thumbnails, thumbnails[-1]])])
    steps[0], steps[-1] = steps[1], steps[-2]
    moving = np.minimum(steps[:-1], steps[1:]) > MOVED
    votes = np.where(moving, np.float32(MOVING_VOTE), np.float32(1))
    votes[is_occupied] *= OCCUPIED_VOTE
    support = np.ones_like(votes)
    _count_support(
        thumbnails.reshape(len(votes), 3, -1), votes.reshape(len(votes), -1), support.reshape(len(votes), -1)
    )
    best, highest = thumbnails[0].copy(), np.full(votes.shape[1:], -np.inf, np.float32)
    colours = [_colours(thumbnail) for thumbnail in thumbnails]
    costs = RESTLESS_COLOUR_COST * _restlessness(colours, moving)
    for thumbnail, colour, voters, moves in zip(thumbnails, colours, support, moving, strict=True):
        stir = cv2.blur(moves.astype(np.float32), (9, 9))
        score = cv2.blur(np.log(voters) - costs.take(colour) - MOTION_COST * stir, (POOL,) * 2)
        np.copyto(best, thumbnail, where=score > highest)
        np.maximum(highest, score, out=highest)
    return np.array([_distance(thumbnail, best) < ALIKE for thumbnail in thumbnails])


def _distance(a: Bytes, b: Bytes) -> Bytes:
    y, u, v = np.maximum(a, b) - np.minimum(a, b)
    return cast(Bytes, cv2.add(y, cv2.add(u, v)))


def _colours(thumbnail: Bytes) -> Colours:
    y, u, v = thumbnail.astype(np.int16)
    return cast(Colours, y >> 4 << 10 | u >> 3 << 5 | v >> 3)


def _restlessness(colours: Sequence[Colours], moving: Flags) -> Plane:
    """For each colour, the log of how often it is seen moving, anywhere in the picture."""
    usual = moving.mean() + 1e-3
    seen = sum(np.bincount(some.ravel(), minlength=COLOURS) for some in colours)
    moved = np.bincount(np.array(colours)[moving], minlength=COLOURS)
    return cast(Plane, np.log((moved + 50 * usual) / (seen + 50) + 0.3 * usual).astype(np.float32))


@kernel
def _count_support(colours: Bytes, votes: Plane, support: Plane) -> None:
    """Add to each sample the votes of all those with the same colour at that place."""
    for a in range(len(colours)):
        for b in range(len(colours)):
            for place in range(colours.shape[2]):
                distance = np.float32(0)
                for channel in range(3):
                    distance += abs(
                        np.float32(colours[a, channel, place]) - np.float32(colours[b, channel, place])
                    )
                support[a, place] += votes[b, place] * max(
                    np.float32(1) - distance / np.float32(SAME), np.float32(0)
                )


def _mean(planes: Sequence[Bytes], chosen: Flags) -> Plane:
    size = planes[0].shape[::-1]
    total = np.zeros(planes[0].shape, np.uint16)
    for plane, where in zip(planes, chosen.view(np.uint8), strict=True):
        total += plane * cv2.resize(where, size, interpolation=cv2.INTER_NEAREST_EXACT)
    count = cv2.resize(chosen.sum(axis=0, dtype=np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return cast(Plane, total.astype(np.float32) / count.astype(np.float32))


def _variance(planes: Sequence[Bytes], mean: Plane) -> Plane:
    """The larger of two estimates, neither of which a crowd can inflate much."""
    planes, centre = [plane[::2, ::2].copy() for plane in planes], (mean[::2, ::2] + 0.5).astype(np.uint8)
    # Noise: a third of the differences of two normal draws are within 0.61 deviations.
    changes = [cast(Bytes, cv2.absdiff(a, b)) for a, b in pairwise(planes)]
    noise = cv2.blur(cv2.medianBlur(_quantile(changes, 1 / 3), 3).astype(np.float32), (3, 3)) / 0.61
    # Sway: leaves and ripples keep changing, and only to their neighbours' colours.
    contrast = cv2.morphologyEx(centre, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    residuals = [cast(Bytes, cv2.absdiff(plane, centre)) for plane in planes]
    sway = np.minimum(np.minimum(_quantile(residuals, 0.6), _quantile(changes, 0.6)), contrast // 2)
    return cast(
        Plane, cv2.resize(np.maximum(np.minimum(noise, WIDEST_DEVIATION), sway) ** 2, mean.shape[::-1])
    )


def _quantile(planes: Sequence[Bytes], share: float) -> Bytes:
    """Each pixel's quantile, up to 63, found a bit at a time, which is far faster than sorting."""
    quantile = np.zeros_like(planes[0])
    for bit in (32, 16, 8, 4, 2, 1):
        trial, below = quantile | bit, np.zeros_like(quantile)
        for plane in planes:
            below += (plane < trial).view(np.uint8)
        quantile |= np.uint8(bit) * (below <= int(share * len(planes)))
    return quantile
