"""Real sequences with truth, variants of them, and how a result is scored against one."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal, Self, TypeAlias

import av
import cv2
import numpy as np

from benchmarks.clips import transcode
from benchmarks.data import data_folder, required
from benchmarks.peers import in_peers
from benchmarks.timing import run
from tracker.arrays import Flags

Scores: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Sequence:
    """A folder of `video.*` and its truth. The other fields alter both, as another camera would."""

    folder: Path
    scale: float = 1
    grey: bool = False
    first: int = 0
    stop: int | None = None
    step: int = 1
    """Only the frames in `range(first, stop, step)` are kept."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def format(self) -> Literal["mot", "masks"]:
        """The export that is scored."""
        return "mot" if (self.folder / "gt.txt").exists() else "masks"

    @property
    def video(self) -> Path:
        if self == Sequence(self.folder):
            return self._original
        filters = [
            f"trim=start_frame={self.first}" + (f":end_frame={self.stop}" if self.stop else ""),
            f"setpts=PTS-STARTPTS,framestep={self.step}",
            f"scale=2*round(iw*{self.scale}/2):2*round(ih*{self.scale}/2)",
            "hue=s=0" if self.grey else "null",
        ]
        return transcode(self._original, ",".join(filters), crf=14)

    def cuts(self, seconds: float) -> list[Self]:
        """Stretches of this length that cover the sequence; the last may overlap the one before."""
        with av.open(self._original) as container:
            stream = container.streams.video[0]
            frames, length = stream.frames, min(stream.frames, round(seconds * float(stream.guessed_rate)))
        starts = [*range(0, frames - length, length), frames - length]
        return [replace(self, first=start, stop=start + length) for start in starts]

    def judge(self, result: Path) -> Scores:
        """Score an export: HOTA, MOTA, IDF1 and more for boxes, and F for masks."""
        if self.format == "mot":
            return self._judge_boxes(result)
        return self.judge_masks(
            cv2.imread(str(path), cv2.IMREAD_UNCHANGED) > 0 for path in sorted(result.glob("*.png"))
        )

    @property
    def _original(self) -> Path:
        return next(self.folder.glob("video.*"))

    def _judge_boxes(self, result: Path) -> Scores:
        rows = np.loadtxt(self.folder / "gt.txt", delimiter=",", usecols=range(6), ndmin=2)
        kept = np.arange(self.first, self.stop or rows[:, 0].max(), self.step) + 1
        rows = rows[np.isin(rows[:, 0], kept)]
        rows[:, 0] = np.searchsorted(kept, rows[:, 0]) + 1
        rows[:, 2:4] = (rows[:, 2:4] - 1) * self.scale + 1  # the format counts pixels from 1
        rows[:, 4:] *= self.scale
        truth = result.with_suffix(".truth.txt")
        np.savetxt(truth, rows, fmt="%.10g", delimiter=",")
        return json.loads(run(in_peers("box_scores.py", truth, result)))

    def judge_masks(self, masks: Iterable[Flags]) -> Scores:
        hits = claimed = objects = 0
        with av.open(self.folder / "truth.mkv") as container:
            frames = islice(container.decode(video=0), self.first, self.stop, self.step)
            for frame, found in zip(frames, masks, strict=True):
                truth = cv2.resize(
                    frame.to_ndarray(), found.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
                )
                hits += np.count_nonzero(found & (truth == 255))
                claimed += np.count_nonzero(found & ((truth == 255) | (truth == 0)))
                objects += np.count_nonzero(truth == 255)
        return {
            "F": float(2 * hits / max(claimed + objects, 1)),
            "precision": float(hits / max(claimed, 1)),
            "recall": float(hits / max(objects, 1)),
        }


def sequences(kind: Literal["tracking", "masks"]) -> list[Sequence]:
    """Every sequence with labelled boxes, or every one with labelled pixels."""
    return [
        Sequence(folder) for folder in sorted(required(data_folder() / kind).iterdir()) if folder.is_dir()
    ]


def sequence(name: str) -> Sequence:
    """The sequence of this name, of either kind."""
    masks = data_folder() / "masks" / name
    return Sequence(masks if masks.exists() else required(data_folder() / "tracking" / name))
