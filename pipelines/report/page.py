"""report.html: the findings put into words, charts and pictures."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import jinja2
import numpy as np

from pipelines.drawing.colours import colour_of
from pipelines.report import highlights, maps
from pipelines.report.charts import LEAD_IN, Chart, TimeAxis, by_length, by_speed
from pipelines.report.doubts import Doubt, cautions, doubts_of
from pipelines.report.findings import Findings
from pipelines.report.gallery import Portrait, portraits
from pipelines.report.intervals import Intervals, merged, usual_step
from pipelines.report.plan import Plan
from pipelines.report.player import Player
from pipelines.report.rows import Rows, where
from pipelines.report.timeline import Reel
from pipelines.report.wording import length
from pipelines.stream.phrases import labelled, people, plural
from tracker.analytics.geometry import Line, Zone
from tracker.analytics.ground import SPEED_WINDOW
from tracker.arrays import Bytes, Floats
from tracker.options import Point

_TEXT_SHARES = 0.024, 0.038
"""The height of a name on a wide map and on a phone's, as a share of its width."""


class LineFigures(NamedTuple):
    name: str
    totals: list[tuple[str, str, int]]
    """Each direction, its heading and its count."""
    busiest: list[highlights.Peak]
    chart: Chart


class ZoneFigures(NamedTuple):
    name: str
    dwells: Floats
    people: int
    cut_short: int
    peak: int
    area: float | None
    density: float
    """The mean."""
    occupancy: Chart
    dwell: Chart


@dataclass
class Page:
    """Everything that the template asks for. Without a `step`, the intervals suit the span."""

    findings: Findings
    title: str
    photos: bool
    step: int | None = None

    def __post_init__(self) -> None:
        self.timeline = self.findings.timeline
        self.calendar = calendar = self.timeline.calendar
        self.intervals = Intervals(calendar, self.step or usual_step(calendar.last - calendar.first))
        self.player, self.recorded = Player(self.timeline), self.timeline.recorded()
        self.doubts: list[Doubt] = doubts_of(self.timeline)
        self.doubted = merged(np.concatenate([np.empty((0, 2)), *(doubt.spans for doubt in self.doubts)]))
        self._axis = TimeAxis(calendar, self.intervals, self.doubted)
        self._people = self.findings.people

    def write(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(_template().generate(page=self, findings=self.findings))

    def cautions(self) -> Iterator[str]:
        return cautions(self.findings)

    def knows_health(self) -> bool:
        return all(reel.manifest.health for reel in self.timeline.reels)

    def doubted_share(self) -> float:
        """Of the people's crossings or, without lines, of their arrivals."""
        return float(np.mean(np.searchsorted(self.doubted.ravel(), self._flow, "right") % 2))

    def busiest(self) -> list[highlights.Peak]:
        return highlights.busiest(self._flow, self.intervals, self.calendar)

    def days(self) -> list[highlights.Day]:
        return highlights.days(self._flow, self.recorded, self.calendar)

    @property
    def flow_noun(self) -> str:
        return "crossing" if len(self._people.crossings) else "arrival"

    def most_at_once(self, found: Findings) -> tuple[int, float]:
        """And when."""
        _, peaks, peaks_at = self._axis.intervals.level(found.stays(found.all_presences))
        return int(peaks.max()), float(peaks_at[peaks.argmax()])

    def occupied_share(self) -> float:
        """Of the recorded time, that with somebody in view."""
        occupied = merged(self._people.stays(self._people.all_presences))
        return min(float(np.diff(occupied).sum() / np.diff(merged(self.recorded)).sum()), 1)

    def people_in_view(self) -> Chart:
        return self._axis.level(self._people.stays(self._people.all_presences), self.recorded)

    def arrivals(self) -> Chart:
        return self._axis.tally({"arrived": self._people.tracks.at}, self.recorded)

    def time_in_view(self) -> Chart:
        return by_length(self._people.tracks.seconds, self._people.tracks.at, people)

    def measured(self, found: Findings) -> Rows:
        """The tracks that lasted long enough to have a speed."""
        tracks = found.tracks
        return tracks[np.isfinite(tracks.speed) & (tracks.seconds >= SPEED_WINDOW)]

    def speeds(self) -> Chart:
        measured = self.measured(self._people)
        return by_speed(measured.speed, measured.at, people)

    def lines(self, found: Findings) -> Iterator[LineFigures]:
        for name, times in found.crossing_times().items():
            totals = [(way, found.lines[name][way], len(some)) for way, some in times.items()]
            busiest = highlights.busiest(np.concatenate(list(times.values())), self.intervals, self.calendar)
            yield LineFigures(
                name, totals, busiest, self._axis.tally(times, found.watched_line(name), LEAD_IN)
            )

    def zones(self) -> Iterator[ZoneFigures]:
        found = self._people
        recordings = np.unique([reel.recording for reel in self.timeline.reels], return_inverse=True)[1]
        for name in found.zones:
            stays, watched = found.stays(where(found.all_visits, zone=name)), found.watched_zone(name)
            visits, area = found.visits_to(name), found.zones[name]
            yield ZoneFigures(
                name,
                visits.dwell,
                people=len(set(zip(recordings[visits.reel].tolist(), visits.track.tolist(), strict=True))),
                cut_short=sum(map(bool, found.cuts(visits))),
                peak=int(self._axis.intervals.level(stays).peaks.max()),
                area=area if area > 0 else None,
                density=np.diff(stays).sum() / np.diff(watched).sum() / area,
                occupancy=self._axis.level(stays, watched),
                dwell=by_length(visits.dwell, visits.at, partial(plural, noun="visit")),
            )

    def journeys(self, found: Findings) -> highlights.Matrix:
        return highlights.matrix((route[0], route[-1]) for route in found.journeys.route)

    def legs(self) -> highlights.Matrix:
        return highlights.matrix(leg for route in self._people.journeys.route for leg in pairwise(route))

    def paths_picture(self) -> str:
        return _inline(maps.with_paths(self._scene[0], self.findings.traces), quality=85)

    def heat_picture(self) -> str:
        return _inline(maps.with_heat(self._scene[0], self.findings.traces), quality=85)

    def heat_scale(self) -> str:
        return ", ".join(maps.heat_scale())

    def plan(self) -> Plan | None:
        scene = self.findings.scenes[-1]
        return Plan(scene, scene.ground, self.findings.traces.paths) if scene.ground else None

    def names(
        self, marks: Sequence[Line | Zone], size: tuple[int, int]
    ) -> Iterator[tuple[str, Point, Point]]:
        """Each name, with its place in percent on a wide map and on a narrow one."""
        marks = [mark for mark in marks if mark.anchor(size)]
        wide, narrow = (
            [
                (round(100 * x / size[0], 1), round(100 * y / size[1], 1))
                for x, y in maps.name_places(marks, size, share)
            ]
            for share in _TEXT_SHARES
        )
        return zip((mark.name for mark in marks), wide, narrow, strict=True)

    @cached_property
    def portraits(self) -> list[Portrait]:
        return portraits(self.findings, self._scene[0], self.photos)

    def origin(self, reel: Reel | None = None) -> str:
        """The segment with which a picture of this reel, or else of the empty scene, expires."""
        return (reel or self._scene[1]).manifest.identity

    @cached_property
    def _flow(self) -> Floats:
        """The times by which a period is busy."""
        return np.asarray(
            self._people.crossings.at if len(self._people.crossings) else self._people.tracks.at
        )

    @cached_property
    def _scene(self) -> tuple[Bytes, Reel]:
        return maps.scene_picture(self.timeline.reels, self.photos)


@cache
def _template() -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        duration=length,
        plural=plural,
        people=people,
        labelled=labelled,
        number="{:,}".format,
        median=lambda values: float(np.median(values)),
        lasting=lambda spans: float(np.diff(spans).sum()),
        points=lambda points: " ".join(f"{x:g},{y:g}" for x, y in points),
        colour=_css_colour,
        inline=partial(_inline, quality=75),
    )
    return templates.get_template("report.html")


def _inline(picture: Bytes, quality: int) -> str:
    _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1])
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"


def _css_colour(track_id: int) -> str:
    return f"#{bytes(colour_of(track_id)).hex()}"
