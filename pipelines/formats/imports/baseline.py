"""What a CVAT task held when the run last saw it, on the run's timeline."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipelines.errors import Failure
from pipelines.formats.boxes import places_by_id
from pipelines.formats.exports.receipts import Receipt
from pipelines.formats.imports.annotations import Annotations, read_annotations
from pipelines.formats.imports.tracks import CvatTrack
from pipelines.formats.reader import Run

_MOST_SHOWN = 2_000_000
_MOST_VERTICES_SHOWN = 100_000_000


@dataclass(eq=False)
class Known:
    """A track of the baseline."""

    track: CvatTrack
    frames: set[int]
    """In which it is shown."""
    rows: NDArray[np.void]
    """Of the run, that it stood for. They include those without an outline, which CVAT never had."""

    def keep(self, window: range, inside: bool) -> None:
        """Forget what lies on the other side of a window's ends."""
        self.frames = {frame for frame in self.frames if (frame in window) == inside}
        frames = self.rows["frame"]
        self.rows = self.rows[((frames >= window.start) & (frames < window.stop)) == inside]


class Baseline:
    def __init__(self, run: Run, receipts: Sequence[Receipt]) -> None:
        """`receipts` are of an export, and then of each import that has come back from it."""
        self.scope = receipts[0].scope
        self.shift = self.scope.shift_in(run) or 0
        self.known: list[Known] = []
        for receipt in receipts:
            file = read_annotations(receipt.annotations)
            for known in self.known:
                known.keep(self.window(file), inside=False)
            rows = receipt.rows.copy()
            rows["frame"] += self.shift
            among = places_by_id(rows["place"])
            for place, track in enumerate(self.on_timeline(file)):
                frames = {frame for _, _, span in track.spans() for frame in span}
                self.known.append(Known(track, frames, rows[among.get(place, [])]))
        self.by_frame: dict[int, list[Known]] = defaultdict(list)

    def window(self, file: Annotations) -> range:
        """The run's frames that a file speaks of."""
        frames = file.frames or range(self.scope.length)
        stop = self._frame(frames.stop)
        return range(
            self._frame(frames.start),
            min(stop, self.shift + self.scope.stop) if self.scope.is_pictures else stop,
        )

    def on_timeline(self, file: Annotations) -> list[CvatTrack]:
        stop = self.window(file).stop
        tracks = [
            CvatTrack(
                track.label,
                [one._replace(frame=self._frame(one.frame)) for one in track.shapes],
                track.claimed,
                stop,
            )
            for track in file.tracks
        ]
        spans = [(len(span), len(key.numbers)) for track in tracks for key, _, span in track.spans()]
        shown, vertices = sum(frames for frames, _ in spans), sum(frames * each for frames, each in spans)
        if shown > _MOST_SHOWN or vertices > _MOST_VERTICES_SHOWN:
            limits = f"{_MOST_SHOWN:,} shapes or {_MOST_VERTICES_SHOWN:,} vertices"
            raise Failure(f"{file.path} shows over {limits}: is a track never switched to outside?")
        return tracks

    def cut_to(self, window: range) -> None:
        """Keep only what lies in these frames."""
        for known in self.known:
            known.keep(window, inside=True)
            for frame in known.frames:
                self.by_frame[frame].append(known)
        self.known = [known for known in self.known if known.frames]

    def _frame(self, of_task: int) -> int:
        scope = self.scope
        return self.shift + (scope.first + of_task * scope.stride if scope.is_pictures else of_task)
