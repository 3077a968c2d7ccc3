"""A tidy table: one row for each track in each frame."""

from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache

import numpy as np

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.selection import Selection
from pipelines.formats.index import STATES
from pipelines.formats.spreadsheet import write_table

FILES = Files("tracks.csv", is_single=True)

HEADER = (
    *("frame", "time", "clock", "track", "label", "state", "confidence"),
    *("left", "top", "width", "height", "feet_x", "feet_y"),
)


def write(selection: Selection, destination: Destination) -> None:
    write_table(destination.path(), HEADER, _rows(selection))


def _rows(selection: Selection) -> Iterator[tuple[object, ...]]:
    start = selection.run.start_clock

    @lru_cache(maxsize=1)
    def clock_at(time: float) -> str | None:
        return (start + timedelta(seconds=time)).isoformat(timespec="milliseconds") if start else None

    for boxes in selection.box_batches():
        times, ids = selection.run.times[boxes.frame].round(6).tolist(), boxes.id.tolist()
        yield from zip(
            boxes.frame.tolist(),
            times,
            map(clock_at, times),
            ids,
            map(selection.label_of, ids),
            map(STATES.__getitem__, boxes.state.tolist()),
            boxes.confidence.astype(np.float64).round(3).tolist(),
            *np.hstack([boxes.box, boxes.feet], dtype=np.float64).round(2).T.tolist(),
            strict=True,
        )
