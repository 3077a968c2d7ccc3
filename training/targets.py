"""What the network should answer to a render."""

import numpy as np

from tracker.arrays import Plane
from tracker.proposals.encoding import HEAT, REACH, SIZES, STRIDE
from tracker.results import LABELS
from training.renders import SEEN, Subject

CELLS = SEEN // STRIDE
BOX_WEIGHT, COUNTS = REACH.stop, REACH.stop + 1
"""The targets' channels after `HEAT` and `REACH`: how much a cell's box counts, and whether its heat does."""
LEAST_SHOWN, TRACE = 0.17, 0.04
"""A subject that shows more than a trace and less than this may be found or not."""
CHEST = 0.36

_CENTRES = (np.arange(CELLS) + 0.5) * STRIDE


def targets_for(subjects: list[Subject]) -> Plane:
    targets = np.zeros((COUNTS + 1, CELLS, CELLS), np.float32)
    targets[COUNTS] = 1
    for label, box, clipped, shown in subjects:
        sides, whole = clipped[2:] - clipped[:2], box[2:] - box[:2]
        if shown < TRACE or sides.max() > 1.25 * SIZES[1]:
            continue
        x, y = clipped[:2] + sides * (0.5, CHEST if label == "person" else 0.5)
        column, row = int(x / STRIDE), int(y / STRIDE)
        across, down = np.maximum(0.14 * sides, 0.4 * STRIDE)
        bump = np.outer(_bell(row, down), _bell(column, across))
        if shown < LEAST_SHOWN or not SIZES[0] <= sides.max() <= SIZES[1] or (sides < 0.25 * whole).any():
            targets[COUNTS][bump > 0.05] = 0
            continue
        heat = targets[LABELS.index(label)]
        np.maximum(heat, bump, out=heat)
        rows, columns = np.nonzero((bump > 0.3) & (bump >= targets[HEAT].max(axis=0)))
        xs, ys = _CENTRES[columns], _CENTRES[rows]
        reach = np.array([xs - box[0], ys - box[1], box[2] - xs, box[3] - ys]) / STRIDE
        targets[REACH, rows, columns] = np.log(np.maximum(reach, 0.1))
        targets[BOX_WEIGHT, rows, columns] = bump[rows, columns] / max(bump[rows, columns].sum(), 1)
    return targets


def _bell(cell: int, deviation: float) -> Plane:
    return np.exp(-0.5 * ((_CENTRES - _CENTRES[cell]) / deviation) ** 2)
