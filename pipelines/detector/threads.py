"""Running a detector beside the tracker: a file waits for each look, and a camera for none."""

import os
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from pipelines.detector.search import Crop, Detector
from pipelines.footage.picture import Picture
from tracker.detections import Detections
from tracker.frame import Frame

if TYPE_CHECKING:
    from tracker import Tracker

LEAD = 0.5
"""Seconds of a file by which the detector runs ahead of the tracker."""
MOST_FRAMES, MOST_PIXELS = 30, 40e6
"""Of the pictures that wait for it."""

_camera_workers = ThreadPoolExecutor(max((os.cpu_count() or 1) // 2, 1), "detector")
"""Cameras take turns on half of the cores. The threads start when they are needed."""


def detect_ahead(
    detector: Detector, tracker: "Tracker", pictures: Iterable[tuple[Picture, Frame]]
) -> Generator[tuple[Picture, Frame, Detections | None]]:
    """Each picture with what was found in it. Update the tracker with one before asking for the next.

    Looks are planned at fixed points between the updates, so the threads' timing can't change the result.
    """
    waiting: deque[tuple[Picture, Frame, Future[Detections] | None]] = deque()

    def oldest() -> tuple[Picture, Frame, Detections | None]:
        picture, frame, look = waiting.popleft()
        return picture, frame, None if look is None else look.result()

    worker = ThreadPoolExecutor(detector.workers, "detector")
    try:
        for picture, frame in pictures:
            room = min(MOST_FRAMES, MOST_PIXELS / (picture.size[0] * picture.size[1]))
            while waiting and (picture.time - waiting[0][0].time > LEAD or len(waiting) >= room):
                yield oldest()
            window = tracker.plan_look(picture.time)
            look = None if window is None else worker.submit(detector.search, Crop(picture, window))
            waiting.append((picture, frame, look))
        while waiting:
            yield oldest()
    finally:
        worker.shutdown(cancel_futures=True)


class CameraDetector:
    """One look at a time for one camera. Without a `detector`, it never finds anything."""

    def __init__(self, detector: Detector | None) -> None:
        self._detector = detector
        self._look: Future[Detections] | None = None
        self._time = 0.0

    def poll(self, picture: Picture, tracker: "Tracker") -> Detections | None:
        """What was found in an earlier picture, if that look has just ended. It never waits.

        Call it for each picture, before the tracker's update. The detector's failures are raised here.
        """
        if self._detector is None or (self._look is not None and not self._look.done()):
            return None
        ended, self._look = self._look, None
        found = None if ended is None else ended.result()._replace(time=self._time)
        if (window := tracker.plan_look(picture.time)) is not None:
            self._look = _camera_workers.submit(self._detector.search, Crop(picture, window))
            self._time = picture.time
        return found
