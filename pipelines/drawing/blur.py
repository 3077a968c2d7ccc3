"""Blurring a stored run so that only what is known to be the empty scene stays sharp."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Generator, Iterable
from functools import reduce

import cv2
import numpy as np

from pipelines.drawing.differences import EmptyScene, Sample, reduced, reduction
from pipelines.drawing.masks import TrackMasks
from pipelines.drawing.stretches import steady_stretches
from pipelines.footage.matching import SAME_FRAME
from pipelines.footage.picture import Picture, planes
from pipelines.formats.reader import Run
from pipelines.formats.replay import Replay
from pipelines.formats.rows import Row
from tracker.arrays import Bytes

TRACK_HOLD = 1.0
"""Seconds for which a person is covered before their track begins and after it ends."""
DIFFERENCE_HOLD = 0.2
"""Likewise for a difference: someone faint, or half in the picture, does not show in every frame."""
MOST_WAITING = 8
"""Pictures that are held back for that."""
LEAST_CELL = 1 / 16
"""The least side of a patch of one colour, as a share of the picture's."""
CELLS = 4
"""Patches at most across the thickest part of a covered area, so that a face near the lens is lost too."""
SAMPLES = 40
"""Pictures from which the empty scene of a stretch is learned."""


class Blur:
    """Covers the tracks, whatever differs from the empty scene, and everything while that is unknown."""

    def __init__(self, run: Run, replay: Replay) -> None:
        self.covered_whole = 0
        """Frames so far in which the scene was unknown."""
        self._run, self._footage = run, replay.footage
        self._tracks = TrackMasks(run.boxes(), run.times, reduction(run.size))
        self._stretches = steady_stretches(run.times, run.events(), run.gaps)
        self._stretch = range(0)
        self._scene: EmptyScene | None = None
        self._ahead: Generator[Picture] | None = None

    def apply(self, frames: Iterable[tuple[Row, Picture]]) -> Generator[tuple[Row, Picture]]:
        """The same frames, which must be in order, with their pixels changed."""
        waiting: deque[tuple[Row, Picture, Bytes]] = deque()
        nearby: deque[tuple[float, Bytes]] = deque(maxlen=2 * MOST_WAITING + 1)

        def release() -> tuple[Row, Picture]:
            row, picture, image = waiting.popleft()
            masks = (mask for time, mask in nearby if time >= row.time - DIFFERENCE_HOLD - SAME_FRAME)
            _smear(
                picture, image, reduce(np.maximum, masks, self._tracks.mask(row, image.shape[:2], TRACK_HOLD))
            )
            return row, picture

        try:
            for row, picture in frames:
                while waiting and (
                    len(waiting) > MOST_WAITING
                    or row.time - waiting[0][0].time > DIFFERENCE_HOLD + SAME_FRAME
                ):
                    yield release()
                waiting.append((row, picture, image := reduced(picture)))
                nearby.append((row.time, self._differences(row.frame, image)))
            while waiting:
                yield release()
        finally:
            if self._ahead is not None:
                self._ahead.close()

    def _differences(self, frame: int, image: Bytes) -> Bytes:
        if frame not in self._stretch:
            self._stretch, self._scene = range(0), None
            place = bisect_right(self._stretches, frame, key=lambda stretch: stretch.stop)
            if place < len(self._stretches) and frame in self._stretches[place]:
                self._stretch = self._stretches[place]
                samples = list(self._samples(self._stretch))
                self._scene = EmptyScene(samples) if len(samples) > 2 else None
        if self._scene is None:
            self.covered_whole += 1
            return np.full(image.shape[:2], 255, np.uint8)
        return self._scene.differences(image)

    def _samples(self, frames: range) -> Generator[Sample]:
        """Evenly spaced, from a second reading of the footage that runs a stretch ahead of the first."""
        times = self._run.times
        first, last = float(times[frames[0]]), float(times[frames[-1]])
        # Footage that can't seek would be read from its beginning each time.
        if self._ahead is None or all(part.can_seek for part in self._footage.parts):
            if self._ahead is not None:
                self._ahead.close()
            # Skimming may lose an input's last pictures, and so the times of the next.
            self._ahead = self._footage.pictures(first - SAME_FRAME, skim=len(self._footage.parts) == 1)
        due = first
        for picture in self._ahead:
            if picture.time > last + SAME_FRAME:
                return
            if picture.time >= due - SAME_FRAME and not picture.damaged:
                due = max(due + (last - first) / (SAMPLES - 1), picture.time)
                frame = int(np.searchsorted(times, picture.time - SAME_FRAME))
                image, (row,) = reduced(picture), self._run.rows(frame, frame + 1)
                yield Sample(picture.time, image, self._tracks.mask(row, image.shape[:2]))


def _smear(picture: Picture, image: Bytes, cover: Bytes) -> None:
    """Replace each covered area by the means of its cells, smoothly joined. `image` is the reduced one."""
    borders, _ = cv2.findContours(cover, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if borders:
        picture.pixels.make_writable()
    for border in borders:
        left, top, width, height = cv2.boundingRect(border)
        area = np.zeros((height + 2, width + 2), np.uint8)
        cv2.drawContours(area, [border], 0, 255, cv2.FILLED, offset=(1 - left, 1 - top))
        area[1:-1, 1:-1] &= cover[top : top + height, left : left + width]
        thickness = 2 * float(cv2.distanceTransform(area, cv2.DIST_L1, 3, dstType=cv2.CV_8U).max())
        cell = max(thickness / CELLS, LEAST_CELL * math.sqrt(cover.size), 2)
        cells = max(int(width / cell), 1), max(int(height / cell), 1)
        coarse = cv2.resize(
            image[top : top + height, left : left + width], cells, interpolation=cv2.INTER_AREA
        )
        for plane, means in zip(planes(picture.pixels), cv2.split(coarse), strict=True):
            down, across = np.divide(plane.shape, cover.shape)
            patch = plane[
                int(top * down) : math.ceil((top + height) * down),
                int(left * across) : math.ceil((left + width) * across),
            ]
            size = patch.shape[::-1]
            where = cv2.resize(area[1:-1, 1:-1], size)
            cv2.copyTo(cv2.resize(means, size), where, patch)
