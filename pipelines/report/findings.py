"""What the saved tracks say: who was there and when, which lines they crossed, and where they stayed."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipelines.config.counting import make_counter
from pipelines.errors import Failure
from pipelines.formats.reader import Boxes, Run
from pipelines.formats.scene_file import settings_by_segment
from tracker.analytics.counter import PATIENCE, Counter
from tracker.analytics.labels import PERSON, in_order
from tracker.analytics.watches import LineWatch, follow
from tracker.arrays import Floats, Indices


class Crossing(NamedTuple):
    time: float
    line: str
    track: int
    direction: str
    label: str


class Visit(NamedTuple):
    zone: str
    track: int
    entered: float
    left: float
    dwell: float
    label: str


@dataclass(frozen=True, slots=True)
class Appearance:
    """One track, from its first frame to its last."""

    id: int
    label: str
    places: Indices
    """Where its boxes are among the run's."""
    first_frame: int
    began: float
    seconds: float


@dataclass(frozen=True)
class Findings:
    """Of every track. `of` gives those of one label."""

    run: Run
    boxes: Boxes
    """In pixels of the run's size."""
    counters: list[Counter]
    """Only for their lines and zones: one for each scene that a camera has had, oldest first."""
    durations: Floats
    """How long each frame stands for. Time in which nothing was recorded belongs to no frame."""
    tracks: list[Appearance]
    """In the order of their arrival."""
    crossings: list[Crossing]
    visits: list[Visit]

    def of(self, label: str) -> "Findings":
        return replace(
            self,
            tracks=[track for track in self.tracks if track.label == label],
            crossings=[crossing for crossing in self.crossings if crossing.label == label],
            visits=[visit for visit in self.visits if visit.label == label],
        )

    @cached_property
    def people(self) -> "Findings":
        return self.of(PERSON)

    @cached_property
    def others(self) -> dict[str, "Findings"]:
        """By label, of all that are not people."""
        labels = in_order(track.label for track in self.tracks)
        return {label: self.of(label) for label in labels if label != PERSON}

    @cached_property
    def in_view(self) -> Indices:
        """The number of tracks in each frame."""
        is_ours = np.isin(self.boxes.id, [track.id for track in self.tracks])
        return np.bincount(self.boxes.frame[is_ours], minlength=self.run.frame_count)

    @property
    def counter(self) -> Counter:
        """That of the newest scene, which the maps show."""
        return self.counters[-1]

    @property
    def lines(self) -> list[str]:
        return list({line.name: None for counter in self.counters for line in counter.lines})

    @property
    def zones(self) -> list[str]:
        return list({zone.name: None for counter in self.counters for zone in counter.zones})

    def crossing_times(self) -> dict[str, dict[str, list[float]]]:
        """For each line and each of its directions."""
        times: dict[str, dict[str, list[float]]] = {name: {} for name in self.lines}
        for line in (line for counter in self.counters for line in counter.lines):
            times[line.name] |= {direction: [] for direction in line.directions}
        for crossing in self.crossings:
            times[crossing.line][crossing.direction].append(crossing.time)
        return times

    def visits_by_zone(self) -> dict[str, list[Visit]]:
        visits: dict[str, list[Visit]] = {name: [] for name in self.zones}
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
    """Count each segment with its own lines and zones, and with those that the configs add or move."""
    if not run.frame_count:
        raise Failure(f"{run.folder} holds no frames to report on")
    scenes = [
        (segments[0].first_frame, make_counter(settings, segments[0].manifest.size))
        for segments, settings in settings_by_segment(run, configs, overrides)
    ]
    boxes = run.boxes()
    durations = _durations(run)
    tracks = _appearances(run, boxes, durations)
    crossings, visits = _count(_Stretches(scenes, run.gaps), boxes, run.times.round(3), tracks)
    counters = [counter for _, counter in scenes]
    return Findings(run, run.at_one_size(boxes), counters, durations, tracks, crossings, visits)


class _Stretches:
    """The parts of a run that are counted apart: a new one begins at each gap, and with each scene."""

    def __init__(self, scenes: list[tuple[int, Counter]], gaps: Iterable[int]) -> None:
        self._scene_starts, self.counters = zip(*scenes, strict=True)
        self._starts = np.array(sorted({*self._scene_starts, *gaps}))

    def cut(self, places: Indices, frames: Indices) -> Iterator[tuple[Counter, Indices]]:
        """The places of some boxes, given the frame of every box, in pieces that each lie in one stretch."""
        first, last = np.searchsorted(self._starts, frames[places[[0, -1]]], "right")
        pieces = [places]
        if first < last:
            pieces = np.split(places, np.searchsorted(frames[places], self._starts[first:last]))
        for piece in filter(len, pieces):
            yield self.counters[bisect_right(self._scene_starts, frames[piece[0]]) - 1], piece


def _durations(run: Run) -> Floats:
    steps = np.diff(run.times)
    usual = float(np.median(steps)) if len(steps) else 1 / (run.manifest.frame_rate or 1)
    return np.append(np.where(steps > max(PATIENCE, 3 * usual), usual, steps), usual)


def _count(
    stretches: _Stretches, boxes: Boxes, times: Floats, tracks: list[Appearance]
) -> tuple[list[Crossing], list[Visit]]:
    """What the counter finds frame by frame, found track by track, which is several times quicker."""
    crossings, visits = [], []
    for track in tracks if any(counter.lines or counter.zones for counter in stretches.counters) else ():
        walks = _unbroken(track.places, boxes, times)
        for counter, places in (piece for walk in walks for piece in stretches.cut(walk, boxes.frame)):
            seen = times[boxes.frame[places]]
            box = boxes.box[places].astype(np.float64)
            feet = box[:, :2] + box[:, 2:] * (0.5, 1)
            entries: dict[str, float] = {}
            for watch, step, change in follow(counter.watches(), feet, counter.margin * box[:, 3]):
                time = seen.item(step)
                if isinstance(watch, LineWatch):
                    crossings.append(Crossing(time, watch.line.name, track.id, change, track.label))
                elif change == "entry":
                    entries[watch.zone.name] = time
                else:
                    visits.append(_visit(watch.zone.name, track, entries.pop(watch.zone.name), time))
            visits += [_visit(zone, track, entered, seen.item(-1)) for zone, entered in entries.items()]
    return sorted(crossings, key=attrgetter("time")), sorted(visits, key=attrgetter("entered"))


def _unbroken(places: Indices, boxes: Boxes, times: Floats) -> list[Indices]:
    """A track's boxes, cut wherever it is missing for so long that the counter would forget it."""
    if boxes.frame[places[-1]] - boxes.frame[places[0]] < len(places):
        return [places]
    frames = boxes.frame[places]
    return np.split(places, np.flatnonzero(times[frames[1:] - 1] - times[frames[:-1]] > PATIENCE) + 1)


def _visit(zone: str, track: Appearance, entered: float, left: float) -> Visit:
    return Visit(zone, track.id, entered, left, round(left - entered, 3), track.label)


def _appearances(run: Run, boxes: Boxes, durations: Floats) -> list[Appearance]:
    tracks = []
    for track, places in boxes.by_track().items():
        frames = boxes.frame[places]
        began, seconds = float(run.times[frames[0]]), float(durations[frames].sum())
        tracks.append(Appearance(track, run.label_of(track), places, int(frames[0]), began, seconds))
    return tracks
