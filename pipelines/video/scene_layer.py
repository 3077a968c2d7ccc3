"""Lines and zones with their running counts, as a layer of the overlay."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipelines.video.colours import Colour
from tracker.analytics.counter import Counter, Counts
from tracker.analytics.geometry import Line, Zone
from tracker.options import Point

if TYPE_CHECKING:
    from pipelines.video.canvas import Canvas

LINE_COLOUR: Colour = (255, 255, 255)
ZONE_COLOUR: Colour = (130, 205, 255)

_LONGEST_NAME = 24


class SceneLayer:
    """Draws a counter's lines and zones. Draw it before the people, so that it lies under them."""

    def __init__(self, counter: Counter, size: tuple[int, int]) -> None:
        self._marks: list[Line | Zone] = [*counter.zones, *counter.lines]
        self._size = size
        self._places: list[Point] = []

    def __bool__(self) -> bool:
        return bool(self._marks)

    def draw(self, canvas: "Canvas", counts: Counts) -> None:
        captions = [_caption(mark, counts) for mark in self._marks]
        if not self._places:  # once, with room for the counts to grow, so that captions stay put
            letters = [len(caption) + 4 for caption in captions]
            self._places = caption_places(self._marks, letters, canvas.text_height, self._size)
        for mark, caption, place in zip(self._marks, captions, self._places, strict=True):
            points, colour = (
                (mark.corners, ZONE_COLOUR) if isinstance(mark, Zone) else (mark.ends, LINE_COLOUR)
            )
            canvas.line(points, (0, 0, 0), closed=len(points) > 2, weight=2, opacity=0.35)  # for pale ground
            canvas.line(points, colour, closed=len(points) > 2)
            canvas.label(caption, *place, colour)


def caption_places(
    marks: Sequence[Line | Zone], letters: Sequence[int], text_height: float, size: tuple[int, int]
) -> list[Point]:
    """The middle of each caption's lower edge: on top of its line or zone, or lower if another is there."""
    row = 1.5 * text_height
    taken: list[tuple[float, float, float]] = []
    for mark, count in zip(marks, letters, strict=True):
        reach = (0.28 * count + 0.5) * text_height
        x, y = mark.anchor(size) or (0, 0)
        x, y = max(min(x, size[0] - reach), reach), max(y, row)
        for other_y, other_x, other_reach in sorted(taken):
            if abs(x - other_x) < reach + other_reach and abs(y - other_y) < row:
                y = other_y + row
        taken.append((y, x, reach))
    return [(x, y) for y, x, _ in taken]


def _caption(mark: Line | Zone, counts: Counts) -> str:
    name = mark.name if len(mark.name) <= _LONGEST_NAME else f"{mark.name[: _LONGEST_NAME - 1]}…"
    if isinstance(mark, Zone):
        return f"{name}: {counts.occupancy[mark.name]} now, {counts.entries[mark.name]} in all"
    return f"{name}: " + ", ".join(f"{count} {way}" for way, count in counts.crossings[mark.name].items())
