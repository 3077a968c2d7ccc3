"""From a run folder to the three files of its report."""

import filecmp
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path, PurePath

from pipelines.formats.layout import CROSSINGS, EARLIER_REPORTS, REPORT, VISITS, writing
from pipelines.formats.ownership import Claim
from pipelines.formats.reader import Run
from pipelines.formats.spreadsheet import write_table
from pipelines.report.findings import Crossing, Findings, Visit
from pipelines.report.page import Page
from pipelines.report.wording import Calendar

_FILES = (CROSSINGS, VISITS, REPORT)


def claim_report(folder: Path) -> Claim:
    """An earlier report is never in the way, because it can be moved aside."""
    return Claim(folder, "report", _FILES, overwrite=True)


def write_report(
    claim: Claim,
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
    folder, drafts, calendar = claim.folder, claim.drafts, Calendar(findings.run, start_clock)
    with writing(folder / REPORT):
        crossings, visits = findings.crossings, findings.visits
        has_clocks = calendar.has_clock or findings.run.clock(-1) is not None
        stamp = calendar.stamp if has_clocks else None
        _write_rows(drafts / CROSSINGS, Crossing._fields, crossings, [c.time for c in crossings], stamp)
        _write_rows(drafts / VISITS, Visit._fields, visits, [visit.entered for visit in visits], stamp)
        Page(findings, calendar, title or _title(findings.run), photos).write(drafts / REPORT)
        with claim.publishing() as record:
            findings.run.check_unchanged()
            same, differing, _ = filecmp.cmpfiles(drafts, folder, _FILES, shallow=False)
            if differing and not overwrite:
                return record.set_aside([*same, *differing], EARLIER_REPORTS, work=EARLIER_REPORTS)
    return None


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
    stamp: Callable[[float], str] | None,
) -> None:
    if stamp is None:
        write_table(path, header, rows)
    else:
        # The label comes last, so that programs which go by position find the other columns in place.
        stamped = ((*row[:-1], stamp(time), row.label) for row, time in zip(rows, times, strict=True))
        write_table(path, [*header[:-1], "clock", "label"], stamped)
