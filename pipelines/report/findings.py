"""What the saved tracks say: who was there and when, which lines they crossed, and where they stayed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipelines.errors import Failure
from pipelines.formats.reader import Boxes, Run
from pipelines.formats.scene_file import settings_of
from pipelines.stream.tracking import make_counter
from tracker.analytics.counter import PATIENCE, Counter
from tracker.analytics.watches import LineWatch, follow
from tracker.arrays import Floats, Indices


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
    """Only for its lines and zones."""
    durations: Floats
    """How long each frame stands for. Time in which nothing was recorded belongs to no frame."""
    in_view: Indices
    """The number of people in each frame."""
    people: list[Appearance]
    """In the order of their arrival."""
    crossings: list[Crossing]
    visits: list[Visit]

    def crossing_times(self) -> dict[str, dict[str, list[float]]]:
        """For each line and each of its directions."""
        times: dict[str, dict[str, list[float]]] = {
            line.name: {direction: [] for direction in line.directions} for line in self.counter.lines
        }
        for crossing in self.crossings:
            times[crossing.line][crossing.direction].append(crossing.time)
        return times

    def visits_by_zone(self) -> dict[str, list[Visit]]:
        visits: dict[str, list[Visit]] = {zone.name: [] for zone in self.counter.zones}
        for visit in self.visits:
            visits[visit.zone].append(visit)
        return visits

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
    counter = make_counter(settings_of(run, configs, overrides), run.size)
    boxes = run.boxes()
    in_view = np.bincount(boxes.frame, minlength=run.frame_count)
    durations = _durations(run)
    people = _appearances(boxes, run.times, durations)
    crossings, visits = _count(counter, boxes, run.times.round(3), people)
    return Findings(run, boxes, counter, durations, in_view, people, crossings, visits)


def _durations(run: Run) -> Floats:
    steps = np.diff(run.times)
    usual = float(np.median(steps)) if len(steps) else 1 / (run.manifest.frame_rate or 1)
    return np.append(np.where(steps > max(PATIENCE, 3 * usual), usual, steps), usual)


def _count(
    counter: Counter, boxes: Boxes, times: Floats, people: list[Appearance]
) -> tuple[list[Crossing], list[Visit]]:
    """What the counter finds frame by frame, found track by track, which is several times quicker."""
    crossings, visits = [], []
    for person in people if counter.lines or counter.zones else ():
        for places in _unbroken(person.places, boxes, times):
            seen = times[boxes.frame[places]]
            box = boxes.box[places].astype(np.float64)
            feet = box[:, :2] + box[:, 2:] * (0.5, 1)
            entries: dict[str, float] = {}
            for watch, step, change in follow(counter.watches(), feet, counter.margin * box[:, 3]):
                time = seen.item(step)
                if isinstance(watch, LineWatch):
                    crossings.append(Crossing(time, watch.line.name, person.id, change))
                elif change == "entry":
                    entries[watch.zone.name] = time
                else:
                    visits.append(_visit(watch.zone.name, person.id, entries.pop(watch.zone.name), time))
            visits += [_visit(zone, person.id, entered, seen.item(-1)) for zone, entered in entries.items()]
    return sorted(crossings, key=attrgetter("time")), sorted(visits, key=attrgetter("entered"))


def _unbroken(places: Indices, boxes: Boxes, times: Floats) -> list[Indices]:
    """A track's boxes, cut wherever it is missing for so long that the counter would forget it."""
    if boxes.frame[places[-1]] - boxes.frame[places[0]] < len(places):
        return [places]
    frames = boxes.frame[places]
    return np.split(places, np.flatnonzero(times[frames[1:] - 1] - times[frames[:-1]] > PATIENCE) + 1)


def _visit(zone: str, track: int, entered: float, left: float) -> Visit:
    return Visit(zone, track, entered, left, round(left - entered, 3))


def _appearances(boxes: Boxes, times: Floats, durations: Floats) -> list[Appearance]:
    people = []
    for track, places in boxes.by_track().items():
        frames = boxes.frame[places]
        began, seconds = float(times[frames[0]]), float(durations[frames].sum())
        people.append(Appearance(track, places, int(frames[0]), began, seconds))
    return people
