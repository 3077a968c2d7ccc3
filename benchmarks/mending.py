"""What mending one outline does for the frames round it: python -m benchmarks.mending [SEQUENCE]...

In frames spread over a sequence with labelled pixels, the largest track is given the labelled outline,
through the page's routes. Each time, the IoU with the labels is compared before and after in the other frames
that the change was carried to, and the change is undone.
"""

from collections.abc import Iterator
from pathlib import Path

import av
import click
import cv2
import numpy as np

from benchmarks.data import MissingError
from benchmarks.reviewing import tracked, visiting
from benchmarks.sequences import Sequence, sequence
from benchmarks.tables import table
from pipelines.formats.corrections import edits_of
from pipelines.formats.reader import Run, open_run
from pipelines.web.review.gestures import Reshape
from pipelines.web.review.trails import track_in
from tracker.arrays import Bytes, Flags
from tracker.raster import fill, trace

MENDS = 15


def _person(truth: Bytes, mask: Flags) -> Flags:
    """The labelled regions that a mask touches."""
    _, regions = cv2.connectedComponents((truth == 255).view(np.uint8))
    return np.isin(regions, regions[mask & (truth == 255)])


def _iou(run: Run, track: int, frame: int, truth: Bytes, person: Flags) -> float:
    ours = fill(track_in(run, track, frame).outline, run.size) & np.isin(truth, (0, 255))
    return (ours & person).sum() / max((ours | person).sum(), 1)


def carried(folder: Path, clip: Sequence) -> Iterator[list[tuple[float, float]]]:
    """For each mend, the IoU before and after in each frame that it was carried to."""
    with av.open(clip.folder / "truth.mkv") as container:
        truth = [frame.to_ndarray() for frame in container.decode(video=0)]
    before = open_run(folder)
    rows = [
        row
        for row in before.rows()
        if any(one.outline for one in row.tracks) and (truth[row.frame] == 255).any()
    ]
    with visiting(folder) as visitor:
        for row in rows[len(rows) // (2 * MENDS) :: len(rows) // MENDS]:
            track = max(row.tracks, key=lambda one: fill(one.outline, before.size).sum())
            if not (rings := trace(_person(truth[row.frame], fill(track.outline, before.size)))):
                continue
            visitor.correct(Reshape(track.id, row.frame, [ring.tolist() for ring in rings]))
            after, pairs = open_run(folder), []
            for draw in edits_of(after.corrections):
                for frame in set(range(draw.frame, draw.frame + draw.frames)) - {row.frame}:
                    person = _person(
                        truth[frame], fill(track_in(before, track.id, frame).outline, before.size)
                    )
                    if person.any():
                        pairs.append(
                            tuple(_iou(run, track.id, frame, truth[frame], person) for run in (before, after))
                        )
            yield pairs
            visitor.undo()


def _row(name: str) -> list[str]:
    with tracked(sequence(name)) as folder:
        mends = list(carried(folder, sequence(name)))
    before, after = np.reshape([pair for pairs in mends for pair in pairs], (-1, 2)).T
    worse = np.mean(after < before - 0.01)
    return [
        name,
        str(len(mends)),
        f"{len(before) / len(mends):.0f}",
        f"{before.mean():.3f}",
        f"{after.mean():.3f}",
        f"{worse:.0%}",
    ]


@click.command()
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    """Mend single outlines from the labels, and score the frames that each change reaches."""
    header = ["Sequence", "Mends", "Other frames each", "IoU before", "After", "Worse by 0.01"]
    try:
        print(table(header, [_row(name) for name in names or ("pedestrians", "corridor", "office")]))
    except MissingError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
