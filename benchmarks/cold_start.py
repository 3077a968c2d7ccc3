"""Counting the people of single PETS frames from a cold start: `python -m benchmarks.cold_start`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.data import data_folder
from benchmarks.tables import table
from pipelines.config import load_settings
from pipelines.video.footage import Footage
from tracker import Tracker
from tracker.segmentation import segment

CLEARANCE = 5
"""Pixels between any two labelled boxes, and between each and the border."""
SETTLED = 7
"""Frames either side in which nobody comes or goes: those who do are in view for longer than they are labelled."""


def stand_apart(truth: np.ndarray, frame: int, size: tuple[int, int]) -> bool:
    boxes = truth[truth[:, 0] == frame, 2:6]
    low, high = boxes[:, :2] - CLEARANCE, boxes[:, :2] + boxes[:, 2:]
    meet = ((low[:, None] < high) & (high[:, None] > low)).all(axis=2)
    about = np.unique(truth[np.abs(truth[:, 0] - frame) <= SETTLED, 1])
    return bool(
        meet.sum() == len(boxes) == len(about) and (low > 0).all() and (high + CLEARANCE < size).all()
    )


def subtracted_frames(folder: Path, end: float | None = None) -> Iterator[tuple[np.ndarray, int]]:
    """The tracker's foreground and the number of people, wherever the labels say that they stand apart."""
    truth = np.loadtxt(folder / "gt.txt", delimiter=",")
    footage, tracker = Footage([next(folder.glob("video.*"))]), Tracker()
    tracker.look_ahead((picture.time, picture.frame) for picture in footage.pictures())
    for frame, picture in enumerate(footage.pictures(end=end), 1):
        tracker.update(picture.frame, picture.time)
        if stand_apart(truth, frame, footage.size):
            yield tracker.foreground.mask > 0, np.count_nonzero(truth[:, 0] == frame)


def count_errors(frames: list[tuple[np.ndarray, int]], *presets: str) -> np.ndarray:
    settings = load_settings(*presets)
    return np.array([len(segment(mask, settings).contours) - people for mask, people in frames])


def main() -> None:
    frames = list(subtracted_frames(data_folder() / "tracking" / "pets09-s2l1"))[::3]
    rows = []
    for presets in (["silhouettes"], ["paper"], []):
        errors = np.abs(count_errors(frames, *presets))
        rows.append(
            [" ".join(presets) or "none", *(f"{(errors <= n).sum()} of {len(frames)}" for n in (0, 1))]
        )
    print(table(["Preset", "Right count", "Within one"], rows))


if __name__ == "__main__":
    main()
