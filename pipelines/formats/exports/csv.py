"""A tidy table: one row for each track in each frame."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.selection import Selection
from pipelines.formats.index import STATES
from pipelines.formats.spreadsheet import write_table

HEADER = (
    *("frame", "time", "clock", "track", "label", "state", "confidence"),
    *("left", "top", "width", "height", "feet_x", "feet_y"),
)


def files(selection: Selection) -> Files:
    return Files("tracks.csv", is_single=True)


def write(selection: Selection, destination: Destination) -> None:
    write_table(destination.path(), HEADER, _rows(selection))


def _rows(selection: Selection) -> Iterator[tuple[object, ...]]:
    @lru_cache(maxsize=1)
    def clock_of(frame: int) -> str | None:
        clock = selection.run.clock(frame)
        return clock.isoformat(timespec="milliseconds") if clock else None

    for boxes in selection.box_batches():
        times, ids = selection.run.times[boxes.frame].round(6).tolist(), boxes.id.tolist()
        yield from zip(
            boxes.frame.tolist(),
            times,
            map(clock_of, boxes.frame.tolist()),
            ids,
            map(selection.label_of, ids),
            map(STATES.__getitem__, boxes.state.tolist()),
            boxes.confidence.astype(np.float64).round(3).tolist(),
            *np.hstack([boxes.box, boxes.feet], dtype=np.float64).round(2).T.tolist(),
            strict=True,
        )
