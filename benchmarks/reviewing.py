"""What the review's benchmarks share: a tracked sequence with its truth, and the page's own routes."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import Request, urlopen

import msgspec
import numpy as np

from benchmarks import sequences
from benchmarks.timing import SNAKETRACK, run
from pipelines.formats.boxes import Boxes
from pipelines.formats.reader import open_run
from pipelines.web.review.gestures import Change
from pipelines.web.review.routes import RUN_HEADER, STATE_HEADER, serving
from tracker.arrays import Floats, Indices

LEAST_IOU = 0.5


class Truth(NamedTuple):
    """A row for each labelled box, with frames and pixels counted from 0."""

    frame: Indices
    person: Indices
    box: Floats

    @classmethod
    def of(cls, sequence: sequences.Sequence) -> "Truth":
        rows = np.loadtxt(sequence.folder / "gt.txt", delimiter=",", usecols=range(6))
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        return cls(rows[:, 0].astype(int) - 1, rows[:, 1].astype(int), rows[:, 2:] - (1, 1, 0, 0))

    def pairs(self, found: Boxes) -> tuple[Indices, Indices, Floats]:
        """Each of our boxes with each labelled one of its frame that it touches, and their IoU."""
        starts, stops = (self.frame.searchsorted(found.frame, side) for side in ("left", "right"))
        ours = np.repeat(np.arange(len(found)), stops - starts)
        theirs = np.arange(len(ours)) + np.repeat(stops - (stops - starts).cumsum(), stops - starts)
        overlaps = ious(found.box[ours], self.box[theirs])
        return ours[overlaps > 0], theirs[overlaps > 0], overlaps[overlaps > 0]

    def clearest(self, rows: Indices) -> int:
        """Of some rows of one person, that nearest their middle in which other boxes overlap theirs least."""
        overlaps = [
            np.sort([0, *ious(self.box[row], self.box[self.frame == self.frame[row]])])[-2] for row in rows
        ]
        return int(rows[np.lexsort((np.abs(np.arange(len(rows)) - len(rows) / 2), np.round(overlaps, 1)))[0]])


def ious(these: Floats, those: Floats) -> Floats:
    """Of boxes as left, top, width and height, which broadcast against each other."""
    ends = np.minimum(these[..., :2] + these[..., 2:], those[..., :2] + those[..., 2:])
    shared = (ends - np.maximum(these[..., :2], those[..., :2])).clip(0).prod(axis=-1)
    return shared / (these[..., 2:].prod(axis=-1) + those[..., 2:].prod(axis=-1) - shared)


class Visitor:
    """Makes the requests that the page makes for each gesture."""

    def __init__(self, url: str) -> None:
        self._url, self._headers = url, {"Content-Type": "application/json"}
        self._headers[RUN_HEADER] = self._ask("run")["identity"]
        self._headers[STATE_HEADER] = self._ask("tracks")["state"]

    def correct(self, change: Change) -> dict[str, Any]:
        """A refusal is an `HTTPError`."""
        return self._change("corrections", msgspec.json.encode(change))

    def undo(self) -> dict[str, Any]:
        return self._change("undo", b"null")

    def _change(self, path: str, body: bytes) -> dict[str, Any]:
        answer = self._ask(path, body)
        self._headers[STATE_HEADER] = answer["state"]
        return answer

    def _ask(self, path: str, body: bytes | None = None) -> dict[str, Any]:
        with urlopen(Request(f"{self._url}api/{path}", body, self._headers)) as response:
            return json.load(response)


@contextmanager
def visiting(folder: Path) -> Iterator[Visitor]:
    with serving(open_run(folder)) as server:
        yield Visitor(server.url)


@contextmanager
def tracked(sequence: sequences.Sequence, options: Sequence[str] = ()) -> Iterator[Path]:
    """The folder of a new run of it."""
    with tempfile.TemporaryDirectory() as scratch:
        run([*SNAKETRACK, "track", sequence.video, "--no-video", "-o", Path(scratch, "run"), *options])
        yield Path(scratch, "run")
