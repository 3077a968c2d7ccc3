"""How well one box brings a person back: python -m benchmarks.add_back [SEQUENCE]...

For each labelled person in turn, their tracks are deleted, and they are added from one labelled box through
the page's routes. That box is the one nearest the middle of their stay which other people's overlap least.
The time is that of the whole request: reading the footage both ways, following, and saving.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np

from benchmarks.data import MissingError
from benchmarks.reviewing import LEAST_IOU, Truth, tracked, visiting
from benchmarks.sequences import sequence
from benchmarks.tables import table
from pipelines.formats.boxes import Boxes
from pipelines.formats.corrections import Delete, Draw, edits_of
from pipelines.formats.reader import open_run
from pipelines.web.review.gestures import Add

NEAR = 0.3
"""A track belongs to the person on whom it most often has this IoU."""


class Outcome(NamedTuple):
    labelled: int
    covered: int
    added: int
    """Frames: the person's, those of them in which an added box is on them, and all that were added."""
    seconds: float
    cpu_seconds: float


def owners(found: Boxes, truth: Truth) -> dict[int, int]:
    ours, theirs, overlaps = truth.pairs(found)
    tracks, people = found.id[ours[overlaps > NEAR]], truth.person[theirs[overlaps > NEAR]]
    return {track: int(np.bincount(people[tracks == track]).argmax()) for track in set(tracks.tolist())}


def add_back(folder: Path, truth: Truth, people: list[int] | None = None) -> Iterator[Outcome]:
    owner = owners(open_run(folder).boxes(), truth)
    with visiting(folder) as visitor:
        # The first gesture loads the tracker's machine code.
        visitor.correct(Add(int(truth.frame[0]), tuple(truth.box[0].tolist())))
        visitor.undo()
        for person in people or np.unique(truth.person).tolist():
            deleted = [visitor.correct(Delete(track)) for track in owner if owner[track] == person]
            rows = np.flatnonzero(truth.person == person)
            start = truth.clearest(rows)
            began = time.perf_counter(), time.process_time()
            answer = visitor.correct(Add(int(truth.frame[start]), tuple(truth.box[start].tolist())))
            seconds = time.perf_counter() - began[0], time.process_time() - began[1]
            run = open_run(folder)
            _, theirs, overlaps = truth.pairs(run.boxes_of(answer["subject"]))
            covered = np.count_nonzero((truth.person[theirs] == person) & (overlaps >= LEAST_IOU))
            added = sum(edit.frames for edit in edits_of(run.corrections) if isinstance(edit, Draw))
            yield Outcome(len(rows), covered, added, *seconds)
            for _ in range(len(deleted) + 1):
                visitor.undo()


def coverage(outcomes: list[Outcome]) -> float:
    return fmean(one.covered / one.labelled for one in outcomes)


def _row(name: str) -> list[str]:
    with tracked(sequence(name)) as folder:
        outcomes = list(add_back(folder, Truth.of(sequence(name))))
    total = Outcome(*np.sum(outcomes, axis=0))
    shares = (
        coverage(outcomes),
        min(one.covered / one.labelled for one in outcomes),
        total.covered / total.added,
    )
    speeds = (f"{total.added / seconds:.0f}" for seconds in (total.seconds, total.cpu_seconds))
    return [name, str(len(outcomes)), *(f"{share:.0%}" for share in shares), *speeds]


@click.command()
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    """Delete each person's tracks, and add them back from one box."""
    header = [
        "Sequence",
        "People",
        "Frames covered",
        "Worst",
        "Added boxes on them",
        "Frames/s",
        "By CPU time",
    ]
    try:
        print(table(header, [_row(name) for name in names or ("pets09-s2l1", "tud-stadtmitte")]))
    except MissingError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
