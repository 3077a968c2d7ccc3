"""What the saved tracks say: who was there and when, which lines they crossed, and where they stayed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from pipelines.formats.reader import Run
from pipelines.formats.survey_settings import Given
from pipelines.report.counting import Count, rows_at
from pipelines.report.gathering import STEP, Batch, whole_tracks
from pipelines.report.intervals import steps_of, trimmed
from pipelines.report.recordings import Period, Recordings
from pipelines.report.rows import GrowingTable, Rows, picked, where
from pipelines.report.timeline import Records, Scene, Timeline
from pipelines.report.traces import Traces
from tracker.analytics.counter import Counter
from tracker.analytics.labels import PERSON, in_order
from tracker.arrays import Floats

_AT_THE_END = 1.0
"""Seconds from an end of the footage within which a track is taken to have been cut by it."""


@dataclass(frozen=True)
class Findings:
    """Of every track; `of` gives those of one label. Each thing belongs to the period in which it began."""

    timeline: Timeline
    traces: Traces
    all_tracks: Rows
    """With `seconds`, the mean `speed`, and the reel in which it is `pictured`."""
    all_crossings: Rows
    """With `line`, `direction` and `speed`."""
    all_visits: Rows
    """With `zone`, `dwell`, `was_inside`, `reason` and `area`."""
    all_journeys: Rows
    """With `route`, `seconds` and `metres`."""
    all_presences: Rows
    """The stretches for which a track is in every frame."""

    def of(self, label: str) -> "Findings":
        tables = {name: rows for name, rows in vars(self).items() if name.startswith("all_")}
        return replace(self, **{name: where(rows, label=label) for name, rows in tables.items()})

    @cached_property
    def people(self) -> "Findings":
        return self.of(PERSON)

    @cached_property
    def others(self) -> dict[str, "Findings"]:
        """By label, of all that are not people."""
        return {label: self.of(label) for label in in_order(self.all_tracks.label) if label != PERSON}

    @cached_property
    def tracks(self) -> Rows:
        return self.within(self.all_tracks)

    @cached_property
    def crossings(self) -> Rows:
        return self.within(self.all_crossings)

    @cached_property
    def visits(self) -> Rows:
        return self.within(self.all_visits)

    @cached_property
    def journeys(self) -> Rows:
        return self.within(self.all_journeys)

    @property
    def run(self) -> Run:
        return self.timeline.recordings.run

    @property
    def durations(self) -> Floats:
        """Of the unbroken pieces of the footage."""
        return np.diff(self.timeline.recorded()).ravel()

    @property
    def in_view(self) -> Floats:
        """The numbers of tracks that were in view together, one after another."""
        return np.append(0, steps_of(trimmed(self.stays(self.all_presences)))[1])

    @cached_property
    def scenes(self) -> list[Scene]:
        """Those of the period that differ, oldest first. The maps show the last."""
        timeline, scenes = self.timeline, list[Scene]()
        for span in (span for span in timeline.spans if len(timeline.recorded([span]))):
            if not (scenes and scenes[-1].counts_like(timeline.scenes[span.stretch])):
                scenes.append(timeline.scenes[span.stretch])
        return scenes

    @cached_property
    def lines(self) -> dict[str, dict[str, str]]:
        """Each line's directions, with their headings."""
        lines: dict[str, dict[str, str]] = {}
        for line in (line for scene in self.scenes for line in scene.counter.lines):
            lines.setdefault(line.name, {}).update(zip(line.directions, line.headings, strict=True))
        return lines

    @cached_property
    def zones(self) -> dict[str, float]:
        """Each zone's newest area, or NaN."""
        return {name: area for scene in self.scenes for name, area in scene.areas.items()}

    @property
    def has_ground(self) -> bool:
        return any(scene.ground for scene in self.scenes)

    def crossing_times(self) -> dict[str, dict[str, Floats]]:
        """For each line and each of its directions."""
        times = {}
        for line, ways in self.lines.items():
            crossings = where(self.crossings, line=line)
            times[line] = {way: crossings.at[crossings.direction == way] for way in ways}
        return times

    def visits_to(self, zone: str) -> Rows:
        return where(self.visits, zone=zone)

    def watched_line(self, name: str, direction: str | None = None) -> Floats:
        """The starts and ends of the footage in which a line was there, or had a direction of that name."""
        return self._watched(
            lambda counter: any(
                one.name == name and direction in (None, *one.directions) for one in counter.lines
            )
        )

    def watched_zone(self, name: str) -> Floats:
        return self._watched(lambda counter: any(zone.name == name for zone in counter.zones))

    def _watched(self, has_it: Callable[[Counter], bool]) -> Floats:
        timeline = self.timeline
        scenes = {scene for scene in set(timeline.scenes) if has_it(scene.counter)}
        return timeline.recorded([span for span in timeline.spans if timeline.scenes[span.stretch] in scenes])

    def stays(self, rows: Rows) -> Floats:
        """The (n, 2) starts and ends of those that reach into the period, cut to it."""
        rows = self.reaching(rows)
        return np.column_stack([rows.at, rows.until]).clip(*self.timeline.period)

    def reaching(self, rows: Rows) -> Rows:
        start, end = self.timeline.period
        return picked(rows, (rows.at < end) & ((rows.until > start) | (rows.at >= start)))

    def within(self, rows: Rows) -> Rows:
        start, end = self.timeline.period
        return picked(rows, (rows.at >= start) & (rows.at < end))

    def cuts(self, visits: Rows) -> list[str]:
        """Why each visit was longer than it seems: the footage's `start` or `end`, or keeping `still`."""
        spans = self.timeline.spans
        starts = {span.stretch: span.time for span in reversed(spans)}
        ends = {span.stretch: span.last_time for span in spans}
        cuts = []
        columns = ["stretch", "time", "dwell", "was_inside", "reason"]
        for stretch, entered, dwell, was_inside, reason in visits[columns].tolist():
            words = ["start"] if was_inside and entered - starts[stretch] < _AT_THE_END else []
            if reason != "walked" and ends[stretch] - entered - dwell < _AT_THE_END:
                words.append("end")
            elif reason == "still":
                words.append("still")
            cuts.append(" ".join(words))
        return cuts


def count_run(run: Run) -> Findings:
    """With its own lines and zones, or those drawn in review."""
    return count_recordings(Recordings.of_run(run))


def count_recordings(
    recordings: Recordings,
    given: Given | None = None,
    start_clock: datetime | None = None,
    period: Period | None = None,
) -> Findings:
    """Count each segment with its own lines and zones, and with those that were `given`."""
    period = period or Period()
    timeline = Timeline(recordings, given or Given(), start_clock, period)
    traces = Traces(recordings.run.size, period)
    tables = defaultdict[str, GrowingTable](GrowingTable)
    for batch in whole_tracks(timeline.read()):
        for name, rows in _count(batch, timeline, traces):
            tables[name].append(rows)
    timeline.close()
    for name, rows in _count(_someone(), timeline, None):
        tables[name].append(rows[:0])
    return Findings(timeline, traces, **{name: table.in_order() for name, table in tables.items()})


def _count(batch: Batch, timeline: Timeline, traces: Traces | None) -> Iterator[tuple[str, Records]]:
    steps, labels = batch
    speeds = np.empty(len(steps))
    stretches = steps["frame"]["stretch"]
    for stretch in (present := np.flatnonzero(np.bincount(stretches)).tolist()):
        here = stretches == stretch if present[1:] else slice(None)
        own, scene = steps[here], timeline.scenes[stretch]
        count = Count(own, labels, scene)
        yield "all_crossings", count.crossings()
        yield "all_visits", count.visits()
        yield "all_journeys", count.journeys()
        yield "all_presences", count.presences()
        speeds[here] = count.speeds
        others = [track for track, label in labels.items() if label != PERSON]
        if traces:
            traces.add(own.compress(~np.isin(own["track"], others)) if others else own, scene)
    yield "all_tracks", _tracks(batch, speeds)


def _tracks(batch: Batch, speeds: Floats) -> Records:
    steps, labels = batch
    firsts = np.flatnonzero(np.diff(steps["track"], prepend=-1))
    durations = steps["frame"]["duration"]
    seconds, metres, measured = (
        np.add.reduceat(each, firsts)
        for each in (durations, np.nan_to_num(speeds) * durations, np.isfinite(speeds) * durations)
    )
    middles = (firsts + np.append(firsts[1:], len(steps))) // 2
    speed = metres / np.where(measured > 0, measured, np.nan)
    return rows_at(
        steps[firsts],
        labels,
        lasting=seconds,
        seconds=seconds,
        speed=speed,
        pictured=steps["frame"]["reel"][middles],
    )


def _someone() -> Batch:
    """Only to give the tables their columns, where there is nobody."""
    return Batch(np.zeros(1, STEP), {0: PERSON})
