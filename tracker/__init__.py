"""Outline and follow everyone in a fixed camera's view.

from tracker import Tracker

tracker = Tracker()
for time, image in frames:  # seconds, and BGR or grey as OpenCV gives them
    for track in tracker.update(image, time):
        print(track.id, track.box, track.outline)
"""

from typing import TYPE_CHECKING

from tracker.lazy import offer

if TYPE_CHECKING:
    from tracker.detections import Detections as Detections
    from tracker.frame import Frame as Frame
    from tracker.hindsight.buffer import Hindsight as Hindsight
    from tracker.picture_results import Segmentation as Segmentation
    from tracker.results import Event as Event
    from tracker.results import Moment as Moment
    from tracker.results import Track as Track
    from tracker.segmentation import PictureSettings as PictureSettings
    from tracker.segmentation import segment as segment
    from tracker.settings import TrackerSettings as TrackerSettings
    from tracker.stream import Tracker as Tracker
else:  # numba is slow to import, and a program that only reads results doesn't need it
    __all__, __getattr__ = offer(
        __name__,
        Detections="detections",
        Event="results",
        Frame="frame",
        Hindsight="hindsight.buffer",
        Moment="results",
        PictureSettings="segmentation",
        Segmentation="picture_results",
        Track="results",
        Tracker="stream",
        TrackerSettings="settings",
        segment="segmentation",
    )
