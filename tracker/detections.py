"""What the user's own detector has found in a frame."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from tracker.arrays import Floats

Window: TypeAlias = tuple[int, int, int, int]
"""A part of the frame: left, top, right and bottom."""

PERSON = "person"


class Detections(NamedTuple):
    """N things, in the frame's pixels. With none, the detector has looked and found nothing."""

    boxes: Floats
    """(N, 4): left, top, right and bottom."""
    scores: Floats
    """(N,): from 0 to 1."""
    labels: Sequence[str]
    window: Window | None = None
    """The part of the frame that was searched, if it wasn't all of it."""
    time: float | None = None
    """When their picture was taken, if that was before the frame that they come with."""

    @classmethod
    def of(cls, given: Any) -> Self:
        """From a tuple `(boxes, scores, labels)`, from boxes alone, or from a supervision.Detections.

        A label is a name or a class's number. Class 0 is `person`, as in COCO.
        """
        if hasattr(given, "xyxy"):
            given = given.xyxy, given.confidence, given.data.get("class_name", given.class_id)
        elif not isinstance(given, tuple) or not given:
            given = (given,)
        parts: list[Any] = [*given, *[None] * (len(cls._fields) - len(given))]
        boxes, scores, labels, window, time = parts
        boxes = np.array(boxes, float) if len(boxes) else np.empty((0, 4))
        if boxes.shape[1:] != (4,) or not np.isfinite(boxes).all() or (boxes[:, 2:] < boxes[:, :2]).any():
            raise ValueError("detections need a row of left, top, right and bottom for each box")
        scores = np.ones(len(boxes)) if scores is None else np.array(scores, float)
        if scores.shape != (len(boxes),) or not ((scores >= 0) & (scores <= 1)).all():
            raise ValueError("detections need a score from 0 to 1 for each box")
        names = (PERSON,) * len(boxes) if labels is None else tuple(map(_name, labels))
        if len(names) != len(boxes):
            raise ValueError("detections need a label for each box")
        return cls(boxes, scores, names, window, time)


def _name(label: Any) -> str:
    name = str(label if isinstance(label, str) else int(label))
    return PERSON if name.lower() in ("0", PERSON) else name
