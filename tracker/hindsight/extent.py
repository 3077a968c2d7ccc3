"""Head and feet as the outline shows them. The filter starts small, and lags behind whoever comes nearer."""

import math

from tracker.arrays import Ring
from tracker.kernel import kernel
from tracker.tracking.sightings import Sighting

WHOLE = 0.95
"""The support from which an outline is of the whole person. Any other may only enlarge the box."""
SIDEWAYS = 0.2
"""How far the width follows the outline's, which swings with the limbs."""
SUNK = 0.015
"""In heights, how low an outline lies: it takes in the nearer foot's shadow, and rounds off the head."""

Corners = tuple[float, float, float, float]
_NOTHING = math.inf, math.inf, -math.inf, -math.inf


def outlined_pose(sighting: Sighting) -> tuple[float, float, float, float]:
    """Its x, the row of its feet, its width and its height."""
    (x, y, width, height), outline = sighting.track.box, sighting.track.outline
    is_whole = outline and sighting.is_inside and sighting.support > WHOLE
    corners = _NOTHING if is_whole else (x, y, x + width, y + height)
    for ring in outline:
        corners = _widened(ring, *corners)
    left, head, right, feet = corners
    return x + width / 2, feet - SUNK * height, width + SIDEWAYS * (right - left - width), feet - head


@kernel
def _widened(ring: Ring, left: float, top: float, right: float, bottom: float) -> Corners:
    for point in range(len(ring)):
        left, right = min(left, ring[point, 0]), max(right, ring[point, 0])
        top, bottom = min(top, ring[point, 1]), max(bottom, ring[point, 1])
    return left, top, right, bottom
