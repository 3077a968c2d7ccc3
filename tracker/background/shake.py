"""Where the camera points, judged by the scene's strongest edges. Their signs outlast any change of light."""

from typing import cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Indices, Plane
from tracker.kernel import kernel
from tracker.picture import Picture

CELLS_ACROSS = 24
FAINTEST_EDGE = 12
FEWEST_LANDMARKS = 25
REACH = 0.03
"""The furthest shift that is followed, as a share of the picture's width."""
MOSTLY_CHANGED = 0.3
CLEAR, SAME_VIEW, GONE = 0.65, 0.5, 0.45
"""Levels of agreement. A view has about 0.85 with itself, and 0.25 with another."""


class Landmarks:
    """The strongest edge in each cell of a grid over the empty scene."""

    def __init__(self, scene: Plane, trusted: bool = False) -> None:
        self.trusted = trusted
        """Whether they were found clearly, so that losing them all at once means something."""
        self._clear_finds = 0
        height, width = scene.shape
        self._reach = max(2, round(REACH * width))
        margin, cell = self._reach + 2, max(width // CELLS_ACROSS, 4)
        rows, columns = max((height - 2 * margin) // cell, 0), max((width - 2 * margin) // cell, 0)
        inner = np.s_[margin : margin + rows * cell, margin : margin + columns * cell]
        self._thumbnail = _thumbnail(scene)
        found = []
        for dx, dy in ((1, 0), (0, 1)):
            contrast = cv2.Sobel(scene, cv2.CV_32F, dx, dy, ksize=1)
            strength = np.abs(contrast[inner])
            cells = (
                strength.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows, columns, cell * cell)
            )
            row, column = np.nonzero(cells.max(axis=2) > FAINTEST_EDGE)
            down, across = np.divmod(cells.argmax(axis=2)[row, column], cell)
            x, y = margin + column * cell + across, margin + row * cell + down
            found.append(np.column_stack([x, y, np.full_like(x, dx), np.full_like(x, dy), contrast[y, x]]))
        self._edges = np.concatenate(found).astype(np.int64)
        self._places = self._edges[:, 1] * width + self._edges[:, 0]

    def locate(self, luma: Bytes, last: tuple[int, int], pace: Bytes) -> tuple[int, int] | None:
        """How far the picture has shifted from the scene, or None if it shows another view."""
        edges = self._edges.compress(pace.take(self._places), axis=0)
        if len(edges) < FEWEST_LANDMARKS:
            return last
        x, y, agreement = _search(luma, edges, *last, 1, self._reach)
        if agreement < CLEAR:
            sparse = np.ascontiguousarray(edges[:: max(1, len(edges) // 80)])
            far_x, far_y, _ = _search(luma, sparse, 0, 0, self._reach, self._reach)
            far = _search(luma, edges, far_x, far_y, 1, self._reach)
            if far[2] > agreement + 0.1:
                x, y, agreement = far
        if agreement < GONE and self.trusted:
            return None
        self._clear_finds = self._clear_finds + 1 if agreement >= CLEAR else 0
        self.trusted = self._clear_finds >= 4 or (self.trusted and agreement >= CLEAR)
        if agreement >= SAME_VIEW:
            is_near = max(abs(x), abs(y)) < self._reach
            self.trusted |= not is_near
            return (x, y) if is_near else None
        # The landmarks may have been waves or walkers. A new view changes much of the picture, both
        # broadly, as waves don't, and in detail, as a scattered crowd doesn't.
        now = _thumbnail(luma)
        change = now * np.median(self._thumbnail / now) - self._thumbnail
        broad = cv2.resize(change, (32, 24), interpolation=cv2.INTER_AREA)
        changed = min(np.mean(np.abs(each) > FAINTEST_EDGE) for each in (change, broad))
        return None if changed > MOSTLY_CHANGED else (0, 0)


def _thumbnail(luma: Bytes | Plane) -> Plane:
    return cast(Plane, cv2.resize(luma, (192, 144)).astype(np.float32) + 1)


def steadied(picture: Picture, shift: tuple[int, int]) -> Picture:
    """The picture moved back to where the scene is."""
    if shift == (0, 0):
        return picture
    moved = Picture(np.empty_like(picture.luma), np.empty_like(picture.chroma))
    for source, target, scale in zip(picture.planes, moved.planes, (1, 0.5, 0.5), strict=True):
        back = np.array([[1, 0, -shift[0] * scale], [0, 1, -shift[1] * scale]], float)
        cv2.warpAffine(source, back, source.shape[::-1], target, borderMode=cv2.BORDER_REPLICATE)
    return moved


@kernel
def _search(luma: Bytes, edges: Indices, x: int, y: int, radius: int, reach: int) -> tuple[int, int, float]:
    """The shift within `radius` of (x, y) at which the edges agree best, and how well, from 0 to 1."""
    left, top = max(x - radius, -reach), max(y - radius, -reach)
    totals = np.empty((min(y + radius, reach) + 1 - top, min(x + radius, reach) + 1 - left))
    totals.fill(0)
    for n in range(len(edges)):
        column, row, dx, dy = edges[n, 0] + left, edges[n, 1] + top, edges[n, 2], edges[n, 3]
        expected = float(edges[n, 4])
        for i in range(totals.shape[0]):
            for j in range(totals.shape[1]):
                ahead = luma[np.uint64(row + i + dy), np.uint64(column + j + dx)]
                contrast = float(ahead) - float(luma[np.uint64(row + i - dy), np.uint64(column + j - dx)])
                totals[i, j] += 1 - abs(contrast - expected) / (abs(contrast) + abs(expected))
    best = (x, y, -1.0)
    for i in range(totals.shape[0]):
        for j in range(totals.shape[1]):
            # Staying put wins a tie, so that a still camera does not seem to tremble.
            agreement = totals[i, j] / len(edges) + (0.02 if left + j == x and top + i == y else 0.0)
            if agreement > best[2]:
                best = (left + j, top + i, agreement)
    return best
