"""`snaketrack render`."""

from pathlib import Path
from typing import Any

import click

from pipelines.commands.options import PATH, overwrite_option, quiet_option, settings_options, source_option


@click.command(short_help="Draw a run's video again from its saved tracks.")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="FILE", help="The MP4.  [default: DIR/rendered.mp4]")
@click.option(
    "--layers",
    metavar="LIST",
    help="What to draw, with commas: outlines, fill, boxes, labels, trails, scene; or none.",
)
@click.option("--only-people", is_flag=True, help="Keep only the stretches with people in them.")
@click.option(
    "--around",
    multiple=True,
    metavar="NAME",
    help="Keep only the moments at this line or zone. May be repeated.",
)
@click.option("--blur", is_flag=True, help="Blur the tracks, and all else that is not the empty scene.")
@source_option
@settings_options
@overwrite_option
@quiet_option
def render(
    folder: Path,
    output: Path | None,
    layers: str | None,
    around: tuple[str, ...],
    configs: tuple[str, ...],
    overrides: tuple[str, ...],
    quiet: bool,
    **options: Any,
) -> None:
    """Draw the video of the run in DIR again, from its footage and its saved, corrected tracks.

    The run's own settings apply, with its report's lines and zones, unless --config or --set changes them.
    """
    from pipelines.drawing.render import RenderOptions, render_run
    from pipelines.formats.layout import RENDERED, SCENE_FILE
    from pipelines.formats.reader import open_run
    from pipelines.formats.survey_settings import Given, survey_settings
    from pipelines.report.moments import moments_at
    from pipelines.runtime.progress import Progress
    from pipelines.stream.phrases import plural

    if layers is not None:
        overrides += (f"video.layers=[{'' if layers == 'none' else layers}]",)
    run = open_run(folder)
    given = Given(configs, overrides).after_report(folder)
    *_, (_, settings) = survey_settings(run, given)
    if around:
        options["around"] = moments_at(run, given, around, options["only_people"])
    path = output or folder / RENDERED
    with Progress(quiet) as progress:
        frames, blurred_whole = render_run(run, path, settings, RenderOptions(**options), progress)
    if not run.finished:
        click.echo(f"Note: the run is unfinished, and has only {plural(run.frame_count, 'frame')}.", err=True)
    if not quiet:
        click.echo(f"Rendered {plural(frames, 'frame')} to {path}")
        if (folder / SCENE_FILE).exists():
            click.echo(f"The lines and zones are those of {folder / SCENE_FILE}.")
        if blurred_whole:
            click.echo(
                f"Blurred {plural(blurred_whole, 'frame')} whole, because the empty scene was not known."
            )
        if options["blur"]:
            click.echo("Someone who never stirs may pass for the scene: watch the video before you share it.")
