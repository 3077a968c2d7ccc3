"""The settings of the whole stream."""

from typing import Annotated, Literal

import msgspec

from tracker.background.settings import BackgroundSettings
from tracker.hindsight.settings import HindsightSettings
from tracker.level_set.settings import LevelSetSettings
from tracker.options import Options, Polygon
from tracker.scale.settings import ScaleSettings
from tracker.tracking.settings import TrackingSettings


class TrackerSettings(Options, frozen=True):
    """Times are in seconds and lengths in fractions of an object's size, so they hold for any camera."""

    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    """One seed gives one result."""
    refine: Literal["snake", "particles", "geometric"] = "snake"
    """What draws the outline: the tracking contour itself, or a level set that starts from it."""
    exclude: tuple[Polygon, ...] = ()
    """Polygons, in pixels, inside which nothing is foreground."""
    working_pixels: Annotated[int, msgspec.Meta(ge=10_000)] = 340_000
    """Larger frames are reduced by a whole factor: 720p and 1080p to 640×360. Raise it for tiny people."""
    background: BackgroundSettings = BackgroundSettings()
    scale: ScaleSettings = ScaleSettings()
    tracking: TrackingSettings = TrackingSettings()
    hindsight: HindsightSettings = HindsightSettings()
    level_set: LevelSetSettings = LevelSetSettings()
