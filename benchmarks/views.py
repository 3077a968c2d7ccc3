"""How well people are found on other people's cameras: python -m benchmarks.views [track's options]"""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import av
import click
import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.data import data_folder, required
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, run
from benchmarks.yolo import yolo_model, yolo_people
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

    @property
    def labels(self) -> dict[int, list]:
        """The boxes of each labelled frame, counted from 1."""
        return {
            int(frame): boxes
            for frame, boxes in json.loads((self.folder / "people.json").read_text()).items()
        }

    def judge(self, tracks_in: Callable[[int], tuple[Track, ...]], size: tuple[int, int]) -> Matches:
        """`tracks_in` takes a frame's number, from 0."""
        people = {
            n: [track.box for track in tracks_in(n - 1) if track.label == "person"] for n in self.labels
        }
        return self.judge_boxes({number: _corners(boxes) for number, boxes in people.items()}, size)

    def judge_boxes(self, people: Mapping[int, Floats], size: tuple[int, int]) -> Matches:
        """Takes corners for each labelled frame. A match with an unsure box counts for nothing."""
        total = np.zeros(3, int)
        for number, labelled in self.labels.items():
            ours = clipped(people[number], size[::-1])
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


def score_yolo(view: View) -> Matches:
    found = yolo_people(view.video, view.labels)
    with av.open(view.video) as container:
        codec = container.streams.video[0].codec_context
        size = codec.width, codec.height
    return view.judge_boxes({number: np.reshape(boxes, (-1, 4)) for number, boxes in found.items()}, size)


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


def _rows(columns: list[Mapping[View, Matches]]) -> Iterator[list[object]]:
    for view in columns[0]:
        cells = (_cell(view, results[view]) for results in columns)
        yield [view.name, "yes" * view.is_held_out, *cells]
    for title, chosen in {"Tuned on": {False}, "Held out": {True}, "All": {False, True}}.items():
        parts = (
            {view: results[view] for view in results if view.is_held_out in chosen} for results in columns
        )
        cells = (f"{mean_f1(part):.3f}; {false_people(part)} where there is nobody" for part in parts)
        yield [f"**{title}**", "", *cells]


def _cell(view: View, matches: Matches) -> str:
    return f"{matches.f1:.2f} " * view.has_people + "({}, {}, {})".format(*matches)


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--peer", type=click.Choice(["yolo", "none"]), default="yolo")
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(peer: str, options: tuple[str, ...]) -> None:
    """Score Snaketrack, YOLO alone, and Snaketrack with that model. Other options go to `track`."""
    scorers: dict[str, Callable[[View], Matches]] = {"Snaketrack": lambda view: score(view, *options)}
    if peer == "yolo":
        scorers["YOLO26n"] = score_yolo
        scorers["Snaketrack --detector"] = lambda view: score(view, "--detector", str(yolo_model()), *options)
    columns = [{view: scorer(view) for view in views()} for scorer in scorers.values()]
    print("F1 (found, false, missed)\n")
    print(table(["Camera", "Held out", *scorers], _rows(columns)))


if __name__ == "__main__":
    main()
