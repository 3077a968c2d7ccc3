"""`snaketrack batch`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from pipelines.commands.options import (
    PATH,
    RATE,
    detector_option,
    output_option,
    quiet_option,
    refine_option,
    settings_options,
    with_detector,
    with_refinement,
)
from pipelines.errors import Failure, Misuse


@click.command(short_help="Track a tree of recordings, on all cores or on a cluster.")
@click.argument("folder", type=PATH)
@output_option
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Files at a time.  [default: one a core]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
@detector_option
@refine_option
@click.option("--online", is_flag=True, help="As for track: no look ahead, no hindsight.")
@click.option("--no-video", is_flag=True, help="Write no annotated videos.")
@click.option("--fps", type=RATE, metavar="N", help="As for track: ignore the files' timestamps.")
@settings_options
@click.option("--overwrite", is_flag=True, help="Track everything again. Corrections are moved aside.")
@quiet_option
def batch(
    folder: Path,
    output: Path | None,
    detector: Path | None,
    refine: str | None,
    no_video: bool,
    configs: tuple[str, ...],
    overrides: tuple[str, ...],
    quiet: bool,
    **options: Any,
) -> None:
    """Track every recording in and under FOLDER, each into a run folder of its own, and write summary.csv.

    Run again with the same -o, it does only what is unfinished or has changed.
    """
    from pipelines.batch.run import BatchOptions, run_batch
    from pipelines.config.loading import load_settings
    from pipelines.runtime.progress import Progress
    from pipelines.runtime.signals import stop_requests

    if options["scheduler"] is not None and options["workers"] is not None:
        raise Misuse(
            "--workers is for this computer; a cluster has its own, so leave it out with --scheduler"
        )
    if options["scheduler"] == "":
        raise Misuse("--scheduler needs an address, such as tcp://HOST:8786")
    settings = load_settings(*configs, overrides=with_refinement(with_detector(overrides, detector), refine))
    with stop_requests() as stop, Progress(quiet) as progress:
        chosen = BatchOptions(
            video=not no_video, configs=tuple(Path(config).absolute() for config in configs), **options
        )
        summary, outcomes = run_batch(folder, output, settings, chosen, stop, progress)

    for name, outcome in outcomes.items():
        if outcome is not None:
            for note in outcome.notes:
                click.echo(f"{'Failed' if outcome.status == 'failed' else 'Note'}: {name}: {note}", err=True)
    tally = Counter(outcome.status if outcome else "unfinished" for outcome in outcomes.values())
    closing = f"{', '.join(f'{count:,} {status}' for status, count in tally.items())}. See {summary}"
    if tally["failed"] or tally["unfinished"]:
        raise Failure(closing)
    if not quiet:
        click.echo(closing)
