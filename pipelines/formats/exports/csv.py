"""A tidy table: one row for each track in each frame."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.selection import Selection
from pipelines.formats.index import STATES
from pipelines.formats.spreadsheet import write_table

HEADER = (
    *("frame", "time", "clock", "track", "label", "state", "confidence"),
    *("left", "top", "width", "height", "feet_x", "feet_y", "ground_x", "ground_y", "speed"),
)
_BATCH = 10_000


def files(selection: Selection) -> Files:
    return Files("tracks.csv", is_single=True)


def write(selection: Selection, destination: Destination) -> None:
    write_table(destination.path(), HEADER, _rows(selection))


def columns(selection: Selection, which: slice) -> list[NDArray[Any]]:
    """Those of `HEADER`, for some of the boxes. What is unknown is NaN, or None for a clock time."""
    run, boxes = selection.run, selection.boxes[which]
    frames, frame_of = np.unique(boxes.frame, return_inverse=True)
    ids, track_of = np.unique(boxes.id, return_inverse=True)
    clocks = [clock and clock.isoformat(timespec="milliseconds") for clock in map(run.clock, frames.tolist())]
    metres = np.full((len(boxes), 3), np.nan) if selection.metres is None else selection.metres[which]
    return [
        boxes.frame,
        run.times[boxes.frame].round(6),
        np.array(clocks, object)[frame_of],
        boxes.id,
        np.array([selection.label_of(track) for track in ids.tolist()], object)[track_of],
        np.array(STATES, object)[boxes.state],
        boxes.confidence.astype(np.float64).round(3),
        *np.hstack([boxes.box, boxes.feet], dtype=np.float64).round(2).T,
        *metres.round(3).T,
    ]


def _rows(selection: Selection) -> Iterator[tuple[object, ...]]:
    for start in range(0, len(selection.boxes), _BATCH):
        batch = columns(selection, slice(start, start + _BATCH))
        cells = (np.where(column == column, column, np.array(None)) for column in batch)  # NaN is left empty
        yield from zip(*(column.tolist() for column in cells), strict=True)
