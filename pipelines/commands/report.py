"""`snaketrack report`."""

from datetime import datetime
from pathlib import Path

import click

from pipelines.commands.options import PATH, quiet_option, settings_options, start_clock_option


@click.command(short_help="Count crossings and visits in saved tracks, and write a report.")
@click.argument("folder", metavar="DIR", type=PATH)
@settings_options
@start_clock_option
@click.option("--title", help="The report's heading.  [default: the recording's name]")
@click.option("--photos/--no-photos", default=True, help="Show people as photographs, or as silhouettes.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier report, instead of moving it aside.")
@quiet_option
def report(
    folder: Path,
    configs: tuple[str, ...],
    overrides: tuple[str, ...],
    start_clock: datetime | None,
    title: str | None,
    photos: bool,
    overwrite: bool,
    quiet: bool,
) -> None:
    """Count crossings and visits in saved tracks, and write a report.

    DIR is a run folder or a live folder. It gets report.html, crossings.csv and visits.csv.
    Lines and zones from --config are added to those that the run was made with.
    """
    from pipelines.formats.layout import REPORT, SCENE_FILE
    from pipelines.formats.reader import open_run
    from pipelines.report.files import claim_report, write_report
    from pipelines.report.findings import count_run
    from pipelines.stream.phrases import labelled, plural
    from tracker.analytics.labels import PERSON

    run = open_run(folder)
    with claim_report(folder) as claim:
        findings = count_run(run, configs, overrides)
        kept = write_report(
            claim, findings, title=title, start_clock=start_clock, photos=photos, overwrite=overwrite
        )
    if quiet:
        return
    if (folder / SCENE_FILE).exists():
        click.echo(f"Used the lines and zones of {folder / SCENE_FILE}", err=True)
    if kept:
        click.echo(f"The earlier report was moved to {kept}", err=True)
    sentences = []
    for label, found in {PERSON: findings.people, **findings.others}.items():
        totals = [labelled(len(found.tracks), label)]
        totals += [plural(len(found.crossings), "crossing")] if findings.lines else []
        totals += [plural(len(found.visits), "visit")] if findings.zones else []
        sentences.append(f"{', '.join(totals)}.")
    click.echo(f"{' '.join(sentences)} The report is {folder / REPORT}")
