"""`snaketrack track`."""

import re
from pathlib import Path
from typing import Any

import click

from pipelines.commands.options import (
    PATH,
    output_option,
    overwrite_option,
    quiet_option,
    refine_option,
    settings_options,
    start_clock_option,
    with_refinement,
)
from pipelines.errors import Failure, Misuse


class Time(click.ParamType[float]):
    """Seconds, or minutes and hours before them with colons."""

    name = "time"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if not re.fullmatch(r"(\d{1,6}:){0,2}(\d{1,9}\.?\d*|\.\d+)", str(value), re.ASCII):
            self.fail(f"{value!r} is not a time such as 90, 1:30 or 0:01:30.5", param, ctx)
        return sum(float(part) * 60.0**place for place, part in enumerate(reversed(str(value).split(":"))))


class Rate(click.ParamType[float]):
    """Frames a second, as a number or a fraction."""

    name = "rate"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        frames, _, seconds = str(value).partition("/")
        try:
            rate = float(frames) / float(seconds or 1)
        except (ValueError, ZeroDivisionError):
            rate = 0
        if not 0.001 <= rate <= 1000:
            self.fail(f"{value!r} is not a rate from 0.001 to 1000, such as 25 or 30000/1001", param, ctx)
        return rate


@click.command(short_help="Track everyone in recorded footage.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@output_option
@refine_option
@click.option(
    "--online", is_flag=True, help="Give what a live camera would get: no look ahead, no hindsight."
)
@click.option("--no-video", is_flag=True, help="Write no annotated video.")
@click.option(
    "--fps", type=Rate(), metavar="N", help="Take the frames to be N a second, whatever the file says."
)
@click.option("--start", type=Time(), help="Begin at this time of the footage, such as 90 or 1:30.")
@click.option("--end", type=Time(), help="Stop at this time of the footage.")
@start_clock_option
@click.option("--diagnose", is_flag=True, help="Also write diagnostics.mp4, which shows each stage at work.")
@settings_options
@overwrite_option
@quiet_option
def track(
    inputs: tuple[Path, ...],
    output: Path | None,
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

    if options["end"] is not None and options["end"] <= (options["start"] or 0):
        raise Misuse("--end must be later than --start")
    settings = load_settings(*configs, overrides=with_refinement(overrides, refine))

    from pipelines.runtime.progress import Progress
    from pipelines.stream.track_files import TrackOptions, track_files

    with stop_requests() as stop, Progress(quiet) as progress:
        chosen = TrackOptions(video=not no_video, configs=[Path(config) for config in configs], **options)
        summary = track_files(inputs, output, settings, chosen, stop=stop, progress=progress)
    for line in [f"Note: {note}" for note in summary.notes()] if quiet else summary.lines():
        click.echo(line, err=quiet)
    if not summary.finished:
        raise Failure(f"stopped before the end; what was tracked until then is in {summary.folder}")
