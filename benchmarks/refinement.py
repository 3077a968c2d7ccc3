"""What the level sets do for outlines on video, and at what cost: python -m benchmarks.refinement"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import click
import numpy as np

import pipelines
from benchmarks import scenes
from benchmarks.data import MissingError, data_folder, required
from benchmarks.level_set_experiments import overlap
from benchmarks.objects import photographs
from benchmarks.outlines import crowd_outline_iou
from benchmarks.sequences import Sequence, sequence, sequences
from benchmarks.tables import table
from tracker import Frame, TrackerSettings
from tracker.arrays import Bytes, Flags
from tracker.level_set.from_box import outline_box
from tracker.picture import Canvas, Picture
from tracker.raster import label_image
from tracker.scale.silhouette import OCCUPANCY

METHODS = "snake", "particles", "geometric"

# Each takes the place of the curve's travel, and of nothing else.
ABLATIONS = {
    "particles, flow off": lambda _flow, start, *_: start - np.float32(0.5),
    "particles, f > 0 for the flow": lambda _flow, _start, _luma, region, *_: region,
}


def _drawn_by(variant: str):
    return (
        patch("tracker.level_set.refiner.travel", ABLATIONS[variant])
        if variant in ABLATIONS
        else nullcontext()
    )


def _method(variant: str) -> str:
    return "particles" if variant in ABLATIONS else variant


def f_measure(clip: Sequence, variant: str) -> float:
    """Of one of the `METHODS` or `ABLATIONS`, tracked as the command does."""
    with tempfile.TemporaryDirectory() as scratch, _drawn_by(variant):
        run = pipelines.track(
            clip.video, Path(scratch, "run"), refine=_method(variant), no_video=True, quiet=True
        )
        masks = (label_image(((1, t.outline) for t in moment.tracks), run.size) > 0 for moment in run.rows())
        return clip.judge_masks(masks)["F"]


def crowd_iou(variant: str) -> float:
    with _drawn_by(variant):
        return crowd_outline_iou(TrackerSettings(refine=_method(variant)))


def still_people_iou() -> float:
    """The mean IoU of outlines from boxes alone, on 72 rendered people who never move."""
    random, scores = np.random.default_rng(100), []
    for seed, view in enumerate([scenes.ELEVATED, scenes.EYE_LEVEL, scenes.DISTANT] * 6, start=100):
        places = [(x, random.uniform(0.6, 0.95)) for x in (0.15, 0.38, 0.62, 0.85)]
        shot = scenes.Scene([scenes.Walker((0, *at), (6, *at)) for at in places], view=view, seed=seed).at(1)
        for person, (left, top, width, height) in shot.boxes.items():
            # A detector's box is off by a few hundredths on each side.
            box = np.array([left, top, left + width, top + height]) + random.normal(0, 0.03, 4) * (
                [width, height] * 2
            )
            scores.append(overlap(outline_box(_picture(shot.image), box, OCCUPANCY), shot.labels == person))
    return fmean(scores)


def photographs_iou() -> float:
    """The same for the tight box round the objects of each photograph, with no prior."""

    def boxed(image: Bytes, truth: Flags) -> Flags:
        rows, columns = np.nonzero(truth)
        box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], float)
        return outline_box(_picture(image), box)[: truth.shape[0], : truth.shape[1]]

    return fmean(overlap(boxed(photo.image, photo.truth), photo.truth) for photo in photographs())


def _picture(image: Bytes) -> Picture:
    frame = Frame.from_image(image)
    return Canvas(frame.size, image.size).fit(frame)


def _seconds(video: Path, method: str) -> np.ndarray:
    """On the clock and on the processor. With no video to write and no start-up, the flow weighs most."""
    with tempfile.TemporaryDirectory() as scratch:
        began = np.array([time.perf_counter(), time.process_time()])
        pipelines.track(video, Path(scratch, "run"), refine=method, no_video=True, quiet=True)
        return np.array([time.perf_counter(), time.process_time()]) - began


def outlines() -> str:
    clips = sequences("masks")

    def row(variant: str) -> list[str]:
        scores = [f_measure(clip, variant) for clip in clips]
        return [variant, *(f"{score:.3f}" for score in (*scores, fmean(scores), crowd_iou(variant)))]

    return table(
        ["F", *(clip.name for clip in clips), "Mean", "Crowd, IoU"], map(row, [*METHODS, *ABLATIONS])
    )


def rates() -> str:
    videos = {name: sequence(name).video for name in ("office", "pets09-s2l1", "adl-rundle-6")}
    videos["crowd.mp4"] = required(data_folder() / "footage" / "crowd.mp4")
    _seconds(videos["office"], "particles"), _seconds(videos["office"], "geometric")  # to load the kernels

    def rows() -> Iterator[list[str]]:
        for name, video in videos.items():
            default, *others = (_seconds(video, method) for method in METHODS)
            yield [name, *("{:.2f}× ({:.2f}×)".format(*default / seconds) for seconds in others)]

    return table(["Frame rate against the default (by processor time)", *METHODS[1:]], rows())


def boxes() -> str:
    rows = ("Rendered people who never move", still_people_iou()), ("Photographs", photographs_iou())
    return table(["Outlines from boxes", "Mean IoU"], ((name, f"{iou:.3f}") for name, iou in rows))


TABLES = {group.__name__: group for group in (outlines, rates, boxes)}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TABLES)))
def main(names: tuple[str, ...]) -> None:
    try:
        for name in names or TABLES:
            print(TABLES[name](), flush=True)
    except MissingError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
