"""The stretches of a run that each have one empty scene. Between them, tracking was paused."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from pipelines.footage.matching import SAME_FRAME
from tracker.arrays import Floats
from tracker.results import Event

LONGEST = 60.0
"""Seconds. Over longer, the light changes; over shorter, more people keep still throughout."""
SHORTEST = 2.0
"""Seconds that it takes to tell the scene from the people in it."""
FEWEST_FRAMES = 20
"""A time-lapse has longer stretches, so as to have about this many."""
NOTICED_AFTER = 1.0
"""Seconds by which the report of a moved camera may trail the move."""


def steady_stretches(times: Floats, events: Iterable[Event], gaps: Iterable[int] = ()) -> list[range]:
    """The frames of each stretch, in order. At each frame in `gaps`, tracking began anew."""
    firsts = [0, *gaps]
    happened: list[list[Event]] = [[] for _ in firsts]
    starts = (times[firsts[1:]] - SAME_FRAME).tolist()
    for event in events:
        happened[bisect_right(starts, event.time)].append(event)
    return [
        range(first + frames.start, first + frames.stop)
        for (first, stop), own in zip(pairwise([*firsts, len(times)]), happened, strict=True)
        for frames in _stretches(times[first:stop], own)
    ]


def _stretches(times: Floats, events: Iterable[Event]) -> list[range]:
    views, since = [], -math.inf
    for event in events:
        if event.kind in ("scene_changed", "camera_moving"):
            views.append((since, event.time - NOTICED_AFTER))
            is_moving = event.kind == "camera_moving" or since == math.inf
            since = math.inf if is_moving else event.time + SHORTEST
        elif event.kind == "camera_steady" and since == math.inf:
            since = event.time
    stretches = []
    for first, stop in np.searchsorted(times, [*views, (since, math.inf)]).tolist():
        if first < stop:
            parts = math.ceil(min((times[stop - 1] - times[first]) / LONGEST, (stop - first) / FEWEST_FRAMES))
            cuts = np.searchsorted(times, np.linspace(times[first], times[stop - 1], parts + 1)[1:-1])
            stretches += [range(*ends) for ends in pairwise([first, *cuts.tolist(), stop])]
    return [frames for frames in stretches if frames and times[frames[-1]] - times[frames[0]] >= SHORTEST]
