"""`snaketrack segment`."""

from pathlib import Path
from typing import Any

import click

from pipelines.commands.options import PATH, output_option, overwrite_option, quiet_option, settings_options
from pipelines.errors import Failure, Misuse
from pipelines.runtime.addresses import without_passwords


@click.command(short_help="Outline the objects in still pictures.")
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=PATH)
@output_option
@click.option(
    "--method",
    type=click.Choice(["contours", "particles", "geometric"]),
    default="contours",
    show_default=True,
    help="Competing contours, for many objects, or a level set, for a figure against its ground.",
)
@click.option(
    "--mask", type=PATH, metavar="IMAGE", help="Start a level set round this picture's nonzero pixels."
)
@click.option("--evolution", is_flag=True, help="Also write STEM.evolution.mp4, of the contours at work.")
@settings_options
@overwrite_option
@quiet_option
def segment(
    images: tuple[Path, ...],
    configs: tuple[str, ...],
    overrides: tuple[str, ...],
    quiet: bool,
    **options: Any,
) -> None:
    """Outline the objects in pictures, writing STEM.labels.png, STEM.overlay.png and STEM.json for each.

    The presets nuclei, bacteria, blood and plates suit those pictures; paper is the method as published.
    """
    from pipelines.config.loading import load_settings

    if options["mask"] and options["method"] == "contours":
        raise Misuse("--mask needs --method particles or --method geometric")
    settings = load_settings(*configs, overrides=overrides)

    from pipelines.runtime.progress import Progress
    from pipelines.stills.job import Job
    from pipelines.stream.phrases import plural

    job = Job(settings, progress=Progress(quiet), **options)
    paths = list(dict.fromkeys(images))
    done = 0
    for path, outcome in job.run(paths):
        if isinstance(outcome, Failure):
            Failure(without_passwords(outcome.message, [str(path)])).show()
            continue
        done += 1
        if not quiet:
            click.echo(f"{click.format_filename(path)}: {plural(outcome, 'object')}")
    if done:
        job.progress.note(f"Results are in {job.folder}")
    if done < len(paths):
        raise click.exceptions.Exit(Failure.exit_code)
