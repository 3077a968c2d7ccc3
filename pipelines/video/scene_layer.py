"""Lines and zones with their running counts, as a layer of the overlay."""

from pipelines.video.canvas import Canvas
from pipelines.video.colours import Colour
from tracker.analytics.counter import Counter, Counts
from tracker.analytics.geometry import Line, Zone

LINE_COLOUR: Colour = (255, 255, 255)
ZONE_COLOUR: Colour = (150, 215, 255)

_LONGEST_NAME = 24


class SceneLayer:
    """Draws a counter's lines and zones. Draw it before the people, so that it lies under them."""

    def __init__(self, counter: Counter, size: tuple[int, int]) -> None:
        self._lines = [(line, line.anchor(size) or line.middle) for line in counter.lines]
        self._zones = [(zone, zone.anchor(size) or zone.corners[0]) for zone in counter.zones]

    def __bool__(self) -> bool:
        return bool(self._lines or self._zones)

    def draw(self, canvas: Canvas, counts: Counts) -> None:
        for zone, (x, y) in self._zones:
            canvas.line(zone.corners, ZONE_COLOUR, closed=True, weight=0.8, opacity=0.9)
            canvas.label(_zone_caption(zone, counts), x, y, ZONE_COLOUR)
        for line, (x, y) in self._lines:
            canvas.line(line.ends, LINE_COLOUR, opacity=0.9)
            canvas.label(_line_caption(line, counts), x, y, LINE_COLOUR)


def _line_caption(line: Line, counts: Counts) -> str:
    both_ways = ", ".join(f"{count} {direction}" for direction, count in counts.crossings[line.name].items())
    return f"{_short(line.name)}: {both_ways}"


def _zone_caption(zone: Zone, counts: Counts) -> str:
    return f"{_short(zone.name)}: {counts.occupancy[zone.name]} now, {counts.entries[zone.name]} in all"


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
