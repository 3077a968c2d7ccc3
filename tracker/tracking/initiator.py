"""New contours, from the proposals that no living one matches."""

import math

import numpy as np

from tracker.arrays import Floats, Indices
from tracker.background.foreground import Foreground
from tracker.boxes import areas, intersections, ious
from tracker.proposals.model import OTHER, Proposals
from tracker.results import Event
from tracker.shapes import boxes_of, poses_of
from tracker.tracking import lifecycle, motion, reshaping
from tracker.tracking.association import LEAST_IOU
from tracker.tracking.state import Contours

LEAST_SCORE = -0.44
EXPLAINED = 0.25
"""What has no name is unexplained while less than this share of its box is in others."""
SURROUNDINGS = 0.1
"""In its height: anything this near a contour is a part of it that has come loose."""
CROWDED_EVERY = 60.0


class Initiator:
    def __init__(self, most_contours: int) -> None:
        self._most_contours = most_contours
        self._last_serial = 0
        self._crowded_at = -math.inf
        self._newborn: list[Contours] = []
        self._events: list[Event] = []

    def take_newborn(self) -> list[Contours]:
        newborn, self._newborn = self._newborn, []
        return newborn

    def take_events(self) -> list[Event]:
        """A word now and then if some had to be refused."""
        events, self._events = self._events, []
        return events

    def initiate(
        self, contours: Contours, proposals: Proposals, foreground: Foreground, time: float
    ) -> tuple[Contours, Indices] | None:
        """Any newborn, and the proposal of each. They are kept until they are taken."""
        poses = np.concatenate([others.poses for others in (contours, *self._newborn)])
        # Two sources may propose one person in the same picture.
        fresh = np.flatnonzero(
            (ious(proposals.boxes, boxes_of(poses[len(contours) :])) < LEAST_IOU).all(axis=1)
        )
        chosen, room = (
            fresh[_unexplained(poses, proposals.take(fresh))],
            max(self._most_contours - len(poses), 0),
        )
        if len(chosen) > room and time - self._crowded_at > CROWDED_EVERY:
            self._crowded_at = time
            self._events.append(Event("crowded", time, {"contours": self._most_contours}))
        if not len(chosen := chosen[:room]):
            return None
        newborn = Contours.at(poses_of(proposals.boxes[chosen]), time)
        newborn.serial += self._last_serial + 1 + np.arange(len(newborn))
        self._last_serial += len(newborn)
        lifecycle.start_scores(newborn, proposals.take(chosen))
        reshaping.set_silhouettes(newborn, np.ones(len(newborn), np.bool_))
        reshaping.set_from_boxes(newborn, ~newborn.is_upright, foreground)
        motion.start(newborn)
        self._newborn.append(newborn)
        return newborn, chosen


def _unexplained(poses: Floats, proposals: Proposals) -> Indices:
    """People and vehicles, the likeliest first; then whatever else moves apart from them all."""
    order = np.lexsort((-proposals.scores, proposals.labels == OTHER))
    order = order[proposals.scores[order] >= LEAST_SCORE]
    boxes = proposals.boxes[order]
    taken = boxes_of(np.concatenate([poses, poses_of(boxes)]), SURROUNDINGS)
    shares = intersections(boxes, taken) / areas(boxes)[:, None]
    is_born = np.arange(len(taken)) < len(poses) + np.count_nonzero(proposals.labels[order] != OTHER)
    for n in range(np.count_nonzero(is_born) - len(poses), len(order)):
        is_born[len(poses) + n] = shares[n] @ is_born < EXPLAINED
    return np.asarray(order[is_born[len(poses) :]])
