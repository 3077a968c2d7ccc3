"""The picture of any frame of a run, as JPEG.

Browsers play few of the formats that recorders write, and can't be told to show an exact frame. So frames
are decoded here, by the reader that fed the tracker.
"""

import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from pipelines.errors import Failure
from pipelines.footage.picture import Picture
from pipelines.footage.timeline import Footage
from pipelines.formats.empty_scene import saved_scene
from pipelines.formats.layout import VIDEO
from pipelines.formats.reader import Run
from pipelines.formats.replay import Replay
from pipelines.formats.segment import Segment
from tracker.arrays import Bytes

_CACHE_BYTES = 200_000_000
_MOST_CACHED = 120
_DECODE_THROUGH = 60
"""Frames up to which decoding on is quicker than seeking."""
_VIDEO_TICK = 0.0006
"""The annotated video's times may be rounded to milliseconds."""


class Pictures:
    """From the source if it is at hand, or else from the annotated video, or else the empty scene."""

    def __init__(self, run: Run, moved_to: Sequence[Path] = ()) -> None:
        self._run = run
        self.replay: Replay | None = None
        """The clean footage, if it is at hand."""
        self.note: str | None = None
        """What the user sees instead of the source, and why."""
        try:
            self.replay = Replay(run, moved_to)
        except Failure as failure:
            if moved_to:
                raise
            cause = failure.message
            if any((segment.folder / VIDEO).exists() for segment in run.segments):
                self.note = f"{cause}. This is the annotated video, whose painted ids ignore corrections."
            else:
                self.note = f"{cause}. There is no annotated video either, so outlines move over a still."
        width, height = run.size
        self._capacity = max(2, min(_MOST_CACHED, _CACHE_BYTES // (width * height * 3 // 2)))
        self._cache: dict[int, Picture] = {}
        self._reel: Generator[Picture] | None = None
        self._next = 0
        self._lock = threading.Lock()

    def jpeg(self, frame: int) -> bytes:
        """May be called from any thread."""
        segment = self._run.segment_at(frame)
        with self._lock:
            picture = self._cache.get(frame) or self._decode(frame, segment)
            image = picture.to_image() if picture else _still(segment)
        width, height = segment.manifest.size  # the annotated video has gained a pixel if a side is odd
        return cv2.imencode(".jpg", image[:height, :width], [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _decode(self, frame: int, segment: Segment) -> Picture | None:
        is_ahead = segment.first_frame < self._next <= frame < self._next + _DECODE_THROUGH
        if self._reel is None or not is_ahead:
            # Whoever steps back will do so again, so what comes just before is kept too.
            lead = self._capacity // 3 if frame + 1 in self._cache else 0
            self._stop()
            self._next = max(frame - lead, segment.first_frame)
            self._reel = self.replay.pictures(self._next) if self.replay else _recorded(segment, self._next)
        try:
            for picture in self._reel:
                self._cache[self._next] = picture
                self._next += 1
                if len(self._cache) > self._capacity:
                    del self._cache[max(self._cache, key=lambda other: abs(other - frame))]
                if self._next > frame:
                    return picture
        except (Failure, OSError):
            self._stop()
            raise
        return None

    def _stop(self) -> None:
        if self._reel is not None:
            self._reel.close()
        self._reel = None


def _recorded(segment: Segment, first: int) -> Generator[Picture]:
    """The annotated video has a picture for each row. It may be missing, or end early after a crash."""
    times = segment.index.frames["time"]
    with suppress(Failure):
        video = Footage([segment.folder / VIDEO])
        yield from video.pictures(float(times[first - segment.first_frame] - times[0]) - _VIDEO_TICK)


def _still(segment: Segment) -> Bytes:
    width, height = segment.manifest.size
    image = saved_scene(segment.folder)
    return np.full((height, width, 3), 48, np.uint8) if image is None else image
