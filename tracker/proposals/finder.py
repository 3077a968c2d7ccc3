"""The silhouette finder: a small network that reads people and vehicles in the foreground, at any size."""

from pathlib import Path

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats, Indices, Plane
from tracker.background.foreground import Foreground
from tracker.boxes import areas, clipped, intersections, ious
from tracker.proposals.encoding import HEAT, REACH, SPREAD, STRIDE, encode
from tracker.proposals.label_prior import LabelPrior
from tracker.proposals.model import Proposals
from tracker.proposals.mosaic import Mosaic, mosaic_of

WEIGHTS = Path(__file__).with_name("finder.onnx")

EVEN_ODDS, SHARPNESS = -0.45, 2.0
"""Focal loss leaves the heat timid: this is where a peak is as likely right as wrong, and the slope there."""
DETAILED, PER_HALVING = 32, 2.0
"""Below this size in pixels real specks look more like people than rendered ones do, and lose this score."""
NARROWEST = 0.32
"""Boxes are made at least this wide for their height, since a stride comes and goes."""
FAINTEST = -1.6
SAME_ABOVE = 0.5
"""The IoU from which two peaks are one thing."""
PART_BELOW = 0.3
"""With less than this share of the area of a likelier box that it lies in, a box is a part of that."""

_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Finder:
    def __init__(self) -> None:
        self._network = cv2.dnn.readNetFromONNX(np.fromfile(WEIGHTS, np.uint8))
        self._prior = LabelPrior()

    def propose(self, foreground: Foreground, blobs: Indices) -> Proposals:
        if not len(blobs):
            return Proposals.none()
        scene, outside = cv2.convertScaleAbs(foreground.scene.luma), np.zeros_like(foreground.mask)
        planes = cv2.merge([foreground.evidence, foreground.picture.luma, scene, outside])
        return self.find(np.asarray(planes, np.uint8), foreground.blobs.boxes[blobs])

    def find(self, planes: Bytes, boxes: Floats) -> Proposals:
        if (mosaic := mosaic_of(planes, boxes)) is None:
            return Proposals.none()
        self._network.setInput(encode(mosaic.planes)[None])
        peaks = _peaks(np.asarray(self._network.forward()[0], np.float32), mosaic)
        return self._prior.adjust(_suppressed(peaks, planes.shape))


def _peaks(answer: Plane, mosaic: Mosaic) -> Proposals:
    heat = answer[HEAT].max(axis=0)
    rows, columns = np.nonzero(
        (heat > FAINTEST) & (heat == cv2.dilate(heat, _NEIGHBOURS)) & (mosaic.tiles >= 0)
    )
    cells, tiles = answer[:, rows, columns].T.astype(float), mosaic.tiles[rows, columns]
    pixels = STRIDE * mosaic.zooms[tiles, None]
    centres = (np.column_stack([columns, rows]) + 0.5 + mosaic.origins[tiles]) * pixels
    reach = np.exp(cells[:, REACH]) * pixels
    deviations, sides = reach * np.exp(cells[:, SPREAD]), reach[:, :2] + reach[:, 2:]
    reach[:, ::2] += np.maximum(NARROWEST * sides[:, 1:] - sides[:, :1], 0) / 2
    halvings = np.maximum(np.log2(DETAILED / sides.max(axis=1)), 0)
    return Proposals(
        np.hstack([centres - reach[:, :2], centres + reach[:, 2:]]),
        deviations,
        SHARPNESS * (cells[:, HEAT].max(axis=1) - EVEN_ODDS) - PER_HALVING * halvings,
        cells[:, HEAT] + np.outer(halvings, (0, 0, 1)),
        np.ones(len(cells), np.bool_),
    )


def _suppressed(peaks: Proposals, shape: tuple[int, ...]) -> Proposals:
    """Non-maximum suppression. Each peak that is kept takes the mean box of those that it stands for."""
    peaks = peaks.take(np.argsort(-peaks.scores))
    boxes = clipped(peaks.boxes, shape)
    sizes, is_same = areas(boxes), ious(boxes, boxes) > SAME_ABOVE
    is_part = (intersections(boxes, boxes) > 0.8 * sizes) & (sizes < PART_BELOW * sizes[:, None])
    is_kept, yields = sizes > 0, np.triu(is_same | is_part, 1)
    for n in np.flatnonzero(yields.any(axis=1)).tolist():
        if is_kept[n]:
            is_kept &= ~yields[n]
    weights = peaks.chances[:, None] / peaks.deviations**2
    kept, groups = peaks.take(is_kept), is_same[is_kept]
    return kept._replace(boxes=groups @ (weights * peaks.boxes) / (groups @ weights))
