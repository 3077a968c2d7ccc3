"""report.html: the findings put into words, charts and pictures."""

import base64
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import quote

import cv2
import jinja2
import numpy as np

from pipelines.drawing.colours import colour_of
from pipelines.formats.segment import Segment
from pipelines.report import maps
from pipelines.report.charts import Chart, Timeline, histogram
from pipelines.report.films import Film, annotated_films
from pipelines.report.findings import Appearance, Findings
from pipelines.report.thumbnails import thumbnails
from pipelines.report.wording import Calendar, length
from pipelines.stream.phrases import people, plural
from tracker.analytics.geometry import Line, Zone
from tracker.arrays import Bytes
from tracker.options import Point

TRACKS_IN_A_GROUP = 96


class LineFigures(NamedTuple):
    name: str
    totals: dict[str, int]
    chart: Chart


class ZoneFigures(NamedTuple):
    name: str
    dwells: list[float]
    people: int
    peak: int
    occupancy: Chart
    dwell: Chart


@dataclass
class Page:
    """Everything that the template asks for."""

    findings: Findings
    calendar: Calendar
    title: str
    photos: bool

    def write(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(_template().generate(page=self, findings=self.findings))

    @cached_property
    def films(self) -> list[Film]:
        return annotated_films(self.findings.run)

    def link(self, frame: int | None) -> str | None:
        """The address of a moment in the video, relative to the page."""
        if frame is None or not self.films:
            return None
        film = self.films[bisect_right(self.films, frame, key=lambda film: film.frames.start) - 1]
        if frame not in film.frames:
            return None
        # A player shows the last picture that is due, so a time that was rounded down shows the one before.
        seconds = self.findings.run.times[frame] - self.findings.run.times[film.frames.start] + 0.001
        return f"{quote(film.name)}#t={seconds:.3f}"

    def occupied_share(self) -> float:
        """Of the recorded time, that with somebody in view."""
        return float(np.average(self.findings.people.in_view > 0, weights=self.findings.durations))

    def people_in_view(self) -> Chart:
        return Timeline(self.findings, self.calendar, bars=120, ticks=8).level(self.findings.people.in_view)

    def arrivals(self) -> Chart:
        return self._narrow_timeline.tally({"arrived": [one.began for one in self.findings.people.tracks]})

    def time_in_view(self) -> Chart:
        return histogram([person.seconds for person in self.findings.people.tracks], people)

    def lines(self, found: Findings) -> Iterator[LineFigures]:
        for name, times in found.crossing_times().items():
            totals = {direction: len(found) for direction, found in times.items()}
            yield LineFigures(name, totals, self._narrow_timeline.tally(times))

    def zones(self) -> Iterator[ZoneFigures]:
        for name, stays in self.findings.people.visits_by_zone().items():
            dwells, occupancy = [visit.dwell for visit in stays], self.findings.occupancy(stays)
            charts = self._narrow_timeline.level(occupancy), histogram(dwells, partial(plural, noun="visit"))
            yield ZoneFigures(name, dwells, len({visit.track for visit in stays}), occupancy.max(), *charts)

    def paths_picture(self) -> str:
        return _inline(maps.with_paths(self._scene, self.findings), quality=85)

    def heat_picture(self) -> str:
        return _inline(maps.with_heat(self._scene, self.findings), quality=85)

    def names_on_map(self) -> Iterator[tuple[str, Point]]:
        counter, size = self.findings.counter, self.findings.run.size
        marks: list[Line | Zone] = [*counter.zones, *counter.lines]
        places = maps.name_places(marks, size)
        return zip((mark.name for mark in marks), places, strict=True)

    def paths_shown(self) -> int:
        return min(len(self.findings.people.tracks), maps.MOST_PATHS)

    def heat_scale(self) -> str:
        return ", ".join(maps.heat_scale())

    def groups(self, tracks: list[Appearance]) -> list[list[Appearance]]:
        """In groups small enough for a browser to lay out at once."""
        size = TRACKS_IN_A_GROUP
        return [tracks[first : first + size] for first in range(0, len(tracks), size)]

    @cached_property
    def thumbnails(self) -> dict[int, tuple[str, str]]:
        """Each track's picture, and its `origin`."""
        pictures = thumbnails(self.findings, self.films, self._scene, self.photos)
        return {
            track: (_inline(picture, quality=75), self.origin(frame)) for track, frame, picture in pictures
        }

    def origin(self, frame: int | None = None) -> str:
        """The segment with which a picture of this frame, or else of the empty scene, expires."""
        segment = self._scene_and_segment[1] if frame is None else self.findings.run.segment_at(frame)
        return segment.manifest.identity

    def small_scene(self) -> str:
        return _inline(maps.resized(self._scene, (96, 144)), quality=75)

    def spot(self, person: Appearance) -> str:
        """Where in the scene a person is halfway through their stay, as a style."""
        left, top, width, height = self.findings.boxes.box[person.places[len(person.places) // 2]].tolist()
        size = self.findings.run.size
        return f"--at:{(left + width / 2) / size[0]:.0%} {(top + height / 2) / size[1]:.0%}"

    def corrections(self) -> int:
        return len(self.findings.run.corrections)

    def cautions(self) -> Iterator[str]:
        """Whatever makes the figures less than the whole story."""
        run = self.findings.run
        if not run.finished:
            yield "Tracking had not finished when this report was made."
        missing = (
            run.elapsed[-1] + self.findings.durations[-1] - run.elapsed[0] - self.findings.durations.sum()
        )
        if missing >= 1:
            yield f"Nothing was recorded for {length(missing)} of this period."
        if any(jump < 0 for jump in run.gaps.values()):
            yield "The files overlap in time, or are out of order. The charts show them in the order given."
        if (
            len(
                {
                    (*(line.ends for line in c.lines), *(zone.corners for zone in c.zones))
                    for c in self.findings.counters
                }
            )
            > 1
        ):
            yield "Lines or zones were changed. Each part is counted with its own; the maps show the newest."
        if damaged := sum(segment.manifest.frames_damaged for segment in run.segments):
            yield f"The footage has {plural(damaged, 'damaged frame')}, where people may be missed."
        if changes := [event.time for event in run.events() if event.kind == "scene_changed"]:
            first = self.calendar.moment(changes[0])
            yield (
                f"The view changed {plural(len(changes), 'time')}, first at {first}. "
                "If the camera moved, lines, zones and maps no longer mark the same places."
            )
        doubts = {kind: text for part in run.segments for kind, text in part.manifest.doubts.items()}
        yield from doubts.values()
        if run.misfits:
            yield f"{plural(len(run.misfits), 'correction')} could not be applied."

    @cached_property
    def _narrow_timeline(self) -> Timeline:
        return Timeline(self.findings, self.calendar, bars=36, ticks=4)

    @property
    def _scene(self) -> Bytes:
        return self._scene_and_segment[0]

    @cached_property
    def _scene_and_segment(self) -> tuple[Bytes, Segment]:
        return maps.scene_picture(self.findings.run, self.films if self.photos else [])


@cache
def _template() -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(duration=length, plural=plural, people=people, median=median, colour=_css_colour)
    return templates.get_template("report.html")


def _inline(picture: Bytes, quality: int) -> str:
    _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1])
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"


def _css_colour(track_id: int) -> str:
    return f"#{bytes(colour_of(track_id)).hex()}"
