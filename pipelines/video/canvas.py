"""Smooth lines, tints and labels, drawn straight on a picture's YUV planes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Self, TypeAlias

import cv2
import numpy as np

from pipelines.video.colours import Colour, to_yuv
from pipelines.video.picture import Picture, Size, planes
from tracker.arrays import Bytes, Floats, Indices, Ring
from tracker.frame import Frame
from tracker.kernel import kernel, subkernel

Points: TypeAlias = Floats | Sequence[tuple[float, float]]

_FONT = cv2.FontFace("sans")
_PIECE = 8.0
"""Longer segments are drawn in pieces, so that few pixels far from them are visited."""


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
        blocks = (size[1] + 1) // 2, (size[0] + 1) // 2
        self._cover = np.zeros((*blocks, 4), np.uint8)
        self._touched = np.empty(blocks[0] * blocks[1], np.int64)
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
                _draw_lines(y, u, v, self.size[0], points, styles, self._cover, self._touched)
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
    margin = max(size // 4, 2)
    width = cv2.getTextSize((0, 0), text, (0, 0), _FONT, size, 600)[2] + 2 * margin
    height = round(1.25 * size)
    plate = np.full((height + height % 2, width + width % 2, 3), colour[::-1], np.uint8)
    ink = (0, 0, 0) if to_yuv(colour)[0] > 100 else (255, 255, 255)
    cv2.putText(plate, text, (margin, round(plate.shape[0] / 2 + 0.36 * size)), ink, _FONT, size, 600)
    return Frame.from_image(plate)


@kernel
def _draw_lines(
    y: Bytes, u: Bytes, v: Bytes, width: int, points: Floats, styles: Floats, cover: Bytes, touched: Indices
) -> None:
    """Each style is a line's number of points, whether it is closed, its radius, opacity, Y, U and V.

    A line's whole coverage is found before it is blended, so that its joints are no darker than the rest.
    `cover` holds it for the four pixels of each chroma block, and is left zero; `touched` lists those blocks.
    """
    first = 0
    for line in range(len(styles)):
        count, closed, radius = int(styles[line, 0]), styles[line, 1] > 0, styles[line, 2]
        listed = 0
        for start in range(count):
            end = start + 1 if start + 1 < count else (0 if closed else start)
            x0, y0 = points[first + start, 0], points[first + start, 1]
            dx, dy = points[first + end, 0] - x0, points[first + end, 1] - y0
            pieces = 1 + int((abs(dx) + abs(dy)) / _PIECE)
            dx, dy = dx / pieces, dy / pieces
            for piece in range(pieces):
                listed = _cover_segment(
                    x0 + piece * dx, y0 + piece * dy, dx, dy, radius, cover, touched, listed
                )
        first += count

        strength = styles[line, 3] / 255
        for place in range(listed):
            row, column = touched[place] >> 16, touched[place] & 0xFFFF
            total = 0.0
            for corner in range(4):
                share = cover[row, column, corner] * strength
                cover[row, column, corner] = 0
                total += share
                i, j = 2 * row + (corner >> 1), 2 * column + (corner & 1)
                if i < y.shape[0] and j < width:
                    y[i, j] += int(share * (styles[line, 4] - y[i, j]))
            share = total / 3 if total < 3 else 1.0  # more than the mean, or a thin line would look pale
            u[row, column] += int(share * (styles[line, 5] - u[row, column]))
            v[row, column] += int(share * (styles[line, 6] - v[row, column]))


@subkernel
def _cover_segment(
    x0: float, y0: float, dx: float, dy: float, radius: float, cover: Bytes, touched: Indices, listed: int
) -> int:
    """Raise `cover` to the share of each pixel within `radius` of a segment. Returns how many are listed."""
    reach, inverse = radius + 0.5, 1 / (dx * dx + dy * dy + 1e-9)
    top, bottom = math.ceil(y0 + min(dy, 0.0) - reach - 0.5), math.ceil(y0 + max(dy, 0.0) + radius)
    left, right = math.ceil(x0 + min(dx, 0.0) - reach - 0.5), math.ceil(x0 + max(dx, 0.0) + radius)
    for i in range(max(top, 0), min(bottom, 2 * cover.shape[0])):
        for j in range(max(left, 0), min(right, 2 * cover.shape[1])):
            px, py = j + 0.5 - x0, i + 0.5 - y0
            along = min(max((px * dx + py * dy) * inverse, 0.0), 1.0)
            squared = (px - along * dx) ** 2 + (py - along * dy) ** 2
            if squared > (reach - 0.005) ** 2:
                continue
            block, corner = cover[np.uint64(i >> 1), np.uint64(j >> 1)], 2 * (i & 1) + (j & 1)
            if not block[0] | block[1] | block[2] | block[3]:
                touched[listed] = i >> 1 << 16 | j >> 1
                listed += 1
            block[corner] = max(int(255 * min(reach - math.sqrt(squared), 1.0)), block[corner])
    return listed
