"""`snaketrack report`."""

import re
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipelines.commands.options import PATH, quiet_option, settings_options, start_clock_option
from pipelines.errors import Misuse

if TYPE_CHECKING:
    from pipelines.report.findings import Findings

_DAY = 86_400
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": _DAY}
_LENGTH = re.compile(r"(\d{1,5}(?:\.\d+)?) *(s|m|h|d|(?:sec|second|min|minute|hour|day)s?)")


def _parse_interval(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    typed = _LENGTH.fullmatch(text.strip().lower())
    if not typed:
        raise click.BadParameter("give a number and its unit, as in 30s, 15m, 1h or 1d")
    seconds = round(float(typed[1]) * _UNITS[typed[2][0]], 6)
    if not seconds or seconds % 1 or (_DAY % seconds and seconds % _DAY):
        raise click.BadParameter(
            "it must be whole seconds that divide a day evenly, as 15m does, or whole days"
        )
    return int(seconds)


def _parse_limit(_context: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    """A date alone stands for all of that day."""
    if text is None:
        return None
    try:
        if len(text := text.strip()) > len("2026-03-14"):
            return datetime.fromisoformat(text)
        return datetime.combine(date.fromisoformat(text) + timedelta(days=option.name == "end"), time())
    except (ValueError, OverflowError):
        raise click.BadParameter("give the year first, as in 2026-03-14 or '2026-03-14 09:30'") from None


@click.command(short_help="Count crossings, visits and journeys in saved tracks, and write a report.")
@click.argument("folder", metavar="DIR", type=PATH)
@settings_options
@click.option(
    "--interval",
    "step",
    metavar="LENGTH",
    callback=_parse_interval,
    help="The length of an interval, such as 5m, 1h or 1d.  [default: 15m, or less for short footage]",
)
@click.option("--from", "start", metavar="TIME", callback=_parse_limit, help="Begin at this date or time.")
@click.option(
    "--to", "end", metavar="TIME", callback=_parse_limit, help="End at this time, or after this date."
)
@start_clock_option
@click.option("--title", help="The report's heading.  [default: the recording's name]")
@click.option("--photos/--no-photos", default=True, help="Show people as photographs, or as silhouettes.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier report, instead of moving it aside.")
@quiet_option
def report(
    folder: Path,
    configs: tuple[str, ...],
    overrides: tuple[str, ...],
    step: int | None,
    start: datetime | None,
    end: datetime | None,
    start_clock: datetime | None,
    title: str | None,
    photos: bool,
    overwrite: bool,
    quiet: bool,
) -> None:
    """Count crossings, visits and journeys in saved tracks, and write a report.

    DIR is a run folder, a live folder, or the folder of a batch of one camera's recordings. It gets
    report.html, counts.csv, occupancy.csv, journeys.csv, crossings.csv and visits.csv.
    Lines and zones from --config are added to those that the run was made with, and are remembered.
    """
    from pipelines.formats.layout import REPORT, REPORT_SETTINGS, SCENE_FILE
    from pipelines.formats.survey_settings import Given
    from pipelines.report.doubts import cautions_about_settings
    from pipelines.report.files import claim_report, write_report
    from pipelines.report.findings import count_recordings
    from pipelines.report.intervals import check_count
    from pipelines.report.page import Page
    from pipelines.report.recordings import open_recordings

    recordings = open_recordings(folder)
    period = recordings.period(start, end, start_clock)
    if period.start >= period.end:
        raise Misuse("--to must come after --from")
    if step and not (start or end):
        check_count(recordings.seconds, step)
    with claim_report(folder) as claim:
        given = Given(configs, overrides).after_report(folder)
        findings = count_recordings(recordings, given, start_clock, period)
        page = Page(findings, title or recordings.title, photos, step)
        kept = write_report(claim, page, given, overwrite)
    for caution in (*recordings.cautions, *cautions_about_settings(findings)):
        click.echo(caution, err=True)
    if quiet:
        return
    if (folder / SCENE_FILE).exists():
        click.echo(f"Used the lines and zones of {folder / SCENE_FILE}", err=True)
    if len(given.overrides) > len(overrides):
        click.echo(
            f"Used the last report's settings. To forget them, delete {folder / REPORT_SETTINGS}", err=True
        )
    if kept:
        click.echo(f"The earlier report was moved to {kept}", err=True)
    if (ground := findings.scenes[-1].ground) and ground.misfit is not None:
        click.echo(f"The points of the ground fit to within {ground.misfit:.2f} m.", err=True)
    for doubt in page.doubts:
        click.echo(f"Note: {doubt.sentence}", err=True)
    click.echo(f"{_totals(findings)} The report is {folder / REPORT}")


def _totals(findings: "Findings") -> str:
    from pipelines.stream.phrases import labelled, plural
    from tracker.analytics.labels import PERSON

    sentences = []
    for label, found in {PERSON: findings.people, **findings.others}.items():
        totals = [labelled(len(found.tracks), label)]
        totals += [plural(len(found.crossings), "crossing")] if findings.lines else []
        totals += [plural(len(found.visits), "visit")] if findings.zones else []
        sentences.append(f"{', '.join(totals)}.")
    return " ".join(sentences)
