"""Counting the people of single PETS frames from a cold start: `python -m benchmarks.cold_start`."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.data import data_folder
from benchmarks.tables import table
from pipelines.config.loading import load_settings
from pipelines.footage.timeline import Footage
from tracker import Tracker
from tracker.segmentation import segment

CLEARANCES = (20, 5)
"""Pixels between any two labelled boxes, and between each and the border."""
SETTLED = 7
"""Frames either side in which nobody comes or goes: they are in view for longer than they are labelled."""


class Subtracted(NamedTuple):
    mask: np.ndarray
    people: int
    clearance: float


def clearance(boxes: np.ndarray, size: tuple[int, int]) -> float:
    low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    gaps = np.maximum(low[:, None] - high, low - high[:, None]).max(axis=2)
    np.fill_diagonal(gaps, np.inf)
    return float(min(gaps.min(), low.min(), (size - high).min()))


def subtracted_frames(folder: Path) -> Iterator[Subtracted]:
    """The tracker's foreground, wherever the labels say that people stand apart."""
    truth = np.loadtxt(folder / "gt.txt", delimiter=",")
    footage, tracker = Footage([next(folder.glob("video.*"))]), Tracker()
    tracker.look_ahead((picture.time, picture.frame) for picture in footage.pictures())
    for frame, picture in enumerate(footage.pictures(), 1):
        tracker.update(picture.frame, picture.time)
        boxes = truth[truth[:, 0] == frame, 2:6]
        about = np.unique(truth[np.abs(truth[:, 0] - frame) <= SETTLED, 1])
        if len(about) == len(boxes) and (gap := clearance(boxes, footage.size)) >= min(CLEARANCES):
            yield Subtracted(tracker.estimate.step.foreground.mask > 0, len(boxes), gap)


def count_errors(frames: list[Subtracted], *presets: str) -> np.ndarray:
    settings = load_settings(*presets)
    return np.array([len(segment(frame.mask, settings).contours) - frame.people for frame in frames])


def main() -> None:
    frames = list(subtracted_frames(data_folder() / "tracking" / "pets09-s2l1"))[::2]
    gaps = np.array([frame.clearance for frame in frames])
    rows = []
    for presets in (["silhouettes"], ["paper"], []):
        right = count_errors(frames, *presets) == 0
        counts = (f"{right[gaps >= least].sum()} of {(gaps >= least).sum()}" for least in CLEARANCES)
        rows.append([" ".join(presets) or "none", *counts])
    print(table(["Preset", *(f"Right count, boxes {least} px or more apart" for least in CLEARANCES)], rows))


if __name__ == "__main__":
    main()
