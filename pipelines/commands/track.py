"""`snaketrack track`."""

from pathlib import Path
from typing import Any

import click

from pipelines.commands.options import (
    PATH,
    RATE,
    TIME,
    detector_option,
    output_option,
    overwrite_option,
    quiet_option,
    refine_option,
    settings_options,
    start_clock_option,
    with_detector,
    with_refinement,
)
from pipelines.errors import Failure, Misuse


@click.command(short_help="Track everyone in recorded footage.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@output_option
@detector_option
@click.option("--detections", type=PATH, metavar="FILE", help="Also use these boxes, in MOTChallenge's form.")
@refine_option
@click.option(
    "--online", is_flag=True, help="Give what a live camera would get: no look ahead, no hindsight."
)
@click.option("--no-video", is_flag=True, help="Write no annotated video.")
@click.option(
    "--fps", type=RATE, metavar="N", help="Take the frames to be N a second, whatever the file says."
)
@click.option("--start", type=TIME, help="Begin at this time of the footage, such as 90 or 1:30.")
@click.option("--end", type=TIME, help="Stop at this time of the footage.")
@start_clock_option
@click.option("--diagnose", is_flag=True, help="Also write diagnostics.mp4, which shows each stage at work.")
@settings_options
@overwrite_option
@quiet_option
def track(
    inputs: tuple[Path, ...],
    output: Path | None,
    detector: Path | None,
    refine: str | None,
    no_video: bool,
    configs: tuple[str, ...],
    overrides: tuple[str, ...],
    quiet: bool,
    **options: Any,
) -> None:
    """Track everyone in video files or folders of numbered images.

    Several inputs, such as a recorder's consecutive chunks, are one timeline in the order given.
    """
    from pipelines.config.loading import load_settings
    from pipelines.runtime.signals import stop_requests

    if detector is not None and options["detections"] is not None:
        raise Misuse("give either --detector or --detections, not both")
    settings = load_settings(*configs, overrides=with_refinement(with_detector(overrides, detector), refine))

    from pipelines.runtime.progress import Progress
    from pipelines.stream.track_files import TrackOptions, track_files

    with stop_requests() as stop, Progress(quiet) as progress:
        chosen = TrackOptions(video=not no_video, configs=[Path(config) for config in configs], **options)
        summary = track_files(inputs, output, settings, chosen, stop=stop, progress=progress)
    for line in [f"Note: {note}" for note in summary.notes()] if quiet else summary.lines():
        click.echo(line, err=quiet)
    if not summary.finished:
        raise Failure(f"stopped before the end; what was tracked until then is in {summary.folder}")
