"""Which closed contours are objects, which lie inside others, and whose each pixel is."""

from collections.abc import Sequence

import cv2
import numpy as np

from tracker.arrays import Flags, Floats, Indices, Ring
from tracker.contours.selection import Verdict
from tracker.contours.settings import SegmentSettings
from tracker.raster import Patch, fill_patch

INSIDE = 0.6
"""A contour with this share of its area within another is nested in it."""
ECHO = 0.6
"""Two contours with this much intersection over union outline the same thing."""
CLEAR_SUPPORT = 0.85
CLEAR_SLOPE = 0.5
CLEAR_SLOPE_OF_DENT = 0.92
"""A patch of the opposite polarity that falls short of the ground, like a red cell's centre, is a dent."""
LEAST_AREA = 8
SLIVER = 0.12
"""What reaches into the picture by less than this share of the typical width is a flaw of its border."""
SPECK_SHARE = 1 / 3


def choose_objects(
    rings: Sequence[Ring], verdict: Verdict, size: tuple[int, int], settings: SegmentSettings
) -> tuple[Indices, Indices]:
    """The rings that are objects, largest first, and the place among them of each one's parent, or −1."""
    patches = [fill_patch([ring], size) for ring in rings]
    areas = np.array([patch.area for patch in patches])
    candidates = _without_echoes(
        patches, areas, _stand_out(rings, areas, verdict.slope, size, settings), size
    )
    innermost = np.full(size[::-1], -1, np.int32)
    chosen: list[int] = []
    parents = []
    for k in candidates[np.argsort(-areas[candidates], kind="stable")]:
        beneath = innermost[patches[k].window][patches[k].mask]
        parent = -1
        if np.mean(beneath >= 0) >= INSIDE:
            parent = int(np.bincount(beneath[beneath >= 0]).argmax())
            outer = chosen[parent]
            is_dent = _is_clockwise(rings[k]) != _is_clockwise(rings[outer])
            least_slope = (CLEAR_SLOPE_OF_DENT if is_dent else CLEAR_SLOPE) * verdict.slope[outer]
            clear = verdict.support[k] >= CLEAR_SUPPORT and verdict.slope[k] >= least_slope
            if settings.nested == "none" or (settings.nested == "clear" and not clear):
                continue
        innermost[patches[k].window][patches[k].mask] = len(chosen)
        chosen.append(k)
        parents.append(parent)
    return np.array(chosen, np.int64), np.array(parents, np.int64)


def paint_labels(rings: Sequence[Ring], parents: Indices, size: tuple[int, int]) -> np.ndarray:
    """Label from 1. Inner objects cover outer ones, and neighbours divide their overlap by depth."""
    labels = np.zeros(size[::-1], np.int32)
    strongest = np.zeros(size[::-1], np.float32)
    levels = np.zeros(len(rings))
    for k, ring in enumerate(rings):
        patch = fill_patch([ring], size)
        levels[k] = levels[parents[k]] + 1 if parents[k] >= 0 else 0
        claim = levels[k] + _depth(patch)
        won = patch.mask & (claim > strongest[patch.window])
        labels[patch.window][won], strongest[patch.window][won] = k + 1, claim[won]
    return labels


def _is_clockwise(ring: Ring) -> bool:
    return cv2.contourArea(ring.astype(np.float32), oriented=True) > 0


def _depth(patch: Patch) -> np.ndarray:
    """From 0 at the patch's border to 1 at its heart."""
    padded = np.zeros(np.add(patch.mask.shape, 2), np.uint8)
    padded[1:-1, 1:-1] = patch.mask
    distance = cv2.distanceTransform(padded, cv2.DIST_L2, 5)[1:-1, 1:-1]
    return np.asarray(distance / distance.max(initial=1))


def _without_echoes(
    patches: Sequence[Patch], areas: Indices, wanted: Flags, size: tuple[int, int]
) -> Indices:
    """Of two outlines of one thing, such as the two sides of a drawn line, keep the earlier."""
    kept = np.zeros(len(patches), np.bool_)
    boxes = np.array([(p.left, p.top, p.left + p.mask.shape[1], p.top + p.mask.shape[0]) for p in patches])
    canvas = np.zeros(size[::-1], np.bool_)
    for k in np.flatnonzero(wanted).tolist():
        near = kept & (boxes[:, :2] < boxes[k, 2:]).all(axis=1) & (boxes[:, 2:] > boxes[k, :2]).all(axis=1)
        others = np.flatnonzero(near & (areas > ECHO * areas[k]) & (ECHO * areas < areas[k]))
        canvas[patches[k].window] = patches[k].mask
        shared = np.array(
            [np.count_nonzero(canvas[patches[j].window] & patches[j].mask) for j in others.tolist()]
        )
        canvas[patches[k].window] = False
        kept[k] = np.all(shared < ECHO * (areas[k] + areas[others] - shared))
    return np.flatnonzero(kept)


def _stand_out(
    rings: Sequence[Ring], areas: Indices, slopes: Floats, size: tuple[int, int], settings: SegmentSettings
) -> Flags:
    """Specks and smudges are small or faint beside the typical object, that of the median stretch of edge."""
    widths = np.sqrt(areas)
    large = areas >= LEAST_AREA
    if not large.any():
        return large

    def typical(values: Floats) -> float:
        return float(np.quantile(values, 0.5, weights=widths * slopes, method="inverted_cdf"))

    # Of an object that the border cuts, only a part can be measured.
    cut = np.array([ring.min() < 2 or (ring + 2 > size).any() for ring in rings])
    usual = typical(widths)
    large &= widths * np.where(cut, 2, 1) >= max(
        settings.smallest * usual, min(settings.speck, SPECK_SHARE * usual)
    )
    large &= ~cut | (np.array([np.ptp(ring.clip(0, size), axis=0).min() for ring in rings]) >= SLIVER * usual)
    return np.asarray(large & (slopes >= settings.faintest * typical(slopes)))
