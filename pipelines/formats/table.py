"""Every box of a run: the tracker's, and after them those that were drawn in corrections."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipelines.formats.boxes import DELETED, Boxes, places_by_id
from pipelines.formats.corrections import Draw, DrawnRow
from pipelines.formats.index import BOX
from pipelines.formats.labels import code_of
from pipelines.formats.rows import STATES, StoredTrack
from tracker.arrays import Indices

_DRAWN = np.dtype([*BOX.descr, ("frame", "<i8"), ("behind", "<i8")])
"""`behind` is the place of the stored box that it goes before, since rows are ordered back to front."""
_COLUMNS = "frame", "id", "box", "confidence", "state"


class Table:
    """A box keeps its place, and corrections change only its id. So a long run is never copied."""

    def __init__(self, stored: Boxes, label_codes: NDArray[np.uint32]) -> None:
        self.label_texts: dict[int, str] = {}
        """By their codes, as far as they are known."""
        self._stored = stored
        self._columns: dict[str, NDArray[Any]]
        self._columns = {name: getattr(stored, name) for name in _COLUMNS} | {"label": label_codes}
        self._rows: list[DrawnRow] = []
        self._room = np.empty(0, _DRAWN)

    @property
    def ids(self) -> Indices:
        """Of the tracker's boxes."""
        ids: Indices = self._columns["id"]
        return ids

    @cached_property
    def highest_stored_id(self) -> int:
        return int(self._stored.id.max(initial=0))

    @property
    def drawn_count(self) -> int:
        return len(self._rows)

    def drawn_tracks(self) -> set[int]:
        return set(self._drawn["id"].tolist()) - {DELETED}

    def column(self, name: str, places: Indices) -> NDArray[Any]:
        stored, is_drawn = self._columns[name], places >= len(self._stored)
        values = np.empty((len(places), *stored.shape[1:]), stored.dtype)
        values[~is_drawn] = stored[places[~is_drawn]]
        values[is_drawn] = self._drawn[name][places[is_drawn] - len(stored)]
        return values

    def boxes_at(self, places: Indices) -> Boxes:
        return Boxes(*(self.column(name, places) for name in _COLUMNS))

    def by_frame(self, places: Indices) -> Indices:
        return places[np.argsort(self.column("frame", places), kind="stable")]

    def places_by_id(self, frames: range) -> dict[int, Indices]:
        """Each track's boxes in these frames, by frame."""
        first, last = np.searchsorted(self._stored.frame, [frames.start, frames.stop])
        tracks = {track: first + places for track, places in places_by_id(self.ids[first:last]).items()}
        among = np.flatnonzero((self._drawn["frame"] >= frames.start) & (self._drawn["frame"] < frames.stop))
        for track, drawn in places_by_id(self._drawn["id"][among]).items():
            places = [tracks.get(track, drawn[:0]), len(self._stored) + among[drawn]]
            tracks[track] = self.by_frame(np.concatenate(places))
        tracks.pop(DELETED, None)
        return tracks

    def give(self, places: Indices, track: int) -> None:
        if self.ids is self._stored.id:
            self._columns["id"] = self.ids.copy()
        is_drawn = places >= len(self._stored)
        self.ids[places[~is_drawn]] = track
        self._drawn["id"][places[is_drawn] - len(self._stored)] = track

    def draw(self, draw: Draw) -> Indices:
        """Add boxes that are nobody's yet, and return their places."""
        start, stop = self.drawn_count, self.drawn_count + draw.frames
        if stop > len(self._room):
            self._room = np.concatenate([self._drawn, np.empty(stop, _DRAWN)])
        added = self._room[start:stop]
        added["id"], added["label"], added["frame"] = (
            DELETED,
            code_of(draw.label),
            np.arange(draw.frames) + draw.frame,
        )
        added["box"] = np.reshape([row.box for row in draw.rows], (-1, 4))
        added["confidence"] = [row.confidence for row in draw.rows]
        added["state"] = [STATES.index(row.state) for row in draw.rows]
        added["behind"] = self._behind(added["frame"], _depth(added["box"]))
        self.label_texts[code_of(draw.label)] = draw.label
        self._rows += draw.rows
        self.__dict__.pop("_order", None)
        return np.arange(start, stop) + len(self._stored)

    def keep_drawn(self, count: int) -> None:
        del self._rows[count:]
        self.__dict__.pop("_order", None)

    def in_frame(self, frame: int, stored: Sequence[StoredTrack]) -> list[tuple[int, StoredTrack | DrawnRow]]:
        """Each track of a frame with its id, back to front. `stored` is the frame's line."""
        first = int(np.searchsorted(self._stored.frame, frame))
        held: list[tuple[int, StoredTrack | DrawnRow]]
        held = list(zip(self.ids[first : first + len(stored)].tolist(), stored, strict=True))
        if self._rows:
            order, frames = self._order
            for drawn in order[slice(*np.searchsorted(frames, [frame, frame + 1]))][::-1].tolist():
                record = self._room[drawn]
                held.insert(record["behind"] - first, (int(record["id"]), self._rows[drawn]))
        return [(track, row) for track, row in held if track != DELETED]

    def snapshot(self) -> Callable[[], Boxes]:
        """What gives the boxes that are somebody's now, whatever is corrected before it is called."""
        return partial(_joined, self._columns | {"id": self.ids.copy()}, self._drawn[self._order[0]])

    @property
    def _drawn(self) -> NDArray[np.void]:
        return self._room[: self.drawn_count]

    @cached_property
    def _order(self) -> tuple[Indices, Indices]:
        """Of the drawn boxes, as the rows have them, and their frames in that order."""
        order = np.lexsort((_depth(self._drawn["box"]), self._drawn["frame"]))
        return order, self._drawn["frame"][order]

    def _behind(self, frames: Indices, depths: NDArray[np.float32]) -> Indices:
        """`frames` are consecutive."""
        starts = np.searchsorted(self._stored.frame, frames)
        last = np.searchsorted(self._stored.frame, frames.max(initial=-1), "right")
        beside = self._stored[starts.min(initial=last) : last]
        among = beside.frame - frames[:1]
        further = np.bincount(among[_depth(beside.box) <= depths[among]], minlength=len(frames))
        return starts + further


def _depth(boxes: NDArray[np.float32]) -> NDArray[np.float32]:
    """Whoever has their feet lower in the picture is in front."""
    return boxes[:, 1] + boxes[:, 3]


def _joined(stored: dict[str, NDArray[Any]], drawn: NDArray[np.void]) -> Boxes:
    columns = [stored[name] for name in _COLUMNS]
    if len(drawn):
        columns = [np.insert(stored[name], drawn["behind"], drawn[name], axis=0) for name in _COLUMNS]
    boxes = Boxes(*columns)
    return boxes[boxes.id != DELETED] if DELETED in boxes.id else boxes
