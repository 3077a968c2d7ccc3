"""Outline and follow everyone in a fixed camera's view.

from tracker import Tracker

tracker = Tracker()
for time, image in frames:  # seconds, and BGR or grey as OpenCV gives them
    for track in tracker.update(image, time):
        print(track.id, track.box, track.outline)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracker.contours.results import Segmentation
    from tracker.frame import Frame
    from tracker.results import Event, Moment, Track
    from tracker.segmentation import PictureSettings, segment
    from tracker.settings import TrackerSettings
    from tracker.stream import Tracker
    from tracker.tracking.hindsight import Hindsight

__all__ = [
    "Event",
    "Frame",
    "Hindsight",
    "Moment",
    "PictureSettings",
    "Segmentation",
    "Track",
    "Tracker",
    "TrackerSettings",
    "segment",
]

# Importing numba and filterpy takes a second, which a program that only reads results shouldn't pay.
_MODULES = {
    "Event": "results",
    "Frame": "frame",
    "Hindsight": "tracking.hindsight",
    "Moment": "results",
    "PictureSettings": "segmentation",
    "Segmentation": "contours.results",
    "Track": "results",
    "Tracker": "stream",
    "TrackerSettings": "settings",
    "segment": "segmentation",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
