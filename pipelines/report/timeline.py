"""Lays the recordings' frames on one axis, a part at a time, and keeps only an outline of them.

A `time` is one of a run's own. An `at` is on the axis: POSIX time where there is a clock, and otherwise the
seconds that have passed, gaps included.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pipelines.config.counting import make_counter
from pipelines.config.settings import Settings
from pipelines.errors import Failure
from pipelines.footage.wall_clock import LONGEST_JOIN
from pipelines.formats.history import History
from pipelines.formats.index import NO_CLOCK, clock_of
from pipelines.formats.manifest import Manifest
from pipelines.formats.reader import Boxes, Run
from pipelines.formats.segment import Segment
from pipelines.formats.survey_settings import Given, are_excluded, ground_of, newly_excluded, survey_settings
from pipelines.report.calendar import Calendar
from pipelines.report.recordings import Period, Recording, Recordings, parts_within
from tracker.analytics.counter import PATIENCE
from tracker.arrays import Floats

Records: TypeAlias = NDArray[np.void]

FRAME = np.dtype(
    [
        *((name, np.float64) for name in ("time", "at", "clock")),
        ("previous", np.float64),  # the time of the frame before
        ("duration", np.float64),  # time in which nothing was recorded belongs to no frame
        ("stretch", np.int32),  # no crossing or visit spans two
        ("reel", np.int32),
    ]
)
_WEEK = 7 * 86_400
_CLOCK_STEP = 0.5
"""Seconds by which a clock must stray from one frame to the next to have been set."""


class Scene:
    """The lines, zones and ground that held for some segments."""

    def __init__(self, settings: Settings, segment: Segment) -> None:
        self.settings, self.size = settings, segment.manifest.size
        self.counter, self.ground = make_counter(settings, self.size), ground_of(settings)
        self.excluded = newly_excluded(settings, segment)

    @cached_property
    def areas(self) -> dict[str, float]:
        """Of the zones, in square metres. NaN where that is unknown."""
        ground = self.ground
        return {zone.name: ground.area(zone.corners) if ground else math.nan for zone in self.counter.zones}

    def counts_like(self, other: "Scene") -> bool:
        ours, theirs = (
            (one.size, one.settings.lines, one.settings.zones, one.settings.counting, one.settings.ground)
            for one in (self, other)
        )
        return ours == theirs


class Reel(NamedTuple):
    """A run folder with its own video: a file's run, or a camera's segment."""

    folder: Path
    manifest: Manifest
    recording: str
    scene: Scene
    start: float
    """The time of its first frame."""
    time_shift: float
    frame_count: int
    is_corrected: bool
    is_corrected_outside: bool
    """By its live folder's corrections, which a render of the segment alone knows nothing of."""


@dataclass(slots=True)
class Span:
    """Footage without a break, within one reel."""

    start: float
    end: float
    time: float
    reel: int
    stretch: int
    last_time: float
    """`time` and `last_time` are those of its first frame and its last."""


class Part(NamedTuple):
    run: Run
    frames: Records
    boxes: Boxes
    """Without those in newly excluded areas."""


class Timeline:
    """Its lists grow as `read` goes on."""

    def __init__(
        self, recordings: Recordings, given: Given, start_clock: datetime | None, period: Period
    ) -> None:
        """`start_clock` is the clock time at time 0, by the user's word. The frames' clocks move with it."""
        self.recordings, self.period = recordings, period
        self.calendar = Calendar(recordings.has_clocks, start_clock)
        if period != Period() and not self.calendar.has_clock:
            raise Failure(f"{recordings.folder} has no clock times for --from and --to: give --start-clock")
        self.reels: list[Reel] = []
        self.spans: list[Span] = []
        self.scenes: list[Scene] = []
        """That of each stretch."""
        self.misfits = self.corrections = 0
        self._given, self._start_clock, self._time = given, start_clock, -math.inf
        own = recordings.start_clock
        self._shift = (start_clock - own).total_seconds() if start_clock and own else 0.0

    def runs(self) -> Iterator[tuple[Recording, Iterator[Run]]]:
        """Each recording of the period, with its parts."""
        period = Period(self.period.start - self._shift, self.period.end - self._shift)
        return ((one, parts_within(one.run, period)) for one in self.recordings.within(period))

    def read(self) -> Iterator[Part]:
        for recording, runs in self.runs():
            scenes, self._time = dict[Path, Scene](), -math.inf
            for segments, settings in survey_settings(recording.run, self._given):
                scenes |= dict.fromkeys((one.folder for one in segments), Scene(settings, segments[0]))
            self.corrections += len(recording.run.corrections)
            for run in (run for run in runs if run.frame_count):
                frames = self._frames_of(run, recording, scenes)
                is_new = frames["at"] >= recording.repeats_until + self._shift
                self._add_spans(frames[is_new])
                yield Part(run, frames, self._boxes_of(run, scenes, int(is_new.argmax())))
                self.misfits += len(run.misfits)

    def close(self) -> None:
        """After `read`: the span is the period, unless that reaches a long way beyond the footage."""
        if not len(recorded := self.recorded()):
            raise Failure(f"{self.recordings.folder} has no footage between --from and --to")
        first, last = float(recorded.min()), float(recorded.max())
        reach = max(last - first, _WEEK)
        self.calendar.first = self.period.start if first - self.period.start <= reach else first
        self.calendar.last = self.period.end if self.period.end - last <= reach else last

    def recorded(self, spans: list[Span] | None = None) -> Floats:
        """The (n, 2) starts and ends of the footage, or of some `spans` of it, cut to the period."""
        ends = np.array([(span.start, span.end) for span in (self.spans if spans is None else spans)])
        cut: Floats = ends.reshape(-1, 2).clip(*self.period)
        return cut[cut[:, 0] < cut[:, 1]]

    def _frames_of(self, run: Run, recording: Recording, scenes: dict[Path, Scene]) -> Records:
        frames, times = np.empty(run.frame_count, FRAME), run.times
        frames["time"], frames["clock"] = times.round(3), self._clocks_of(run, recording.lead)
        frames["at"] = frames["clock"] if self.calendar.has_clock else (run.elapsed + recording.lead).round(3)
        frames["previous"] = np.append(self._time, frames["time"][:-1])
        steps = np.diff(times, prepend=self._time)
        usual = float(np.median(steps[1:])) if len(steps) > 1 else 1 / (run.manifest.frame_rate or 1)
        begins = steps > max(PATIENCE, 3 * usual)
        frames["duration"] = np.append(np.where(begins, usual, steps)[1:], usual)
        begins[list(run.gaps)] = True
        for segment in (segment for segment in run.segments if segment.frame_count):
            first, scene = segment.first_frame, scenes[segment.folder]
            here = slice(first, first + segment.frame_count)
            begins[first] |= not (self.scenes and scene.counts_like(self.scenes[-1]))
            frames["stretch"][here] = len(self.scenes) - 1 + begins[here].cumsum()
            self.scenes += [scene] * int(begins[here].sum())
            frames["reel"][here] = len(self.reels)
            is_corrected = bool(run.corrections or History.load(segment.folder).done)
            is_outside = bool(run.corrections) and run.folder != segment.folder
            facts = float(times[first]), segment.time_shift, segment.frame_count, is_corrected, is_outside
            self.reels.append(Reel(segment.folder, segment.manifest, recording.name, scene, *facts))
        self._time = float(frames["time"][-1])
        return frames

    def _clocks_of(self, run: Run, lead: float) -> Floats:
        """To the millisecond, as the tables have them. NaN where there are none."""
        stored = np.concatenate([segment.index.frames for segment in run.segments])
        known = np.flatnonzero(stored["clock"] != NO_CLOCK)
        clocks = np.full(len(stored), np.nan)
        if self._start_clock:
            clocks = (self._start_clock.timestamp() + lead + run.elapsed).round(3)
        if self.recordings.start_clock or not self._start_clock:
            clocks[known] = (stored["clock"][known] + round(self._shift * 1e6)) // 1000 / 1000
        for frame in known[np.diff(stored["zone"][known], prepend=1) != 0]:
            self.calendar.learn(clock_of(stored[frame]))
        return clocks

    def _add_spans(self, frames: Records) -> None:
        is_break = np.abs(np.diff(frames["at"]) - np.diff(frames["time"])) > _CLOCK_STEP
        is_break |= (np.diff(frames["stretch"]) != 0) | (np.diff(frames["reel"]) != 0)
        for piece in filter(len, np.split(frames, np.flatnonzero(is_break) + 1)):
            start, end = float(piece["at"][0]), round(float(piece["at"][-1] + piece["duration"][-1]), 3)
            if (
                self.spans
                and abs(start - self.spans[-1].end) <= LONGEST_JOIN
                and start > self.spans[-1].start
            ):
                self.spans[-1].end = start
            time, reel, stretch = piece[["time", "reel", "stretch"]][0].tolist()
            self.spans.append(Span(start, end, time, reel, stretch, float(piece["time"][-1])))

    def _boxes_of(self, run: Run, scenes: dict[Path, Scene], first_frame: int) -> Boxes:
        boxes = run.boxes()
        boxes = boxes[int(np.searchsorted(boxes.frame, first_frame)) :]
        is_excluded = np.zeros(len(boxes), bool)
        for segment in run.segments:
            if areas := scenes[segment.folder].excluded:
                ends = segment.first_frame, segment.first_frame + segment.frame_count
                here = slice(*np.searchsorted(boxes.frame, ends))
                is_excluded[here] = are_excluded(boxes.box[here], areas)
        return boxes[~is_excluded] if is_excluded.any() else boxes
