"""The moments of a run most worth a look, so that nobody has to watch it all."""

import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from pipelines.web.review import cues
from pipelines.web.review.cues import Cue, Fix, Traffic
from pipelines.web.review.trails import Trails
from tracker.arrays import Floats

if TYPE_CHECKING:
    from tracker.following.unexplained import Stretch

REACH = 2.0
"""A moment takes in cues up to this many seconds before and after its strongest."""
MOST_TRACKS = 4
"""As many as one can keep an eye on."""
LEAST_WEIGHT = 0.02
BLOCK = 120.0
"""Seconds whose moments are found together, and found again once a correction touches them."""


@dataclass(frozen=True, slots=True)
class Doubt:
    """A few seconds in which a few tracks may have gone wrong. Kind and frame are its strongest cue's."""

    kind: str
    frame: int
    time: float
    first: int
    last: int
    tracks: tuple[int, ...]
    suspects: tuple[int, ...]
    """The strongest cue's tracks: none, one or two."""
    reasons: tuple[str, ...]
    weight: float
    fix: Fix


class Doubts:
    """`elapsed` has the footage's gaps put back in, or someone would be taken for the person of hours ago."""

    def __init__(self, times: Floats, elapsed: Floats, size: tuple[int, int]) -> None:
        self._times, self._elapsed, self._size = times, elapsed, size
        starts = np.flatnonzero(np.diff(elapsed // BLOCK, prepend=-np.inf)).tolist()
        self._blocks = [range(*ends) for ends in pairwise([*starts, len(elapsed)])]
        self._found: dict[range, tuple[object, list[Doubt]]] = {}
        self._traffic: Traffic | None = None
        self._lock = threading.Lock()

    def ranked(
        self, trails: Trails, parted: Collection[tuple[int, int]], motion: Sequence["Stretch"]
    ) -> list[Doubt]:
        """The most doubtful first. Any thread may ask."""
        stretches: defaultdict[range, list[Stretch]] = defaultdict(list)
        for one in motion:
            after = bisect_right(self._blocks, one.numbers[0], key=lambda block: block.start)
            stretches[self._blocks[after - 1]].append(one)
        with self._lock:
            found = [
                one for block in self._blocks for one in self._in(block, trails, parted, stretches[block])
            ]
        return sorted(found, key=lambda doubt: -doubt.weight)

    def _in(
        self, block: range, trails: Trails, parted: Collection[tuple[int, int]], motion: list["Stretch"]
    ) -> list[Doubt]:
        times = self._elapsed
        reach = times[block.start] - cues.LONGEST_ABSENCE, times[block[-1]] + cues.LONGEST_ABSENCE
        around = range(*times.searchsorted(reach).tolist())
        near = trails.within(around.start, max([around.stop, *(one.numbers[-1] for one in motion)]))
        grounds = near, len(motion)  # a corrected track has a new trail
        if block not in self._found or self._found[block][0] != grounds:
            self._traffic = self._traffic or cues.traffic_of(trails.values(), self._size)
            own = [
                *cues.ends(near, times, self._size, self._traffic, parted),
                *cues.contacts(trails, around, times),
                *(cue for trail in near for cue in (*cues.gaps(trail), *cues.labels(trail))),
            ]
            found = [cue for cue in own if cue.frame in block]
            found += [cue for stretch in motion for cue in cues.missed(stretch, trails, times)]
            groups = _gather([cue for cue in found if cue.weight >= LEAST_WEIGHT], times)
            self._found[block] = grounds, [_doubt(group, self._times) for group in groups]
        return self._found[block][1]


def _gather(found: list[Cue], times: Floats) -> list[list[Cue]]:
    """Give each cue, strongest first, the weaker ones about the same people at about the same time."""
    found = sorted(found, key=lambda cue: cue.frame)
    instants = [float(times[cue.frame]) for cue in found]
    taken: set[int] = set()
    groups = []

    def strongest_first(places: range) -> list[int]:
        return sorted((place for place in places if place not in taken), key=lambda at: -found[at].weight)

    for seed in strongest_first(range(len(found))):
        if seed in taken:
            continue
        taken.add(seed)
        group, tracks = [found[seed]], set(found[seed].tracks)
        near = range(
            bisect_left(instants, instants[seed] - REACH), bisect_right(instants, instants[seed] + REACH)
        )
        for place in strongest_first(near):
            theirs = found[place].tracks
            if not tracks.isdisjoint(theirs) and len(tracks.union(theirs)) <= MOST_TRACKS:
                taken.add(place)
                group.append(found[place])
                tracks.update(theirs)
        groups.append(group)
    return groups


def _doubt(group: list[Cue], times: Floats) -> Doubt:
    strongest, frames = group[0], [cue.frame for cue in group]
    return Doubt(
        kind=strongest.kind,
        frame=strongest.frame,
        time=float(times[strongest.frame]),
        first=min(frames),
        last=max(frames),
        tracks=tuple(dict.fromkeys(track for cue in group for track in cue.tracks)),
        suspects=strongest.tracks,
        reasons=tuple(cue.reason for cue in group),
        weight=sum(cue.weight for cue in group),
        fix=strongest.fix,
    )
