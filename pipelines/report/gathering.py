"""Whole tracks, a batch at a time, out of parts that cut them wherever a segment ends."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pipelines.formats.boxes import places_by_id
from pipelines.report.timeline import FRAME, Part, Records
from tracker.analytics.counter import PATIENCE
from tracker.arrays import Indices

STEP = np.dtype([("track", np.int64), ("box", np.float32, 4), ("frame", FRAME)])
_RAW = np.dtype((np.void, STEP.itemsize))
"""NumPy joins records field by field, and plain bytes many times faster."""
BATCH = 100_000
"""Boxes. More would take memory, and be no quicker."""


class Batch(NamedTuple):
    steps: Records
    """Track after track, each in the order of time."""
    labels: dict[int, str]


@dataclass
class _Unfinished:
    pieces: list[Records] = field(default_factory=list)
    votes: Counter[str] = field(default_factory=Counter)
    """From earlier parts, with the latest label last."""
    given: str | None = None

    def vote(self, part: Part, track: int) -> None:
        for label, frames in part.run.votes_of(track).items():
            self.votes[label] = self.votes.pop(label, 0) + frames
        self.given = part.run.given_labels.get(track, self.given)

    @property
    def label(self) -> str:
        return self.given or max(reversed(self.votes), key=self.votes.__getitem__)


def whole_tracks(parts: Iterable[Part]) -> Iterator[Batch]:
    waiting: dict[int, _Unfinished] = {}
    for part in parts:
        if part.frames["previous"][0] == -np.inf:  # a new recording, with ids of its own
            yield from _release(waiting, list(waiting))
        yield from _finished_in(part, waiting)
    yield from _release(waiting, list(waiting))


def _finished_in(part: Part, waiting: dict[int, _Unfinished]) -> Iterator[Batch]:
    """The tracks that end in this part. Those that may go on are left `waiting`."""
    boxes, times = part.boxes, part.frames["time"]
    ids, from_end = np.unique(boxes.id[::-1], return_index=True)
    lasts = len(boxes) - 1 - from_end
    may_go_on = times[-1] - times[boxes.frame[lasts]] <= PATIENCE
    yield from _release(waiting, _gone(waiting, ids, float(times[-1])))
    for start in range(0, len(boxes), BATCH):
        steps, stop = _steps(part, slice(start, start + BATCH)), start + BATCH
        going_on = ids[may_go_on | (lasts >= stop)]
        is_cut = np.isin(steps["track"], [*waiting, *going_on])
        cut, whole = steps.compress(is_cut), steps.compress(~is_cut)
        for track, places in places_by_id(cut["track"]).items():
            waiting.setdefault(track, _Unfinished()).pieces.append(cut.take(places))
        labels, ended = {}, []
        for track in ids[(lasts >= start) & (lasts < stop)].tolist():
            if track in waiting:
                waiting[track].vote(part, track)
                ended += [] if track in going_on else [track]
            else:
                labels[track] = part.run.label_of(track)
        yield from _release(waiting, ended, Batch(whole, labels))


def _gone(waiting: dict[int, _Unfinished], present: Indices, time: float) -> list[int]:
    absent = np.setdiff1d(list(waiting), present).tolist()
    return [track for track in absent if time - waiting[track].pieces[-1]["frame"]["time"][-1] > PATIENCE]


def _steps(part: Part, which: slice) -> Records:
    boxes = part.boxes[which]
    boxes = boxes[np.argsort(boxes.id, kind="stable")]
    steps = np.empty(len(boxes), STEP)
    steps["track"], steps["box"], steps["frame"] = boxes.id, boxes.box, part.frames.take(boxes.frame)
    return steps


def _release(
    waiting: dict[int, _Unfinished], tracks: list[int], more: Batch | None = None
) -> Iterator[Batch]:
    finished = {track: waiting.pop(track) for track in tracks}
    pieces = [piece for one in finished.values() for piece in one.pieces] + ([more.steps] if more else [])
    labels = {track: one.label for track, one in finished.items()} | (more.labels if more else {})
    if labels:
        yield Batch(np.concatenate([piece.view(_RAW) for piece in pieces]).view(STEP), labels)
