"""Between two boxes that are known, where following from one doesn't arrive at the other."""

from itertools import takewhile

import numpy as np

from tracker.arrays import Floats
from tracker.following.stage import overlaps
from tracker.results import Box, Track

ARRIVED = 0.5
"""The IoU from which a course has come to its goal."""
IN_PLAIN_SIGHT = 0.7
"""The confidence down to which the start of a course that went astray is still trusted."""
LONGEST_BRIDGE = 4.0
"""Seconds. People keep to a straight line for no longer."""


def bridged(course: list[Track], times: Floats, goal: Box) -> list[Track]:
    """A track for each of the `times` but the last, at which they are in `goal`. If that is too far, fewer.

    Where the course falls short or misses, they are taken to be hidden, and to go straight there.
    """
    if len(course) == len(times) and overlaps(course[-1].box, np.array([goal]))[0] > ARRIVED:
        return course[:-1]
    kept = [
        course[0],
        *takewhile(lambda track: track.confidence > IN_PLAIN_SIGHT, course[1 : len(times) - 1]),
    ]
    ahead = times[len(kept) - 1 :] - times[len(kept) - 1]
    if ahead[-1] > LONGEST_BRIDGE:
        return course[: len(times) - 1]
    boxes = kept[-1].box + np.outer(ahead[1:-1] / (ahead[-1] or 1), np.subtract(goal, kept[-1].box))
    return kept + [
        Track(kept[0].id, tuple(box), (), 0.0, "occluded", kept[0].label) for box in boxes.tolist()
    ]
