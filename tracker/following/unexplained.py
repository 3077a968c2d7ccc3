"""Stretches of motion that none of a run's tracks explains."""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from tracker.arrays import Flags, Floats
from tracker.boxes import areas, intersections, ious
from tracker.following.stage import Shot, Stage, corners_of
from tracker.proposals.proposer import LOOK_EVERY as LOOK_EVERY
from tracker.proposals.proposer import Proposer
from tracker.shapes import boxes_of, poses_of

COVERED, SAME = 0.6, 0.3
"""A box is explained by tracks that cover this share of it, or by one with this IoU."""
SURROUNDINGS = 0.1
"""In its height: what lies this near a track is its shadow or its bag."""
LEAST_SCORE = -1.0
LINKED = 0.1
"""The IoU from which two looks show one thing."""
LONGEST_PAUSE = 1.0
"""Seconds for which a stretch may go unseen."""
FEWEST_LOOKS = 3


@dataclass(slots=True)
class Stretch:
    """One thing, in each look that showed it."""

    numbers: list[int] = field(default_factory=list)
    boxes: list[Floats] = field(default_factory=list)
    """Left, top, width, height."""
    scores: list[float] = field(default_factory=list)
    """The finder's log-odds for a person or a vehicle. Where it saw neither, `LEAST_SCORE`."""
    labels: list[int] = field(default_factory=list)
    seen_at: float = 0.0


class Search:
    """`add` a shot every `LOOK_EVERY` seconds, with a number to know it by."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._proposer = stage, Proposer(stage.smallest)
        self._open: list[Stretch] = []
        self._has_started = False

    def add(self, number: int, shot: Shot) -> list[Stretch]:
        """The stretches that have ended."""
        stage = self._stage
        if not self._has_started:
            stage.start(shot, shot.boxes)
            self._has_started = True
        foreground, known = stage.subtract(shot), stage.working(shot.boxes)
        blobs = foreground.solid & (_covered(foreground.blobs.boxes, known) < 0.9)
        found = stage.scale.weigh(self._proposer.propose(foreground, blobs, shot.time))
        found = found.take(
            (found.scores > LEAST_SCORE) & ~is_explained(stage.in_frame(found.boxes), shot.boxes)
        )
        found = found.take(found.is_named | (_covered(found.boxes, found.boxes[found.is_named]) < SAME))
        stage.learn(foreground, np.vstack([known, found.boxes[found.is_named]]), shot.time)

        boxes, scores = stage.in_frame(found.boxes), np.where(found.is_named, found.scores, LEAST_SCORE)
        for place, stretch in enumerate(self._stretches_for(boxes)):
            stretch.numbers.append(number)
            stretch.boxes.append(boxes[place])
            stretch.scores.append(float(scores[place]))
            stretch.labels.append(int(found.labels[place]))
            stretch.seen_at = shot.time
        return self.close(before=shot.time - LONGEST_PAUSE)

    def close(self, before: float = np.inf) -> list[Stretch]:
        """End those that were last seen before this time."""
        ended = [one for one in self._open if one.seen_at < before and len(one.numbers) >= FEWEST_LOOKS]
        self._open = [one for one in self._open if one.seen_at >= before]
        return ended

    def _stretches_for(self, boxes: Floats) -> list[Stretch]:
        latest = np.reshape([stretch.boxes[-1] for stretch in self._open], (-1, 4))
        overlaps = ious(_with_surroundings(corners_of(boxes)), _with_surroundings(corners_of(latest)))
        pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
        linked = {int(new): self._open[old] for new, old in pairs if overlaps[new, old] > LINKED}
        stretches = [linked.get(place) or Stretch() for place in range(len(boxes))]
        self._open += [stretch for stretch in stretches if not stretch.numbers]
        return stretches


def is_explained(boxes: Floats, tracks: Floats) -> Flags:
    """Both are rows of left, top, width and height, in one frame."""
    ours, theirs = corners_of(boxes), corners_of(tracks)
    return np.asarray((_covered(ours, theirs) > COVERED) | (ious(ours, theirs) > SAME).any(axis=1))


def _covered(boxes: Floats, tracks: Floats) -> Floats:
    return np.asarray(intersections(boxes, _with_surroundings(tracks)).sum(axis=1) / areas(boxes))


def _with_surroundings(boxes: Floats) -> Floats:
    return boxes_of(poses_of(boxes), SURROUNDINGS)
