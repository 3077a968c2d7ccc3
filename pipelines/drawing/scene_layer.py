"""Lines and zones with their running counts, as a layer of the overlay."""

from string import ascii_uppercase

from pipelines.drawing.canvas import Canvas
from pipelines.drawing.colours import Colour
from pipelines.drawing.fonts import font_for
from tracker.analytics.counter import Counter
from tracker.analytics.counts import Counts
from tracker.analytics.geometry import Line, Zone

LINE_COLOUR: Colour = (255, 190, 0)
ZONE_COLOUR: Colour = (40, 170, 255)

_LONGEST_NAME = 24


class SceneLayer:
    """Draws a counter's lines and zones. Draw it before the people, so that it lies under them.

    Each bears only a letter, and the counts are listed in the corner, where they hide fewer people.
    """

    def __init__(self, counter: Counter, size: tuple[int, int]) -> None:
        marks: list[Line | Zone] = [*counter.lines, *counter.zones]
        self._marks = [(mark, mark.anchor(size) or (0, 0)) for mark in marks]

    def __bool__(self) -> bool:
        return bool(self._marks)

    def draw(self, canvas: Canvas, counts: Counts) -> None:
        row_height = 2 * round(0.7 * canvas.text_height + 1)
        for number, (mark, (x, y)) in enumerate(self._marks):
            points, colour = (
                (mark.corners, ZONE_COLOUR) if isinstance(mark, Zone) else (mark.ends, LINE_COLOUR)
            )
            canvas.line(points, colour, closed=len(points) > 2)
            letter = ascii_uppercase[number % 26] * (number // 26 + 1)
            canvas.label(letter, x, y, colour)
            canvas.label(_caption(letter, mark, counts), 0, (number + 1) * row_height, colour)


def _caption(letter: str, mark: Line | Zone, counts: Counts) -> str:
    """Names that no font on this computer can write are left to the letter and the headings."""
    name = mark.name if len(mark.name) <= _LONGEST_NAME else f"{mark.name[: _LONGEST_NAME - 1]}…"
    title = f"{letter} · {name}" if font_for(name) else letter
    if isinstance(mark, Zone):
        return f"{title}: {counts.occupancy[mark.name]} now, {counts.entries[mark.name]} in all"
    ways = mark.directions if font_for(" ".join([title, *mark.directions])) else mark.headings
    numbers = counts.crossings[mark.name].values()
    return f"{title}: " + ", ".join(f"{number} {way}" for number, way in zip(numbers, ways, strict=True))
