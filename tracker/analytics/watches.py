"""The rules of counting, for one person and one line or zone.

Feet must get a margin past a border before they count as being on its other side, so someone who hovers on it
is counted once. Each `look` returns what happened and how far the feet can go before anything more can:
someone who is d pixels from a border needs no look until they have walked d pixels.
"""

from dataclasses import dataclass
from typing import TypeAlias

from tracker.analytics.geometry import Direction, Line, Zone
from tracker.options import Point

Change: TypeAlias = Direction
"""Or, of a zone, `entry` or `exit`."""


@dataclass(slots=True)
class LineWatch:
    """Sides are +1 and −1."""

    line: Line
    latest: int = 0
    settled: int = 0
    """The side on which the feet were last beyond the margin; 0 until they have been."""
    through: bool = False
    """Their latest change of side was between the line's ends."""

    def look(self, before: Point, feet: Point, margin: float) -> tuple[Direction | None, float]:
        offset = self.line.offset(*feet)
        side = 1 if offset > 0 else -1
        if side != self.latest:
            self.through = self.latest != 0 and self.line.is_passed_between_ends(before, feet)
            self.latest = side
        if side == self.settled:
            return None, side * offset
        if side * offset <= margin:
            return None, 0.0
        crossed, self.settled = self.settled and self.through, side
        return self.line.directions[side < 0] if crossed else None, side * offset


@dataclass(slots=True)
class ZoneWatch:
    zone: Zone
    inside: bool = False

    def look(self, before: Point, feet: Point, margin: float) -> tuple[Change | None, float]:
        depth = self.zone.depth(*feet)
        if self.zone.holds(depth, margin, self.inside) != self.inside:
            self.inside = not self.inside
            return "entry" if self.inside else "exit", abs(depth)
        return None, max(depth if self.inside else -depth, 0.0)


Watch: TypeAlias = LineWatch | ZoneWatch
