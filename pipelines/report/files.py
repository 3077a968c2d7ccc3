"""From a run folder to the three files of its report."""

import filecmp
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from pipelines.formats.layout import CROSSINGS, REPORT, VISITS, writing
from pipelines.formats.reader import Run
from pipelines.formats.spreadsheet import write_table
from pipelines.report.findings import Crossing, Findings, Visit
from pipelines.report.page import Page
from pipelines.report.wording import Calendar

EARLIER_REPORTS = "earlier-reports"

_FILES = (CROSSINGS, VISITS, REPORT)


def write_report(
    findings: Findings,
    *,
    title: str | None = None,
    start_clock: datetime | None = None,
    photos: bool = True,
    overwrite: bool = False,
) -> Path | None:
    """Write the page and the tables in the run's folder.

    Unless `overwrite` is set, an earlier report that differs is moved aside, to the folder that is returned.
    """
    folder, calendar = findings.run.folder, _calendar(findings.run, start_clock)
    with writing(folder / REPORT), TemporaryDirectory(prefix=".report-", dir=folder) as temporary:
        drafts = Path(temporary)
        crossings, visits = findings.crossings, findings.visits
        _write_rows(drafts / CROSSINGS, Crossing._fields, crossings, [c.time for c in crossings], calendar)
        _write_rows(drafts / VISITS, Visit._fields, visits, [visit.entered for visit in visits], calendar)
        Page(findings, calendar, title or _title(findings.run), photos).write(drafts / REPORT)
        _, differing, _ = filecmp.cmpfiles(drafts, folder, _FILES, shallow=False)
        kept = _move_aside(folder) if differing and not overwrite else None
        for name in _FILES:
            (drafts / name).replace(folder / name)
    return kept


def _calendar(run: Run, given: datetime | None) -> Calendar:
    start = given or run.start_clock
    zone = start.tzinfo if start else None
    if zone == UTC and not given:  # recorders store UTC wherever they stand
        zone = None
    return Calendar(start and start.astimezone(UTC), zone, float(run.times[0]), float(run.times[-1]))


def _title(run: Run) -> str:
    """A name that gives away neither a path nor a camera's address."""
    if run.manifest.live or not run.manifest.sources:
        return run.folder.resolve().name
    first, *others = (PurePath(source.path).name for source in run.manifest.sources)
    return f"{first} to {others[-1]}" if others else first


def _write_rows(
    path: Path,
    header: Sequence[str],
    rows: Sequence[Crossing | Visit],
    times: list[float],
    calendar: Calendar,
) -> None:
    if calendar.start is None:
        write_table(path, header, rows)
    else:
        clocks = (calendar.clock(time).isoformat(timespec="milliseconds") for time in times)
        write_table(
            path, [*header, "clock"], ((*row, clock) for row, clock in zip(rows, clocks, strict=True))
        )


def _move_aside(folder: Path) -> Path:
    place = next(path for number in count(1) if not (path := folder / EARLIER_REPORTS / str(number)).exists())
    place.mkdir(parents=True)
    for name in _FILES:
        if (folder / name).exists():
            (folder / name).replace(place / name)
    return place
