"""A camera's picture as a JPEG for someone to look at. Nothing is drawn until one is asked for."""

from collections.abc import Sequence

import cv2
from av.video.reformatter import VideoReformatter

from pipelines.drawing.overlay import Overlay
from pipelines.footage.picture import Picture, duplicate
from tracker.analytics.counts import Counts
from tracker.results import Track

WIDEST = 1920
_QUALITY = 80


def annotated(picture: Picture, overlay: Overlay, tracks: Sequence[Track], counts: Counts) -> Picture:
    """A copy, because other threads need the clean one."""
    copy = Picture(duplicate(picture.pixels), picture.time)
    overlay.draw(copy, tracks, counts)
    return copy


def jpeg_of(picture: Picture, widest: int = WIDEST) -> bytes:
    width = min(picture.size[0], widest)
    height = max(round(picture.size[1] * width / picture.size[0]), 1)
    image = VideoReformatter().reformat(picture.pixels, width, height, "bgr24", threads=1).to_ndarray()
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, _QUALITY))[1].tobytes()
