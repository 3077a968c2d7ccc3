"""The region information f for video: how much a pixel near a contour looks like part of its track."""

import cv2
import numpy as np

from tracker.arrays import Bytes, Plane
from tracker.kernel import kernel, subkernel

THRESHOLD = 0.72
"""Of the mean evidence within the contour. A faint person needs less than one who stands out."""

LOWEST_THRESHOLD = 90.0
DECISIVE_EVIDENCE = 50.0
"""This far from the threshold, f is ±1."""

BRIDGE_TRUST = 0.7
LIKENESS_WEIGHT = 1.5
GREYS_PER_BIN = 16


def bridged(evidence: Bytes, length: float) -> Bytes:
    """Raise weak evidence that has strong evidence above and below it, as a shirt has that matches the wall.

    The gap between two legs, or beside an arm, is open at one end and stays as it is.
    """
    column = np.ones((2 * round(length / 2) + 1, 1), np.uint8)
    # A border of 0 stops bridges to the picture's edge, but eats into what is there: hence the maximum.
    closed = cv2.max(cv2.morphologyEx(evidence, cv2.MORPH_CLOSE, column, borderValue=0), evidence)
    return np.asarray(cv2.addWeighted(closed, BRIDGE_TRUST, evidence, 1 - BRIDGE_TRUST, 0), np.uint8)


@kernel
def track_region(evidence: Bytes, luma: Bytes, claim: Plane, rival: Plane, usual: float) -> Plane:
    """f from the evidence, and from the grey levels of what it favours and of the rest.

    Where `rival` is greater than `claim` the pixel is another's. `usual` is the mean evidence in the contour.
    """
    height, width = evidence.shape
    threshold = np.float32(max(THRESHOLD * usual, LOWEST_THRESHOLD))
    one, slope = np.float32(1), np.float32(1 / DECISIVE_EVIDENCE)
    region = np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            measured = min(max((np.float32(evidence[y, x]) - threshold) * slope, np.float32(-2)), one)
            region[y, x] = measured if claim[y, x] >= rival[y, x] else np.float32(-1 - LIKENESS_WEIGHT)
    likeness = _likeness(luma, region)
    for y in range(height):
        for x in range(width):
            region[y, x] += likeness[luma[y, x] // GREYS_PER_BIN]
        for x in range(width):
            region[y, x] = min(max(region[y, x], -one), one)
    return region


@subkernel
def _likeness(luma: Bytes, region: Plane) -> Plane:
    """For each bin of grey, how much commoner it is where the region is positive than elsewhere.

    The ground's counts are scaled only halfway to the track's, so that a grey common to both leans outward.
    """
    bins = 256 // GREYS_PER_BIN
    counts = np.zeros((2, bins), np.int32)
    for y in range(luma.shape[0]):
        for x in range(luma.shape[1]):
            counts[np.uint8(region[y, x] > 0), luma[y, x] // GREYS_PER_BIN] += 1
    area = 0
    for grey in range(bins):
        area += counts[1, grey]
    balance = np.sqrt(area / max(luma.size - area, 1))
    likeness = np.empty(bins, np.float32)
    for grey in range(bins):
        inside, outside = counts[1, grey], balance * counts[0, grey]
        likeness[grey] = LIKENESS_WEIGHT * (inside - outside) / (inside + outside + 1)
    return likeness
