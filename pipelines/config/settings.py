"""Every setting of the application: the tracker's, and a section for each thing built on it."""

import msgspec

from pipelines.config.detector import DetectorSettings
from pipelines.config.live import LiveSettings
from pipelines.config.notify import NotifySettings
from pipelines.config.video import VideoSettings
from tracker.analytics.rules import Rules
from tracker.analytics.settings import CountingSettings, GroundPoint, Lines, Zones
from tracker.contours.settings import SegmentSettings
from tracker.settings import TrackerSettings


class Settings(TrackerSettings, frozen=True):
    """Times are in seconds, points in pixels of the upright source, and other lengths in object sizes."""

    lines: Lines = msgspec.field(default_factory=dict)
    """Counting lines, as {NAME: [[x, y], [x, y]]}."""
    zones: Zones = msgspec.field(default_factory=dict)
    """Zones for entries, occupancy and dwell, as {NAME: [[x, y], [x, y], [x, y], ...]}."""
    exclude_names: tuple[str, ...] = ()
    """Filled in when `exclude` is written as {NAME: [[x, y], [x, y], [x, y], ...]}."""
    ground: tuple[GroundPoint, ...] = ()
    """Four or more points of the ground, each as [x, y, X, Y]: pixels, then metres."""
    alerts: Rules = msgspec.field(default_factory=dict)
    """As {NAME: {zone: ZONE, after: SECONDS}} or {NAME: {line: LINE, direction: WAY}}. Either may also have
    a label (person) and a cooldown in seconds (0)."""
    counting: CountingSettings = CountingSettings()
    detector: DetectorSettings = DetectorSettings()
    video: VideoSettings = VideoSettings()
    segment: SegmentSettings = SegmentSettings()
    live: LiveSettings = LiveSettings()
    notify: NotifySettings = NotifySettings()
