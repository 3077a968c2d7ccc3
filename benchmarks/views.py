"""How well people are found on other people's cameras: python -m benchmarks.views [track's options]"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.data import data_folder, required
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, run
from pipelines import open_run
from tracker import Track
from tracker.arrays import Floats
from tracker.boxes import clipped, ious

LEAST_IOU = 1 / 3


class Matches(NamedTuple):
    found: int
    false: int
    missed: int

    @property
    def f1(self) -> float:
        return 2 * self.found / max(2 * self.found + self.false + self.missed, 1)


@dataclass(frozen=True)
class View:
    """A folder of `video.*` and `people.json`, which has boxes for some of its frames."""

    folder: Path
    is_held_out: bool
    """Such a view is scored, and never looked at or tuned to."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def video(self) -> Path:
        return next(self.folder.glob("video.*"))

    @property
    def has_people(self) -> bool:
        return not self.name.startswith("nobody")

    def judge(self, tracks_in: Callable[[int], tuple[Track, ...]], size: tuple[int, int]) -> Matches:
        """`tracks_in` takes a frame's number, from 0. A match with an unsure box counts for nothing."""
        total = np.zeros(3, int)
        for number, labelled in json.loads((self.folder / "people.json").read_text()).items():
            people = [track.box for track in tracks_in(int(number) - 1) if track.label == "person"]
            ours = clipped(_corners(people), size[::-1])
            sure, unsure = (_corners([box[:4] for box in labelled if box[4] == flag]) for flag in (1, 0))
            left = _unmatched(ours, sure)
            found = len(ours) - len(left)
            total += found, len(_unmatched(left, unsure)), len(sure) - found
        return Matches(*total.tolist())


def views() -> list[View]:
    """Every third by name is held out, of those with people and of those without."""
    folders = sorted(path for path in required(data_folder() / "cameras").iterdir() if path.is_dir())
    empty = [folder for folder in folders if folder.name.startswith("nobody")]
    held_out = [folder for folder in folders if folder not in empty][::3] + empty[:-1:3]
    return [View(folder, folder in held_out) for folder in folders]


def score(view: View, *options: str) -> Matches:
    """Run `snaketrack track` with these options, and score its run folder."""
    with tempfile.TemporaryDirectory() as scratch:
        run([*SNAKETRACK, "track", view.video, "--no-video", "-o", scratch, *options])
        stored = open_run(scratch)
        frames = [row.tracks for row in stored.rows()]
    return view.judge(frames.__getitem__, stored.size)


def mean_f1(results: Mapping[View, Matches]) -> float:
    return fmean(matches.f1 for view, matches in results.items() if view.has_people)


def false_people(results: Mapping[View, Matches]) -> int:
    return sum(matches.false for view, matches in results.items() if not view.has_people)


def _corners(boxes: list) -> Floats:
    sides = np.array(boxes, float).reshape(-1, 4)
    return np.hstack([sides[:, :2], sides[:, :2] + sides[:, 2:]])


def _unmatched(ours: Floats, theirs: Floats) -> Floats:
    overlaps = ious(ours, theirs)
    rows, columns = linear_sum_assignment((overlaps > LEAST_IOU) * (1 + overlaps), maximize=True)
    return np.delete(ours, rows[overlaps[rows, columns] > LEAST_IOU], axis=0)


def _rows(results: Mapping[View, Matches]) -> Iterator[list[object]]:
    for view, matches in results.items():
        yield [view.name, "yes" * view.is_held_out, f"{matches.f1:.2f}" * view.has_people, *matches]
    for title, chosen in {"Tuned on": {False}, "Held out": {True}, "All": {False, True}}.items():
        some = {view: matches for view, matches in results.items() if view.is_held_out in chosen}
        yield [
            f"**{title}**",
            "",
            f"{mean_f1(some):.3f}",
            "",
            f"{false_people(some)} where there is nobody",
            "",
        ]


if __name__ == "__main__":
    scores = {view: score(view, *sys.argv[1:]) for view in views()}
    print(table(["Camera", "Held out", "F1", "Found", "False", "Missed"], _rows(scores)))
