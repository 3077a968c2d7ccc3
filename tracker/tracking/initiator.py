"""New contours, from the proposals that no living one matches."""

import math

import numpy as np

from tracker.arrays import Indices
from tracker.background.foreground import Foreground
from tracker.boxes import areas, intersections
from tracker.proposals.model import OTHER, Proposals
from tracker.results import Event
from tracker.shapes import boxes_of, poses_of
from tracker.tracking import lifecycle, motion, reshaping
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

    def initiate(
        self, contours: Contours, proposals: Proposals, foreground: Foreground, time: float
    ) -> tuple[Contours | None, list[Event]]:
        """The newborn, and a word now and then if some had to be refused."""
        chosen, room, events = (
            _unexplained(contours, proposals),
            max(self._most_contours - len(contours), 0),
            [],
        )
        if len(chosen) > room and time - self._crowded_at > CROWDED_EVERY:
            self._crowded_at, events = time, [Event("crowded", time, {"contours": self._most_contours})]
        if not len(chosen := chosen[:room]):
            return None, events
        newborn = Contours.at(poses_of(proposals.boxes[chosen]), time)
        newborn.serial += self._last_serial + 1 + np.arange(len(newborn))
        self._last_serial += len(newborn)
        lifecycle.start_scores(newborn, proposals.take(chosen))
        reshaping.set_silhouettes(newborn, newborn.is_upright)
        reshaping.set_from_boxes(newborn, ~newborn.is_upright, foreground)
        motion.start(newborn)
        return newborn, events


def _unexplained(contours: Contours, proposals: Proposals) -> Indices:
    """People and vehicles, the likeliest first; then whatever else moves apart from them all."""
    order = np.lexsort((-proposals.scores, proposals.labels == OTHER))
    order = order[proposals.scores[order] >= LEAST_SCORE]
    boxes = proposals.boxes[order]
    taken = boxes_of(np.concatenate([contours.poses, poses_of(boxes)]), SURROUNDINGS)
    shares = intersections(boxes, taken) / areas(boxes)[:, None]
    is_born = np.arange(len(taken)) < len(contours) + np.count_nonzero(proposals.labels[order] != OTHER)
    for n in range(np.count_nonzero(is_born) - len(contours), len(order)):
        is_born[len(contours) + n] = shares[n] @ is_born < EXPLAINED
    return np.asarray(order[is_born[len(contours) :]])
