"""Crossings of a grid of lines on every tracking sequence, against those of the labelled people.

The labels are counted here by the manual's rule, with no code of the product's. Errors are summed over each
line and direction, so none cancels another. With RUNS, the runs in RUNS/SEQUENCE are scored, or made there.
"""

import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.sequences import Sequence, sequences
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, run
from pipelines import open_run
from pipelines.formats.survey_settings import Given
from pipelines.report.findings import count_recordings
from pipelines.report.recordings import Recordings

MARGIN = 0.07
UPRIGHT, FLAT = 8, 4
CAUSES = "not tracked", "track broken", "feet misplaced", "false track"

_HEADINGS = ("left", "right"), ("up", "down")
_SAME_MOMENT, _SAME_PERSON = 1.5, 0.3
"""Seconds between a crossing and its label's, and the IoU of a box with its label's."""


class Crossing(NamedTuple):
    line: str
    direction: str
    before: int
    frame: int
    """The frames in which it was last on one side and first on the other."""
    track: int


class Score(NamedTuple):
    labelled: int
    ours: int
    off: int
    causes: Counter[str]
    """Of the crossings that have no partner. Some of those cancel within their line and direction."""


def grid(truth: np.ndarray) -> dict[str, tuple[int, float]]:
    """Lines right across the picture, evenly over where the labelled feet go: each one's axis and place."""
    low, high = np.percentile(feet_of(truth), [2, 98], axis=0)
    return {
        f"{'xy'[axis]}{n}": (axis, round(low[axis] + (high[axis] - low[axis]) * (n + 0.5) / count, 1))
        for axis, count in enumerate((UPRIGHT, FLAT))
        for n in range(count)
    }


def feet_of(rows: np.ndarray) -> np.ndarray:
    """Rows are frame, id, left, top, width and height, all counted from 0."""
    return rows[:, 2:4] + rows[:, 4:6] * (0.5, 1)


def labelled_crossings(truth: np.ndarray, lines: dict[str, tuple[int, float]]) -> list[Crossing]:
    crossings = []
    for person in np.unique(truth[:, 1]):
        rows = truth[truth[:, 1] == person]
        for name, (axis, place) in lines.items():
            offsets = feet_of(rows)[:, axis] - place
            is_clear = abs(offsets) > MARGIN * rows[:, 5]
            frames, sides = rows[is_clear, 0].astype(int), (offsets[is_clear] > 0).astype(int)
            for step in np.flatnonzero(np.diff(sides)):
                crossings.append(
                    Crossing(name, _HEADINGS[axis][sides[step + 1]], *frames[step : step + 2], person)
                )
    return crossings


def reported_crossings(folder: Path, lines: dict[str, tuple[int, float]]) -> list[Crossing]:
    saved = open_run(folder)
    width, height = saved.size
    ends = {
        name: [[0, at], [width, at]] if axis else [[at, 0], [at, height]]
        for name, (axis, at) in lines.items()
    }
    given = Given((), [f"lines.{name}={np.array(points).tolist()}" for name, points in ends.items()])
    found = count_recordings(Recordings.of_run(saved), given).people.crossings
    frames = np.searchsorted(saved.times.round(3), found.time)
    return list(map(Crossing, found.line, found.direction, frames, frames, found.track))


def score(sequence: Sequence, folder: Path) -> Score:
    if not (folder / "run.json").exists():
        run([*SNAKETRACK, "track", sequence.video, "-o", folder, "--no-video"])
    truth = np.loadtxt(sequence.folder / "gt.txt", delimiter=",", usecols=range(6)) - (1, 0, 1, 1, 0, 0)
    truth = truth[np.argsort(truth[:, 0], kind="stable")]
    lines, saved = grid(truth), open_run(folder)
    labelled, ours = labelled_crossings(truth, lines), reported_crossings(folder, lines)
    wanted, found = (Counter(crossing[:2] for crossing in some) for some in (labelled, ours))
    boxes = saved.only_people(saved.boxes())
    tracked = np.column_stack([boxes.frame, boxes.id, boxes.box])
    causes = _causes(labelled, ours, truth, tracked, _SAME_MOMENT / saved.times[1])
    return Score(len(labelled), len(ours), ((wanted - found) + (found - wanted)).total(), causes)


def _causes(
    labelled: list[Crossing], ours: list[Crossing], truth: np.ndarray, tracked: np.ndarray, frames: float
) -> Counter[str]:
    causes, spare = Counter(), list(ours)
    for true in sorted(labelled, key=lambda crossing: crossing.frame):
        near = (
            one
            for one in spare
            if one[:2] == true[:2] and true.before - frames <= one.frame <= true.frame + frames
        )
        if partner := min(near, key=lambda one: one.frame, default=None):
            spare.remove(partner)
            continue
        ids = {_partner(truth, true.track, frame, tracked) for frame in (true.before, true.frame)}
        causes["not tracked" if None in ids else "track broken" if len(ids) > 1 else "feet misplaced"] += 1
    for extra in spare:
        causes[
            "false track" if _partner(tracked, extra.track, extra.frame, truth) is None else "feet misplaced"
        ] += 1
    return causes


def _partner(rows: np.ndarray, track: int, frame: int, others: np.ndarray) -> float | None:
    """The id among `others` whose box is that of a track in a frame. One box stands for one person only."""
    ours, theirs = rows[rows[:, 0] == frame], others[others[:, 0] == frame]
    one, other = ours[:, None, 2:], theirs[None, :, 2:]
    ends = np.minimum(one[..., :2] + one[..., 2:], other[..., :2] + other[..., 2:])
    shared = (ends - np.maximum(one[..., :2], other[..., :2])).clip(0).prod(axis=2)
    ious = shared / (one[..., 2:].prod(axis=2) + other[..., 2:].prod(axis=2) - shared)
    pairs = zip(*linear_sum_assignment(ious, maximize=True), strict=True)
    return next((theirs[n, 1] for m, n in pairs if ours[m, 1] == track and ious[m, n] > _SAME_PERSON), None)


@click.command(help=__doc__)
@click.argument("runs", required=False, type=click.Path(path_type=Path))
def main(runs: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        scores = {one.name: score(one, (runs or Path(scratch)) / one.name) for one in sequences("tracking")}
    *numbers, causes = zip(*scores.values(), strict=True)
    scores["all"] = Score(*map(sum, numbers), sum(causes, Counter()))
    rows = [
        [name, labelled, ours, f"{off} ({off / labelled:.1%})", *(causes[cause] for cause in CAUSES)]
        for name, (labelled, ours, off, causes) in scores.items()
    ]
    print(table(["Sequence", "Labelled", "Ours", "Off", *map(str.capitalize, CAUSES)], rows))


if __name__ == "__main__":
    main()
