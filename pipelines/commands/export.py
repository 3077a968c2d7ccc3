"""`snaketrack export`: saved tracks, in the formats of other tools."""

import math
from importlib import import_module
from pathlib import Path

import click

from pipelines.commands.options import PATH, overwrite_option, quiet_option, settings_options, source_option
from pipelines.errors import Misuse
from pipelines.formats.exports import DEFAULT_LABEL, DEFAULT_MEAN_IOU, FORMATS

FRAME = click.IntRange(min=0)


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--format", "format_name", type=click.Choice(FORMATS, case_sensitive=False), required=True)
@click.option("-o", "--output", type=PATH, required=True, help="The file or folder to write.")
@click.option(
    "--only",
    multiple=True,
    metavar="LABEL",
    help="Export only tracks with this label, such as person or vehicle. May be repeated.",
)
@click.option(
    "--label", default=DEFAULT_LABEL, show_default=True, help="The class of people not labelled in review."
)
@click.option("--first", type=FRAME, default=0, metavar="FRAME", help="The first frame, counted from 0.")
@click.option("--last", type=FRAME, metavar="FRAME", help="The last frame, itself included.")
@click.option("--stride", type=click.IntRange(min=1), default=1, metavar="N", help="Take every Nth frame.")
@click.option(
    "--images/--no-images",
    default=None,
    help="coco, cvat, yolo: write the frames too.  [default: where they are needed]",
)
@click.option(
    "--mean-iou",
    type=click.FloatRange(0, 1),
    default=DEFAULT_MEAN_IOU,
    show_default=True,
    help="cvat: the least mean IoU of interpolated shapes with their outlines. More takes more keyframes.",
)
@click.option(
    "--val",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="SHARE",
    help="coco, yolo: hold out this share of the frames, the last ones, for validation in val/.",
)
@click.option("--add", is_flag=True, help="coco, yolo: add to the data set that is there, or begin one.")
@source_option
@settings_options
@overwrite_option
@quiet_option
def export(
    folder: Path,
    format_name: str,
    output: Path,
    only: tuple[str, ...],
    label: str,
    first: int,
    last: int | None,
    stride: int,
    images: bool | None,
    mean_iou: float,
    val: float,
    add: bool,
    moved_to: tuple[Path, ...],
    configs: tuple[str, ...],
    overrides: tuple[str, ...],
    overwrite: bool,
    quiet: bool,
) -> None:
    """Write a run's tracks for another tool, with its corrections applied.

    \b
    mot    MOTChallenge boxes          coco  COCO instances, and images
    mots   MOTS masks                  cvat  CVAT for video 1.1, with sparse keyframes
    csv    a row per track and frame   yolo  YOLO polygons, images and data.yaml
    masks  a 16-bit PNG per frame      pedpy people's paths in metres

    csv and pedpy take `ground` from the run, from its last report, or from --config and --set.
    """
    from pipelines.formats.corrections import checked_label
    from pipelines.formats.exports.destination import destination_at
    from pipelines.formats.exports.selection import Selection, pick_frames
    from pipelines.formats.reader import open_run
    from pipelines.formats.survey_settings import Given
    from pipelines.stream.phrases import plural

    if last is not None and last < first:
        raise Misuse(f"--last {last} comes before --first {first}")
    if images and format_name not in ("coco", "cvat", "yolo"):
        raise Misuse(f"--images goes with coco, cvat and yolo: {format_name} has none")
    if (val or add) and format_name not in ("coco", "yolo"):
        raise Misuse(f"--val and --add go with coco and yolo: {format_name} is no training set")
    if math.isnan(val):
        raise Misuse("--val takes a share, such as 0.2")
    if (configs or overrides) and format_name not in ("csv", "pedpy"):
        raise Misuse(f"--config and --set give the ground to csv and pedpy: {format_name} has no metres")
    if format_name == "pedpy":  # it has no labels, and takes every path for a pedestrian's
        only = only or (DEFAULT_LABEL,)
    run, given = open_run(folder), Given(configs, overrides)
    frames = pick_frames(run, first, last, stride)
    selection = Selection(
        run, frames, checked_label(label), images, moved_to, mean_iou, quiet, only, given, val, add
    )
    exporter = import_module(f"pipelines.formats.exports.{format_name}")
    with destination_at(output, format_name, exporter.files(selection), selection, overwrite) as destination:
        exporter.write(selection, destination)

    if not quiet:
        tracks = plural(len(selection.track_ids), "track")
        click.echo(f"Exported {tracks} in {plural(len(frames), 'frame')} to {output}", err=True)
    if not run.finished and not run.manifest.live:
        selection.notes.append(f"The run is unfinished: it has only its first {run.frame_count:,} frames.")
    for note in [*selection.notes, *(f"A correction was left out: {reason}." for reason in run.misfits)]:
        click.echo(note, err=True)
