"""The report's CSV files. All are made from the same rows, so they agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np

from pipelines.formats import layout
from pipelines.formats.spreadsheet import Columns, write_columns, write_table
from pipelines.report.doubts import Doubt
from pipelines.report.findings import Findings
from pipelines.report.intervals import Intervals
from pipelines.report.rows import Rows, where
from tracker.analytics.labels import PERSON, in_order
from tracker.arrays import Floats

Series: TypeAlias = tuple[tuple[str, ...], list[np.ndarray], Floats]
"""What is counted, its figures for each interval, and how much of each was watched."""

_BATCH = 20_000


@dataclass
class Tables:
    findings: Findings
    intervals: Intervals
    doubts: list[Doubt]

    def write(self, folder: Path) -> None:
        findings = self.findings
        for name, rows, columns in (
            (layout.CROSSINGS, findings.crossings, self._crossings),
            (layout.VISITS, findings.visits, self._visits),
            (layout.JOURNEYS, findings.journeys, self._journeys),
        ):
            order = np.lexsort((rows.track, rows.time, rows.reel))  # even if the clock went back
            batches = np.array_split(order, len(rows) // _BATCH + 1)
            write_columns(folder / name, (columns(rows.take(batch)) for batch in batches))
        counts = "line", "direction", "label", "count"
        self._write_by_interval(folder / layout.COUNTS, counts, self._counts())
        occupancy = "zone", "label", "entries", "most", "mean", "density"
        self._write_by_interval(folder / layout.OCCUPANCY, occupancy, self._occupancy())

    def _crossings(self, rows: Rows) -> Columns:
        own = {"time": rows.time, "line": rows.line, "track": rows.track, "direction": rows.direction}
        return self._with_labels(
            rows, own, {"speed": rows.speed.astype(float).round(2)} if self.findings.has_ground else {}
        )

    def _visits(self, rows: Rows) -> Columns:
        own = {
            "zone": rows.zone,
            "track": rows.track,
            "entered": rows.time,
            "left": (rows.time + rows.dwell).round(3),
        }
        return self._with_labels(rows, own | {"dwell": rows.dwell}, {"cut": self.findings.cuts(rows)})

    def _journeys(self, rows: Rows) -> Columns:
        own: Columns = {
            "from": [route[0] for route in rows.route],
            "to": [route[-1] for route in rows.route],
            "via": [" > ".join(route[1:-1]) for route in rows.route],
            "track": rows.track,
            "time": rows.time,
            "seconds": rows.seconds,
        }
        return self._with_labels(
            rows, own, {"metres": rows.metres.round(2)} if self.findings.has_ground else {}
        )

    def _with_labels(self, rows: Rows, before: Columns, after: Columns) -> Columns:
        """Newer columns come last, so that programs which go by position find the others in place."""
        timeline, columns = self.findings.timeline, dict(before)
        if timeline.calendar.knows_clocks:
            columns["clock"] = timeline.calendar.stamps(rows.clock)
        columns |= {"label": rows.label, **after}
        if timeline.recordings.listed:
            columns["recording"] = [timeline.reels[reel].recording for reel in rows.reel.tolist()]
        return columns

    def _counts(self) -> Iterator[Series]:
        crossings = self.findings.crossings
        labels = in_order([PERSON, *crossings.label])
        for line, ways in self.findings.lines.items():
            across = where(crossings, line=line)
            for way, label in ((way, label) for way in ways for label in labels):
                counts = self.intervals.tally(where(across, direction=way, label=label).at)
                yield (
                    (line, way, label),
                    [counts],
                    self.intervals.coverage(self.findings.watched_line(line, way)),
                )

    def _occupancy(self) -> Iterator[Series]:
        findings, intervals = self.findings, self.intervals
        visits = findings.reaching(findings.all_visits)
        labels = in_order([PERSON, *visits.label])
        for zone in findings.zones:
            spans = findings.watched_zone(zone)
            watched, coverage = np.maximum(intervals.seconds(spans), 1e-9), intervals.coverage(spans)
            for label in labels:
                own = where(visits, zone=zone, label=label)
                stays, density = findings.stays(own), np.full(len(intervals), np.nan)
                if np.isfinite([findings.zones[zone], *own.area]).all():
                    density = (intervals.seconds(stays, 1 / own.area) / watched).round(4)
                level, entries = intervals.level(stays), intervals.tally(findings.within(own).at)
                figures = [entries, level.peaks, (level.seconds / watched).round(3), density]
                yield (zone, label), figures, coverage

    def _write_by_interval(self, path: Path, header: Sequence[str], series: Iterator[Series]) -> None:
        """Where nothing was recorded, the figures are empty and not 0."""
        every, edges = list(series), self._edges

        def rows() -> Iterator[tuple[object, ...]]:
            for n, doubts in enumerate(self._doubts):
                for names, columns, coverage in every:
                    figures = [column.item(n) if coverage[n] else np.nan for column in columns]
                    cells = (figure if figure == figure else None for figure in figures)
                    yield edges[n], edges[n + 1], *names, *cells, coverage.item(n), doubts

        write_table(path, ["start", "end", *header, "coverage", "doubts"], rows())

    @cached_property
    def _edges(self) -> list[str] | list[int]:
        calendar, edges = self.findings.timeline.calendar, self.intervals.edges
        return calendar.stamps(edges, "s") if calendar.has_clock else [round(edge) for edge in edges.tolist()]

    @cached_property
    def _doubts(self) -> list[str]:
        """The kinds that each interval has."""
        shares = [(doubt.kind, self.intervals.coverage(doubt.spans)) for doubt in self.doubts]
        return [" ".join(kind for kind, share in shares if share[n]) for n in range(len(self.intervals))]
