"""What the empty scene says of the pixels near a contour: the log odds that each is part of its track."""

from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes, Plane
from tracker.kernel import kernel, subkernel

TALLEST_GAP = 0.25
"""The tallest stretch of weak evidence that is bridged. Lengths are shares of the contour's height."""
GRAIN = 0.06
"""The stretch over which the picture's texture is compared with the scene's."""
SHADOW_LENGTH = 0.4
LEGS = 0.3
"""The lowest part of a contour, toward which shadows and reflections grow likelier."""

HALF_CONTRAST = np.float32(20)
"""A change of so many grey levels counts half."""
HUE_CONTRAST = np.float32(0.8)
"""What a change of colour alone counts, where it is certain for all of a pixel's neighbours."""
NEIGHBOURS = np.ones((3, 3), np.uint8)
FLAT = np.float32(7)
"""Differences of fewer grey levels across a pixel are noise, not texture."""
LEVEL_EDGES, KEPT_EDGES = np.float32(0.5), np.float32(2.5)
"""What a new level edge counts, and one of the scene's that is kept, where a new upright edge has 1."""


class Weights(NamedTuple):
    """The log odds that each cue adds at its fullest."""

    base: np.float32 = np.float32(-2)
    strength: np.float32 = np.float32(-7)
    """The mean evidence within the contour. A faint person needs less than one who stands out."""
    evidence: np.float32 = np.float32(2)
    beside: np.float32 = np.float32(2)
    """The strongest evidence next to the pixel, since a rim is half ground."""
    bridge: np.float32 = np.float32(4)
    contrast: np.float32 = np.float32(4.5)
    """The change of luma. Evidence saturates, and spreads as far as the codec smears the colours."""
    texture: np.float32 = np.float32(3)
    shadow: np.float32 = np.float32(-3.5)
    """Evidence that runs sideways along the ground."""


WEIGHTS = Weights()


def against_scene(
    evidence: Bytes, luma: Plane, scene: Plane, strength: float, feet: float, height: float
) -> Plane:
    """The log odds near a contour of this `height`, which ends at the row `feet`.

    `scene` is the luma of the empty scene, and `strength` the mean evidence within the contour, from 0 to 1.
    """
    bridged = evidence.copy()
    bridge_gaps(bridged, round(TALLEST_GAP * height / 2))
    grain, length = 2 * int(GRAIN * height / 2) + 3, 2 * int(SHADOW_LENGTH * height / 2) + 1
    cues = _Cues(
        evidence,
        np.asarray(cv2.dilate(evidence, NEIGHBOURS)),
        np.asarray(cv2.erode(evidence, NEIGHBOURS)),
        bridged,
        np.asarray(cv2.blur(evidence, (length, 1))),
        np.asarray(cv2.blur(new_texture(luma, scene), (grain, grain))),
        luma - scene,
    )
    return _weigh(cues, WEIGHTS, strength, feet - LEGS * height, LEGS * height)


class _Cues(NamedTuple):
    evidence: Bytes
    strongest: Bytes
    weakest: Bytes
    bridged: Bytes
    sideways: Bytes
    texture: Plane
    change: Plane


@kernel
def _weigh(cues: _Cues, weights: Weights, strength: float, knees: float, legs: float) -> Plane:
    odds = np.empty_like(cues.change)
    base, unit = np.float32(weights.base + weights.strength * strength), np.float32(1 / 255)
    for y in range(len(odds)):
        shadow = np.float32(weights.shadow * min(max(1.5 * (y + 0.5 - knees) / legs, 0.0), 1.0))
        for x in range(odds.shape[1]):
            evidence, change = unit * cues.evidence[y, x], abs(cues.change[y, x])
            # Only the evidence knows what is excluded, and what a change of light explains.
            contrast = min(change / (change + HALF_CONTRAST), evidence + evidence)
            contrast = max(contrast, HUE_CONTRAST * (unit * cues.weakest[y, x]) ** 2)
            odds[y, x] = (
                base
                + weights.evidence * evidence
                + weights.beside * unit * cues.strongest[y, x]
                + weights.bridge * (unit * cues.bridged[y, x] - evidence)
                + weights.contrast * contrast
                + weights.texture * cues.texture[y, x]
                + shadow * unit * cues.sideways[y, x]
            )
    return odds


@kernel
def new_texture(luma: Plane, scene: Plane) -> Plane:
    """Up to 1 where the picture's gradient is new, negative where it is the scene's, and 0 where flat.

    The scene's texture shows through a shadow or a reflection, but not through a coat of its own colour.
    Level edges count for less, since a shadow on the ground has those too.
    """
    height, width = luma.shape
    texture = np.zeros((height, width), np.float32)
    for y in range(1, height - 1):
        for x in range(width - 2):
            across, down = luma[y, x + 2] - luma[y, x], luma[y + 1, x + 1] - luma[y - 1, x + 1]
            was_across, was_down = scene[y, x + 2] - scene[y, x], scene[y + 1, x + 1] - scene[y - 1, x + 1]
            new = (across - was_across) ** 2 + LEVEL_EDGES * (down - was_down) ** 2
            kept = across * was_across + down * was_down
            whole = across**2 + down**2 + was_across**2 + was_down**2 + FLAT**2
            texture[y, x + 1] = (new - KEPT_EDGES * kept) / whole
    return texture


@kernel
def bridge_gaps(evidence: Bytes, reach: int) -> None:
    """Raise weak evidence that has strong evidence above and below it, as a shirt has that matches the wall.

    The gap between two legs, or beside an arm, is open at one end and stays as it is. This is a closing by a
    column of 2·`reach` + 1 pixels, which OpenCV takes five times as long over on a patch this small.
    """
    pixels, width = evidence.ravel(), evidence.shape[1]
    closed = np.zeros(len(pixels) + 2 * reach * width, np.uint8)
    middle = closed[reach * width :]
    for n in range(len(pixels)):
        middle[n] = pixels[n]
    _dilate_upwards(closed, width, 2 * reach + 1)
    # An erosion is the dilation of the negative. Its border of 0 stops bridges to the patch's edge.
    negative = np.full(len(closed), 255, np.uint8)
    middle = negative[reach * width :]
    for n in range(len(pixels)):
        middle[n] = ~closed[n]
    _dilate_upwards(negative, width, 2 * reach + 1)
    for n in range(len(pixels)):
        pixels[n] = max(pixels[n], ~negative[n])


@subkernel
def _dilate_upwards(pixels: Bytes, width: int, rows: int) -> None:
    """Give each pixel the maximum of so many rows from its own down, doubling the stretch in each pass."""
    covered = 1
    while covered < rows:
        step = min(covered, rows - covered)
        below = pixels[step * width :]
        raised = np.empty(len(below), np.uint8)
        for n in range(len(below)):
            raised[n] = max(pixels[n], below[n])
        for n in range(len(below)):
            pixels[n] = raised[n]
        covered += step
