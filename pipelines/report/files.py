"""From the findings to the files of the report."""

import filecmp
from pathlib import Path

from pipelines.formats import layout
from pipelines.formats.ownership import Claim
from pipelines.formats.survey_settings import Given
from pipelines.report.page import Page
from pipelines.report.tables import Tables

_TABLES = layout.CROSSINGS, layout.VISITS, layout.COUNTS, layout.OCCUPANCY, layout.JOURNEYS


def claim_report(folder: Path) -> Claim:
    """An earlier report is never in the way, because it can be moved aside."""
    return Claim(folder, "report", [*_TABLES, layout.REPORT_SETTINGS, layout.REPORT], overwrite=True)


def write_report(claim: Claim, page: Page, given: Given, overwrite: bool) -> Path | None:
    """Write the page and its tables in the claimed folder.

    Unless `overwrite` is set, an earlier report that differs is moved aside, to the folder that is returned.
    """
    folder, drafts = claim.folder, claim.drafts
    with layout.writing(folder / layout.REPORT):
        Tables(page.findings, page.intervals, page.doubts).write(drafts)
        given.save(drafts / layout.REPORT_SETTINGS)
        page.write(drafts / layout.REPORT)
        with claim.publishing() as record:
            page.findings.run.check_unchanged()
            earlier = list(filter(record.owns, claim.names))
            if not overwrite and any(filecmp.cmpfiles(drafts, folder, earlier, shallow=False)[1:]):
                return record.set_aside(earlier, layout.EARLIER_REPORTS, work=layout.EARLIER_REPORTS)
    return None
