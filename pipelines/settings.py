"""Every setting of the application: the tracker's, and a section for each thing built on it."""

from pipelines.video.settings import VideoSettings
from tracker.options import Point, Polygon
from tracker.settings import TrackerSettings


class Settings(TrackerSettings, frozen=True):
    """Times are in seconds, points in pixels of the upright source, and other lengths in object sizes."""

    lines: dict[str, tuple[Point, Point]] = {}  # noqa: RUF012 (msgspec copies it)
    """Counting lines, as {NAME: [[x, y], [x, y]]}."""
    zones: dict[str, Polygon] = {}  # noqa: RUF012
    """Zones for entries, occupancy and dwell, as {NAME: [[x, y], [x, y], [x, y], ...]}."""
    video: VideoSettings = VideoSettings()
