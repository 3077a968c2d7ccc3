"""What the saved tracks say: who was there and when, which lines they crossed, and where they stayed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipelines.config import load_settings, restore_settings
from pipelines.errors import Failure
from pipelines.formats.reader import Boxes, Run
from pipelines.formats.scene_file import scene_of
from pipelines.stream import make_counter
from tracker.analytics.counter import PATIENCE, Counter, Person
from tracker.arrays import Floats, Indices

_FRAMES_AT_ONCE = 256


class Crossing(NamedTuple):
    time: float
    line: str
    track: int
    direction: str


class Visit(NamedTuple):
    zone: str
    track: int
    entered: float
    left: float
    dwell: float


@dataclass(frozen=True, slots=True)
class Appearance:
    """One track, from its first frame to its last."""

    id: int
    places: Indices
    """Where its boxes are among the run's."""
    first_frame: int
    began: float
    seconds: float


@dataclass(frozen=True, slots=True)
class Findings:
    run: Run
    boxes: Boxes
    counter: Counter
    durations: Floats
    """How long each frame stands for. Time in which nothing was recorded belongs to no frame."""
    in_view: Indices
    """The number of people in each frame."""
    people: list[Appearance]
    """In the order of their arrival."""
    crossings: list[Crossing]
    visits: list[Visit]

    def occupancy(self, visits: list[Visit]) -> Indices:
        """How many of the visits are under way in each frame."""
        times = self.run.times.round(3)
        first = np.searchsorted(times, [visit.entered for visit in visits])
        after = np.maximum(np.searchsorted(times, [visit.left for visit in visits]), first + 1)
        arrivals, departures = (np.bincount(frames, minlength=len(times) + 2) for frames in (first, after))
        return np.cumsum(arrivals - departures)[: len(times)]


def count_run(run: Run, configs: Sequence[str | Path] = (), overrides: Iterable[str] = ()) -> Findings:
    """Count with the run's own lines and zones, and with those that the configs add or move."""
    if not run.frame_count:
        raise Failure(f"{run.folder} holds no frames to report on")
    own = restore_settings(run.segments[-1].manifest.settings | scene_of(run))
    counter = make_counter(load_settings(*configs, overrides=overrides, base=own), run.size)
    boxes = run.boxes()
    in_view = np.bincount(boxes.frame, minlength=run.frame_count)
    durations = _durations(run)
    crossings, visits = _count(counter, _frames(run.times, boxes, in_view))
    people = _appearances(boxes, run.times, durations)
    return Findings(run, boxes, counter, durations, in_view, people, crossings, visits)


def _durations(run: Run) -> Floats:
    steps = np.diff(run.times)
    usual = float(np.median(steps)) if len(steps) else 1 / (run.manifest.frame_rate or 1)
    return np.append(np.where(steps > max(PATIENCE, 3 * usual), usual, steps), usual)


def _frames(times: Floats, boxes: Boxes, in_view: Indices) -> Iterator[tuple[float, Iterator[Person]]]:
    """Each frame's time and people. Python's numbers take far more room than an array's, so few are made."""
    start = 0
    for first in range(0, len(times), _FRAMES_AT_ONCE):
        frames = slice(first, first + _FRAMES_AT_ONCE)
        block = boxes[start : start + int(in_view[frames].sum())]
        start += len(block)
        x, y = block.feet.T.tolist()
        people = zip(block.id.tolist(), x, y, block.box[:, 3].tolist(), strict=True)
        for time, count in zip(times[frames].round(3).tolist(), in_view[frames].tolist(), strict=True):
            yield time, islice(people, count)


def _count(
    counter: Counter, frames: Iterator[tuple[float, Iterator[Person]]]
) -> tuple[list[Crossing], list[Visit]]:
    if not (counter.lines or counter.zones):
        return [], []
    events = [event for time, people in frames for event in counter.advance(time, people)]
    crossings, visits = [], []
    entries: dict[tuple[str, int], float] = {}
    for event in events + counter.finish():
        details, track = event.details, int(event.details["track"])
        if event.kind == "line_crossed":
            crossings.append(Crossing(event.time, str(details["line"]), track, str(details["direction"])))
        elif event.kind == "zone_entered":
            entries[str(details["zone"]), track] = event.time
        else:
            zone, dwell = str(details["zone"]), float(details["dwell"])
            entered = entries.pop((zone, track))
            visits.append(Visit(zone, track, entered, round(entered + dwell, 3), dwell))
    return crossings, sorted(visits, key=lambda visit: visit.entered)


def _appearances(boxes: Boxes, times: Floats, durations: Floats) -> list[Appearance]:
    if not len(boxes):
        return []
    order = np.argsort(boxes.id, kind="stable")
    people = []
    for places in np.split(order, np.flatnonzero(np.diff(boxes.id[order])) + 1):
        frames = boxes.frame[places]
        began, seconds = float(times[frames[0]]), float(durations[frames].sum())
        people.append(Appearance(int(boxes.id[places[0]]), places, int(frames[0]), began, seconds))
    return sorted(people, key=lambda person: person.first_frame)
