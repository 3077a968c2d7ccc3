"""The recent sightings of one person, and the best guess that they give for any frame among them."""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import add
from typing import Self

import numpy as np

from tracker.arrays import Floats
from tracker.hindsight.course import FURTHEST, Course
from tracker.hindsight.extent import outlined_pose
from tracker.hindsight.smooth import IN_DEPTH, REACH, ROW, smoothed
from tracker.proposals.model import label_of
from tracker.results import LABELS, Box, Track
from tracker.shapes import BANDS
from tracker.tracking.sightings import Sighting

SUPPORTED = 0.35
"""A trail ends where it last had this much support. The rest was its contour's dying."""
SLACK = 0.05
"""In heights, how far smoothing may move someone who is in full view: it would cut a sharp turn."""
SPARE = 32
"""Old sightings are dropped this many at a time."""

# Seconds.
CARRY = 0.25
"""By which a track is extended before it was first seen, and after it last had support."""
BRIEF, BRIEF_AT_EDGE = 1.5, 0.7
PACE_OVER, COURSE_OVER = 0.5, 1.0
AWAY = 0.5
"""Someone unseen for longer than this between two sightings at the picture's edge was outside it."""


class Trail:
    """The frames in which one person was seen, in order. Until it is linked, it is a tracklet."""

    def __init__(self, smoothing: float) -> None:
        self._smoothing = max(smoothing, 1e-3)
        self._numbers: list[int] = []
        self._tracks: list[Track] = []
        self._inside: list[bool] = []
        self._rows = array("d")
        self._appearance = np.zeros((BANDS, 4))
        self._label_odds = [0.0] * len(LABELS)
        self._names = list(LABELS)
        self.first_seen, self.last_seen, self._supported_at = math.inf, -math.inf, -math.inf
        self.is_confirmed, self.is_inside = False, True
        self._course: Course | None = None
        self._hidden_for, self._was_detected = 0.0, False

    def add(self, number: int, time: float, sighting: Sighting) -> None:
        track = sighting.track
        self.first_seen, self.last_seen = min(self.first_seen, time), time
        if sighting.support > SUPPORTED:
            self._supported_at, self.is_inside = time, sighting.is_inside
            self._appearance += sighting.bands
        self._label_odds = list(map(add, self._label_odds, sighting.label_odds))
        if track.label not in LABELS:
            self._names[label_of(track.label)] = track.label
        self._rows.fromlist([time, track.confidence**2 + 1e-3, *outlined_pose(sighting)])
        self._was_detected |= sighting.was_detected
        self._numbers.append(number)
        self._inside.append(sighting.is_inside)
        self._tracks.append(track)

    def extend(self, later: Self) -> None:
        """Go on with a tracklet, which takes over wherever the two overlap."""
        kept = max(bisect_right(self._numbers, later._numbers[0] - 1), 1)
        first = bisect_right(later._numbers, self._numbers[kept - 1])
        self._numbers[kept:], self._tracks[kept:] = later._numbers[first:], later._tracks[first:]
        self._inside[kept:] = later._inside[first:]
        self._rows[kept * ROW :] = later._rows[first * ROW :]
        self._appearance += later._appearance
        self._was_detected |= later._was_detected
        self._label_odds = list(map(add, self._label_odds, later._label_odds))
        self._names = [
            old if new in LABELS else new for old, new in zip(self._names, later._names, strict=True)
        ]
        self.last_seen, self.is_inside = self._rows[-ROW], later.is_inside
        self._supported_at = max(self._supported_at, later._supported_at)

    def start(self) -> tuple[float, Floats, Floats, Floats]:
        """A row of `Ends`."""
        return self._state_at(self.first_seen, PACE_OVER)

    def end(self) -> tuple[float, Floats, Floats, Floats]:
        return self._state_at(max(self._supported_at, self._rows[0]), -PACE_OVER)

    def forget_before(self, time: float) -> None:
        if len(self._numbers) > SPARE and self._rows[SPARE * ROW] < time - REACH * IN_DEPTH * self._smoothing:
            del self._numbers[:SPARE], self._tracks[:SPARE], self._inside[:SPARE], self._rows[: SPARE * ROW]

    def is_fleeting(self, now: float) -> bool:
        """Whether it came and went in an instant, as a passing shadow or a loose arm does."""
        lasted = self._supported_at - self.first_seen
        return lasted < (BRIEF if self.is_inside else BRIEF_AT_EDGE) and now - self._supported_at > BRIEF

    def spans(self, time: float) -> bool:
        return self.first_seen - CARRY <= time <= min(self._supported_at + CARRY, self.last_seen)

    def track_at(self, number: int, time: float) -> Track | None:
        """Smoothed where the person was seen, interpolated in a gap, and carried a little way back."""
        index = bisect_left(self._numbers, number)
        if index == len(self._numbers) or not self.spans(time):
            return None
        label = self._label()
        if self._numbers[index] == number:
            seen = self._tracks[index]
            return Track(0, _near(self.box_at(time), seen), seen.outline, seen.confidence, seen.state, label)
        if index == 0:
            return Track(0, self.box_at(time), (), 0.0, "filled", label)
        start, end = self._rows[(index - 1) * ROW], self._rows[index * ROW]
        if end - start > AWAY and not (self._inside[index - 1] or self._inside[index]):
            return None
        share = (time - start) / max(end - start, 1e-9)
        left, top, width, height = (
            a + share * (b - a) for a, b in zip(self.box_at(start), self.box_at(end), strict=True)
        )
        return Track(0, (left, top, width, height), (), 0.0, "occluded", label)

    def track_beyond(
        self, time: float, boxes_at: Callable[[float], list[Box]], size: tuple[int, int]
    ) -> Track | None:
        """Before or after its span, as long as others hide its course, and no longer than the span itself.

        A detector finds the half hidden, so where it has not found this person, a guess is mostly wrong.
        """
        first, last = self.first_seen - CARRY, min(self._supported_at + CARRY, self.last_seen)
        if (
            self._was_detected
            or last <= first
            or not 0 < (beyond := max(first - time, time - last)) <= FURTHEST
        ):
            return None
        over = min(COURSE_OVER, last - first)
        end, inner = (first, first + over) if time < first else (last, last - over)
        if self._course is None or self._course.time != end:
            self._course = Course(end, self.box_at(end), inner, self.box_at(inner))
            self._hidden_for = self._course.hidden_for(last - first, boxes_at, size)
        if beyond > self._hidden_for:
            return None
        return Track(0, self._course.box_at(time), (), 0.0, "filled", self._label())

    def box_at(self, time: float) -> Box:
        return smoothed(self._rows, time, self._smoothing)

    def _state_at(self, time: float, step: float) -> tuple[float, Floats, Floats, Floats]:
        here, there = (Track(0, self.box_at(moment), (), 0.0) for moment in (time, time + step))
        velocity = np.subtract(there.feet, here.feet) / step
        return time, np.array([*here.feet, *here.box[2:]]), velocity, self._appearance

    def _label(self) -> str:
        return self._names[self._label_odds.index(max(self._label_odds))]


def _near(box: Box, seen: Track) -> Box:
    left, top, width, height = box
    slack, unsmoothed = SLACK * height / (seen.confidence**2 + 1e-3), seen.feet[0] - width / 2
    return max(unsmoothed - slack, min(left, unsmoothed + slack)), top, width, height
