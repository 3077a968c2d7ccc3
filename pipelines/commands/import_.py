"""`snaketrack import`: what was edited in CVAT, as corrections."""

from pathlib import Path

import click

from pipelines.commands.options import PATH, quiet_option


@click.command("import")
@click.argument("folder", type=PATH, metavar="DIR")
@click.argument("file", type=PATH)
@click.option(
    "--whole",
    is_flag=True,
    help="For a file that wasn't made from an export of this run: remove the tracks that it lacks.",
)
@quiet_option
def import_(folder: Path, file: Path, whole: bool, quiet: bool) -> None:
    """Take a run's annotations back from CVAT.

    FILE is CVAT for video 1.1: annotations.xml, or the zip that CVAT gives. What was added, deleted,
    relabelled or redrawn there becomes one correction, which review can undo. The rest stays as it is.
    """
    from pipelines.formats.corrections import Delete, Draw, Erase, Label
    from pipelines.formats.imports.cvat import import_cvat
    from pipelines.formats.reader import open_run
    from pipelines.stream.phrases import plural

    run = open_run(folder)
    before = set(run.track_ids)
    edits, notes = import_cvat(run, file, whole)

    def tracks(*kinds: type) -> set[int]:
        return {edit.track for edit in edits if isinstance(edit, kinds)}

    changes = {
        "added": tracks(Draw) - before,
        "deleted": tracks(Delete),
        "relabelled": tracks(Label) & before,
        "redrawn or cut": tracks(Draw, Erase) & before,
    }
    if not quiet:
        told = ", ".join(f"{plural(len(ids), 'track')} {word}" for word, ids in changes.items() if ids)
        click.echo(f"Imported {file}: {told}" if edits else f"{file} has no edits: nothing changed", err=True)
    for note in notes:
        click.echo(note, err=True)
