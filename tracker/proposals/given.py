"""The user's detections as proposals."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import logit

from tracker.arrays import Flags, Floats, Indices, Names
from tracker.boxes import areas, intersections, ious
from tracker.detections import Detections
from tracker.picture import Canvas
from tracker.proposals.model import Proposals, label_of
from tracker.results import LABELS

EVEN_ODDS, SHARPNESS = 0.22, 1.5
"""Detectors are timid: this is the score at which a box is as likely right as wrong, and the slope there."""
SUREST = 0.99
LABEL_ODDS = 5.0

# In a box's size.
DEVIATION, VAGUEST = 0.025, 0.15
"""Of each side; and what is added as the score falls, for a weak box is often round only a part."""
CUT_DEVIATION = 0.5
"""A detector boxes only what it sees, so a side at the picture's edge says little."""

AT_EDGE = 0.01
"""In the window's longer side."""
SAME_IOU = 0.6
WITHIN, DOUBTFUL = 0.85, 0.35
"""A box with this share in a likelier one, and less than this score, is a part of that."""


class Look(NamedTuple):
    """One search by the detector, in working pixels."""

    proposals: Proposals
    names: Names
    """The detector's class of each."""
    window: Floats
    time: float

    @classmethod
    def of(cls, detections: Detections, canvas: Canvas, shift: tuple[int, int], time: float) -> Self:
        """`shift` is how far the shaken frame lies from the scene."""
        whole = np.array([0, 0, *canvas.size], float)
        window = whole if detections.window is None else np.array(detections.window, float)
        boxes, scores = detections.boxes, detections.scores
        labels = np.array([label_of(name) for name in detections.labels], int)
        is_cut = np.abs(boxes - window) < AT_EDGE * _longer_side(window)
        sizes = np.sqrt(areas(boxes))[:, None] / canvas.factor
        proposals = Proposals(
            boxes / canvas.factor - shift * 2,
            np.where(is_cut, CUT_DEVIATION, DEVIATION + VAGUEST * (1 - scores[:, None]) ** 2) * sizes,
            SHARPNESS * (logit(np.clip(scores, 1 - SUREST, SUREST)) - logit(EVEN_ODDS)),
            LABEL_ODDS * np.eye(len(LABELS))[labels],
            np.ones(len(boxes), np.bool_),
        )
        # What a tile cuts is left to a look that has all of it.
        kept = ~(is_cut & (window != whole)).any(axis=1) & ~_are_repeated(boxes, scores, labels)
        kept &= intersections(boxes, whole[None])[:, 0] >= canvas.factor**2
        return cls(
            proposals.take(kept),
            np.array(detections.labels, object)[kept],
            window / canvas.factor - shift * 2,
            time if detections.time is None else min(detections.time, time),
        )

    @property
    def side(self) -> float:
        """The shorter this is, the larger the detector sees things."""
        return _longer_side(self.window)

    def take(self, chosen: Flags | Indices) -> Self:
        return self._replace(proposals=self.proposals.take(chosen), names=self.names[chosen])


def _longer_side(window: Floats) -> float:
    return float((window[2:] - window[:2]).max())


def _are_repeated(boxes: Floats, scores: Floats, labels: Indices) -> Flags:
    """Detectors without non-maximum suppression give some things twice."""
    is_part = (intersections(boxes, boxes) > WITHIN * areas(boxes)[:, None]) & (scores[:, None] < DOUBTFUL)
    is_same = (is_part | (ious(boxes, boxes) > SAME_IOU)) & (labels[:, None] == labels)
    rank = np.argsort(-scores, kind="stable").argsort()
    return np.asarray((is_same & (rank[:, None] > rank)).any(axis=1))
