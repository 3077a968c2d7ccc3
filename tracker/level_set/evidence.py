"""The region information f for video: how much a pixel near a contour looks like part of its track."""

import numpy as np

from tracker.arrays import Bytes, Flags, Plane
from tracker.kernel import kernel, subkernel

THRESHOLD = 0.72
"""Of the mean evidence within the contour. A faint person needs less than one who stands out."""

LOWEST_THRESHOLD = 90.0
DECISIVE_EVIDENCE = 50.0
"""This far from the threshold, f is ±1."""

BRIDGE_TRUST = 0.7
LIKENESS_WEIGHT = 1.5
GREYS_PER_BIN = 16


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
        gain = max(np.float32(~negative[n]) - np.float32(pixels[n]), np.float32(0))
        pixels[n] += np.uint8(np.float32(BRIDGE_TRUST) * gain + np.float32(0.5))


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


@kernel
def track_region(evidence: Bytes, luma: Bytes, outside: Bytes, is_open: Flags) -> Plane:
    """f from the evidence, and from the grey levels of what it favours and of the rest.

    `outside` is 0 within the contour and 1 elsewhere. A pixel that is not open is another's.
    """
    threshold = np.float32(max(THRESHOLD * _mean_within(evidence.ravel(), outside.ravel()), LOWEST_THRESHOLD))
    one, slope = np.float32(1), np.float32(1 / DECISIVE_EVIDENCE)
    region = np.empty(evidence.shape, np.float32)
    f, strengths, greys, opens = region.ravel(), evidence.ravel(), luma.ravel(), is_open.ravel()
    for n in range(len(f)):
        measured = min(max((np.float32(strengths[n]) - threshold) * slope, np.float32(-2)), one)
        f[n] = measured if opens[n] else np.float32(-1 - LIKENESS_WEIGHT)
    likeness = _likeness(luma, region)
    for n in range(len(f)):
        f[n] += likeness[greys[n] // GREYS_PER_BIN]
    for n in range(len(f)):
        f[n] = min(max(f[n], -one), one)
    return region


@subkernel
def _mean_within(evidence: Bytes, outside: Bytes) -> float:
    total = area = 0
    for n in range(len(evidence)):
        total += evidence[n] * (outside[n] == 0)
        area += outside[n] == 0
    return total / area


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
