"""Tables of crossings, visits and the like, which may have millions of rows."""

from typing import Any, TypeAlias

import numpy as np

from pipelines.report.timeline import Records
from tracker.analytics.labels import in_order
from tracker.arrays import Flags

Rows: TypeAlias = Any
"""A `numpy.recarray`, in the order of labels and then of time.

Each row has `at`, `time`, `clock`, `reel`, `stretch`, `track` and `label`; and `until`, if it lasts.
"""


def where(rows: Rows, **values: str) -> Rows:
    for column, value in values.items():
        rows = picked(rows, rows[column] == value)
    return rows


def picked(rows: Rows, is_wanted: Flags) -> Rows:
    """Rows that lie together, as those of one label do, aren't copied."""
    first = int(is_wanted.argmax()) if len(rows) else 0
    together = slice(first, first + np.count_nonzero(is_wanted))
    return rows[together] if is_wanted[together].all() else rows[is_wanted]


class GrowingTable:
    """Grows and is sorted in place, so that its rows are never held twice."""

    def __init__(self) -> None:
        self._rows: Any = None

    def append(self, rows: Records) -> None:
        if self._rows is None:
            self._rows = rows.copy()
        elif len(rows):
            self._rows.resize(len(self._rows) + len(rows), refcheck=False)
            self._rows[-len(rows) :] = rows

    def in_order(self) -> Rows:
        rows = self._rows
        numbers = {label: number for number, label in enumerate(in_order(rows["label"]))}
        order = np.lexsort((rows["at"], np.fromiter(map(numbers.get, rows["label"]), np.int32)))
        for name in rows.dtype.names:
            rows[name] = rows[name][order]
        return rows.view(np.recarray)
