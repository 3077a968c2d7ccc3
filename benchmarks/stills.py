"""Scores of `segment` on real pictures, a preset a folder: `python -m benchmarks.stills [KIND...]`."""

import csv
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from benchmarks.data import data_folder
from benchmarks.objects import photographs
from benchmarks.tables import table
from pipelines.config.loading import load_settings
from tracker.contours.cold_start import find_contours
from tracker.contours.settings import SegmentSettings

MEASURES = {
    "nuclei": "F1 of objects at IoU 0.5",
    "blood": "F1 of points",
    "bacteria": "F1 of points",
    "plates": "mean relative error of the count",
}
MARGIN = 20
NEAR = 15


class Tally(NamedTuple):
    matched: int
    found: int
    true: int


def match_objects(labels: np.ndarray, truth: np.ndarray) -> Tally:
    """Objects match at an IoU above 0.5, which makes the matching one to one."""
    shared = np.zeros((labels.max() + 1, truth.max() + 1))
    np.add.at(shared, (labels, truth), 1)
    found, true = shared.sum(axis=1), shared.sum(axis=0)
    overlap = shared / np.maximum(found[:, None] + true - shared, 1)
    return Tally(int((overlap[1:, 1:] > 0.5).sum()), np.count_nonzero(found[1:]), np.count_nonzero(true[1:]))


def match_points(labels: np.ndarray, points: np.ndarray) -> Tally:
    """A point matches one object that contains it and is centred near it. The picture's margin is ignored."""
    ids = np.unique(labels[labels > 0])
    centres = np.array(ndimage.center_of_mass(labels > 0, labels, ids)).reshape(-1, 2)[:, ::-1]
    fits = labels[points[:, 1], points[:, 0]][:, None] == ids
    fits &= np.linalg.norm(points[:, None] - centres, axis=2) <= NEAR
    rows, columns = linear_sum_assignment(fits, maximize=True)
    rows, columns = rows[fits[rows, columns]], columns[fits[rows, columns]]

    def within(places: np.ndarray) -> np.ndarray:
        return ((places >= MARGIN) & (places < np.array(labels.shape[::-1]) - MARGIN)).all(axis=1)

    matched = int(within(points[rows]).sum())
    return Tally(matched, matched + int(np.delete(within(centres), columns).sum()), int(within(points).sum()))


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def tallies(kind: str, settings: SegmentSettings, seed: int = 0) -> Iterator[tuple[Tally, float]]:
    """For each picture that has truth, its tally and the seconds of CPU that it took."""
    folder = data_folder() / "stills" / kind
    for row in read_rows(folder / "counts.csv"):
        if not row["count"]:
            continue
        path = folder / row["file"]
        picture = cv2.imread(str(path), cv2.IMREAD_ANYCOLOR)
        began = time.process_time()
        result = find_contours(picture, settings, seed)
        seconds = time.process_time() - began
        if kind == "nuclei":
            truth = cv2.imread(str(path.with_suffix(".labels.png")), cv2.IMREAD_UNCHANGED)
            yield match_objects(result.labels, truth), seconds
        elif kind == "plates":
            yield Tally(0, len(result.contours), int(row["count"])), seconds
        else:
            marks = [
                (mark["x"], mark["y"])
                for mark in read_rows(folder / "points.csv")
                if mark["file"] == path.name
            ]
            yield match_points(result.labels, np.array(marks, int)), seconds


def score(kind: str, settings: SegmentSettings, seed: int = 0) -> tuple[float, float]:
    """The folder's score, with objects pooled over its pictures, and the median seconds for a picture."""
    counts, seconds = zip(*tallies(kind, settings, seed), strict=True)
    matched, found, true = np.array(counts).T
    value = (
        np.mean(np.abs(found - true) / true) if kind == "plates" else 2 * matched.sum() / (found + true).sum()
    )
    return float(value), float(np.median(seconds))


def seconds_with_no_preset() -> list[float]:
    """Of CPU, for each photograph of stills/objects at 640×480. The patterned ones are slowest."""
    seconds = []
    for photograph in photographs():
        picture = cv2.resize(photograph.image, (640, 480), interpolation=cv2.INTER_CUBIC)
        began = time.process_time()
        find_contours(picture, SegmentSettings())
        seconds.append(time.process_time() - began)
    return seconds


def main(kinds: list[str]) -> None:
    rows = []
    for kind in kinds:
        values, seconds = np.array([score(kind, load_settings(kind).segment, seed) for seed in range(3)]).T
        spread = f"{values.min():.3f} to {values.max():.3f}"
        plain, _ = score(kind, SegmentSettings())
        rows.append(
            [kind, MEASURES[kind], f"{values[0]:.3f}", spread, f"{seconds.min():.2f}", f"{plain:.3f}"]
        )
    heads = ["Preset", "Measure", "Score", "Over three seeds", "Median CPU seconds", "With no preset"]
    print(table(heads, rows))
    seconds = seconds_with_no_preset()
    print(f"Photographs at 640×480: median {np.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


if __name__ == "__main__":
    main(sys.argv[1:] or list(MEASURES))
