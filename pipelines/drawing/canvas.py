"""Smooth lines, tints and labels, drawn straight on a picture's YUV planes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Self, TypeAlias

import cv2
import numpy as np

from pipelines.drawing.colours import Colour, to_yuv
from pipelines.drawing.fonts import OWN_FONT, font_for
from pipelines.drawing.lines import Tiles, draw_lines
from pipelines.footage.picture import Picture, Size, planes
from tracker.arrays import Bytes, Floats, Ring
from tracker.frame import Frame

Points: TypeAlias = Floats | Sequence[tuple[float, float]]


class Canvas:
    """Draws on pictures of one size. Tints lie lowest, then lines, then labels, each in the order given.

    with canvas.on(picture):
        canvas.line(ring, (255, 200, 0), closed=True)
        canvas.label("door", 120, 80, (255, 200, 0))
    """

    def __init__(self, size: Size) -> None:
        self.size = size
        scale = math.sqrt(size[0] * size[1])
        self.line_width = max(scale / 380, 1.3)
        """In pixels, to suit the picture; so is `text_height`."""
        self.text_height = max(round(scale / 56), 10)
        self._tiles = Tiles.of(size)
        self._planes: list[Bytes] = []
        self._points: list[Points] = []
        self._styles: list[float] = []
        self._labels: list[tuple[Frame, int, int]] = []
        self._rows: defaultdict[int, list[tuple[float, float, float]]] = defaultdict(list)
        """The labels' left, right and top, by how many labels' heights they are from the top."""

    @contextmanager
    def on(self, picture: Picture) -> Iterator[Self]:
        """Lines and labels appear when the block ends: all lines are then drawn in one call."""
        picture.pixels.make_writable()  # the decoder may still predict from this memory
        self._planes = y, u, v = planes(picture.pixels, padded=True)
        try:
            yield self
            if self._points:
                points = np.concatenate(self._points, dtype=np.float64)
                styles = np.array(self._styles, np.float64).reshape(len(self._points), -1)
                draw_lines(y, u, v, self.size[0], points, styles, self._tiles)
            for sprite, left, top in self._labels:
                self._paste(sprite, left, top)
        finally:
            self._planes, self._points, self._styles, self._labels = [], [], [], []
            self._rows.clear()

    def line(
        self,
        points: Points,
        colour: Colour,
        *,
        closed: bool = False,
        weight: float = 1,
        opacity: float = 1,
    ) -> None:
        """A line through (n, 2) points, `weight` times as wide as an outline. One point gives a dot."""
        self._points.append(points)
        self._styles.extend((len(points), closed, weight * self.line_width / 2, opacity, *to_yuv(colour)))

    def tint(self, rings: Sequence[Ring], colour: Colour, opacity: float = 0.3) -> None:
        """Colour what the rings enclose. Only the chroma changes, so the picture keeps its detail."""
        if not rings:
            return
        corners = [np.rint(np.asarray(ring) / 2 - 0.5).astype(np.int32) for ring in rings]
        left, top, width, height = cv2.boundingRect(np.concatenate(corners))
        rows = slice(max(top, 0), max(top + height, 0))
        columns = slice(max(left, 0), max(left + width, 0))
        u, v = self._planes[1][rows, columns], self._planes[2][rows, columns]
        if u.size:
            inside = np.zeros(u.shape, np.uint8)
            cv2.fillPoly(inside, corners, (1,), offset=(-columns.start, -rows.start))
            for plane, value in zip((u, v), to_yuv(colour)[1:], strict=True):
                cv2.copyTo(cv2.convertScaleAbs(plane, None, 1 - opacity, opacity * value), inside, plane)

    def label(self, text: str, x: float, y: float, colour: Colour) -> None:
        """Text on a plate of `colour`, standing centred on (x, y). It stays inside the picture.

        Where an earlier label is in the way, it goes above that one.
        """
        sprite = _sprite(text, colour, self.text_height)
        width, height = sprite.size
        left = max(min(x - width / 2, self.size[0] - width), 0)
        top = min(y - height, self.size[1] - height)
        row = int(top // height)
        for other_left, other_right, other_top in (
            *self._rows[row - 1],
            *self._rows[row],
            *self._rows[row + 1],
        ):
            if (
                other_left < left + width - 2
                and left + 2 < other_right
                and abs(other_top - top) < 0.8 * height
            ):
                top = other_top - height
        top = max(top, 0)
        self._rows[int(top // height)].append((left, left + width, top))
        self._labels.append((sprite, int(left) // 2, int(top) // 2))

    def _paste(self, sprite: Frame, column: int, row: int) -> None:
        """At a place counted in chroma samples."""
        for plane, patch, scale in zip(self._planes, (sprite.y, sprite.u, sprite.v), (2, 1, 1), strict=True):
            top, left, (height, width) = scale * row, scale * column, patch.shape
            target = plane[top : top + height, left : left + width]
            target[...] = patch if target.size == patch.size else patch[: len(target), : target.shape[1]]


@lru_cache(maxsize=1024)
def _sprite(text: str, colour: Colour, size: int) -> Frame:
    text = " ".join(text.split())[:80] or " "
    font, margin = font_for(text) or OWN_FONT, max(size // 4, 2)
    width = cv2.getTextSize((0, 0), text, (0, 0), font, size, 600)[2] + 2 * margin
    height = round(1.25 * size)
    plate = np.full((height + height % 2, width + width % 2, 3), colour[::-1], np.uint8)
    ink = (0, 0, 0) if to_yuv(colour)[0] > 100 else (255, 255, 255)
    cv2.putText(plate, text, (margin, round(plate.shape[0] / 2 + 0.36 * size)), ink, font, size, 600)
    return Frame.from_image(plate)
