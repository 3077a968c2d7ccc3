"""What lies inside the contours: who covers which pixel, and how well each contour's cells match its memory.

Strokes exist only along a blob's border. These kernels see into the blob, where people hide one another.
"""

import math
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Bytes, Flags, Floats, Indices, Plane
from tracker.background.foreground import Foreground
from tracker.kernel import kernel, subkernel
from tracker.shapes import BANDS, COLUMNS, ROWS
from tracker.tracking.state import Contours

Owners = NDArray[np.uint16]
"""At each pixel, one more than the index of the nearest contour that covers it, or 0."""

IN_FRONT = 128
"""In a cover map, marks a contour already placed; the lower bits count those still to come."""
FILLED = 0.3
"""The occupancy from which a cell belongs to its contour."""
UNKNOWN = np.float32(0.4)
"""How well any colour matches a cell that has not been seen yet."""
SEARCH_ACROSS, SEARCH_DOWN = 3.0, 2.5
"""How far a pose is searched for, in deviations of its prediction."""
MOST_ACROSS, MOST_DOWN, PROBE = 8, 5, 1.2
"""In cells: the limits of that search, and the step with which its peak is refined."""
BEST_MATCH = 0.85
"""The share of a perfect score that is ever reached."""
OVERLAP_PACE = 0.2
SAME_COLOUR = 30
"""The difference of luma within which a cell of a camouflaged contour is filled; chroma counts double."""


class View(NamedTuple):
    """One picture, and its foreground."""

    luma: Bytes
    chroma: Bytes
    mask: Bytes
    blind: Bytes

    @classmethod
    def of(cls, foreground: Foreground) -> Self:
        return cls(*foreground.picture, foreground.mask, foreground.blind)


class Looks(NamedTuple):
    """The remembered insides of K contours; see `Contours`."""

    occupancy: Plane
    colours: Plane
    is_camouflaged: Flags

    @classmethod
    def of(cls, contours: Contours) -> Self:
        return cls(contours.occupancy, contours.colours, contours.is_camouflaged)


class Scoring(NamedTuple):
    """What a whole contour earns, as a log likelihood ratio, if all its cells are of one kind."""

    colour_tolerance: np.float32 = np.float32(52)
    """The difference of luma at which a colour no longer matches at all; chroma counts double."""
    match: np.float32 = np.float32(30)
    """For foreground of the remembered colour. Foreground of another colour earns nothing."""
    background: np.float32 = np.float32(15)
    """The cost of showing the empty scene."""
    camouflage: np.float32 = np.float32(0.5)
    """The share of that cost which is forgiven where the scene has the contour's colour."""
    shared: np.float32 = np.float32(0.85)
    """The share left of the earnings where a further contour would explain the cell as well."""
    hiding: int = IN_FRONT
    """The cover from which a cell is hidden."""


_CELLS = np.dtype(
    [
        ("known", np.float32, (7, ROWS * COLUMNS)),  # offset in x and y, weight, and Y, U, V and seconds
        ("places", np.int32, (3, ROWS * COLUMNS)),  # its pixel's column and row, and whether there is one
        ("seen", np.int32, (6, ROWS * COLUMNS)),  # Y, U, V, cover, mask and blind at that pixel
        ("is_camouflaged", np.int32),  # then every cell counts as foreground
    ]
)

Cells: TypeAlias = Any
"""Working rows for one contour, a column for each filled cell. A fixed layout lets loops vectorise."""


@kernel
def place(
    view: View,
    looks: Looks,
    scoring: Scoring,
    order: Indices,
    has_priority: Flags,
    shapes: Floats,
    prior: Floats,
    poses: Floats,
    sharpness: Floats,
    hidden: Flags,
    cover: Bytes,
) -> None:
    """Move each pose, nearest first, to where its cells match best, given the `prior` precision (K, 4, 4).

    Writes the `sharpness` of each peak as a precision too, and which contour points are `hidden`.
    """
    spans = np.empty((len(cover), 2), np.int64)
    cells = np.empty(1, _CELLS)
    for k in order:
        _add_cover(
            cover, spans, _trace(shapes[k], poses[k], cover.shape[1], spans), np.int64(has_priority[k])
        )
    for k in order:
        _add_cover(
            cover, spans, _trace(shapes[k], poses[k], cover.shape[1], spans), -np.int64(has_priority[k])
        )
        cells[0].is_camouflaged = looks.is_camouflaged[k]
        _search(
            view,
            cover,
            cells[0],
            _list_cells(looks, k, poses[k], cells[0].known),
            scoring,
            prior[k],
            poses[k],
            sharpness[k],
        )
        for i in range(shapes.shape[1]):
            x, y = poses[k, 0] + shapes[k, i, 0] * poses[k, 2], poses[k, 1] + shapes[k, i, 1] * poses[k, 3]
            hidden[k, i] = _is_inside(x, y, cover) and cover[int(y), int(x)] >= scoring.hiding
        _add_cover(cover, spans, _trace(shapes[k], poses[k], cover.shape[1], spans), np.int64(IN_FRONT))


@subkernel
def _list_cells(looks: Looks, k: int, pose: Floats, cells: Plane) -> int:
    """Offset, weight and remembered colour of each filled cell, those on a chessboard's white first."""
    count, total = 0, 1e-6
    for parity in range(2):
        for row in range(ROWS):
            for column in range((row + parity) % 2, COLUMNS, 2):
                if looks.occupancy[k, row, column] >= FILLED:
                    cells[0, count], cells[1, count] = _cell_offset(row, column, pose[2], pose[3])
                    cells[2, count] = looks.occupancy[k, row, column] ** 2
                    for channel in range(4):
                        cells[3 + channel, count] = looks.colours[k, row, column, channel]
                    total += cells[2, count]
                    count += 1
    for cell in range(count):
        cells[2, cell] /= total
    return count


@subkernel
def _search(
    view: View,
    cover: Bytes,
    cells: Cells,
    count: int,
    scoring: Scoring,
    prior: Floats,
    pose: Floats,
    sharpness: Floats,
) -> None:
    """A grid over the prediction's uncertainty, on half the cells; then a parabola for x, feet and head."""
    cell_x, cell_y = pose[2] / COLUMNS, pose[3] / ROWS
    growth = -prior[1, 3] / prior[3, 3]  # of the height, as the feet come nearer
    across = min(int(SEARCH_ACROSS / math.sqrt(prior[0, 0]) / cell_x + 1), MOST_ACROSS)
    down = min(int(SEARCH_DOWN / math.sqrt(prior[1, 1] + growth * prior[1, 3]) / cell_y + 0.5), MOST_DOWN)
    best, x, feet, rise = -np.inf, 0.0, 0.0, 0.0
    for row in range(2 * down + 1):
        for column in range(2 * across + 1):
            # From the middle outward, so that a good score soon rules out the unlikely places.
            dx, dy = (
                cell_x * ((column + 1) // 2) * (column % 2 * 2 - 1),
                cell_y * ((row + 1) // 2) * (row % 2 * 2 - 1),
            )
            surprise = _surprise(prior, dx, dy, dy * growth)
            if BEST_MATCH * scoring.match - surprise > best:
                score = (
                    2 * _score(view, cover, cells, count // 2, scoring, pose, dx, dy, dy * growth) - surprise
                )
                if score > best:
                    best, x, feet, rise = score, dx, dy, dy * growth
    for axis in range(2 if cells.is_camouflaged else 3):
        dx, dy, dh = (
            (PROBE * cell_x, 0.0, 0.0) if axis == 0 else (0.0, PROBE * cell_y * (axis == 1), PROBE * cell_y)
        )
        less = _score(view, cover, cells, count, scoring, pose, x - dx, feet - dy, rise - dh)
        more = _score(view, cover, cells, count, scoring, pose, x + dx, feet + dy, rise + dh)
        bend = max(2 * _score(view, cover, cells, count, scoring, pose, x, feet, rise) - less - more, 0.0)
        slope = (
            more
            - less
            - _surprise(prior, x + dx, feet + dy, rise + dh)
            + _surprise(prior, x - dx, feet - dy, rise - dh)
        )
        step = max(-1.0, min(slope / 2 / (bend + 2 * _surprise(prior, dx, dy, dh)), 1.0))
        x, feet, rise, curvature = x + step * dx, feet + step * dy, rise + step * dh, bend / (dx + dh) ** 2
        sharpness[min(axis, 1), min(axis, 1)] += curvature
        if axis == 2:  # the head is the feet less the height
            sharpness[3, 3] = curvature
            sharpness[1, 3] = sharpness[3, 1] = -curvature
    zoom = max(1 + rise / pose[3], 0.5)
    pose[0], pose[1], pose[2], pose[3] = pose[0] + x, pose[1] + feet, zoom * pose[2], zoom * pose[3]


@subkernel
def _surprise(prior: Floats, dx: float, dy: float, dh: float) -> float:
    return float(
        (prior[0, 0] * dx * dx + prior[1, 1] * dy * dy + prior[3, 3] * dh * dh) / 2 + prior[1, 3] * dy * dh
    )


@subkernel
def _score(
    view: View,
    cover: Bytes,
    cells: Cells,
    count: int,
    scoring: Scoring,
    pose: Floats,
    dx: float,
    dy: float,
    dh: float,
) -> float:
    """The log likelihood ratio of a contour moved by this much. A hidden cell counts for nothing."""
    x, feet, zoom = np.float32(pose[0] + dx), np.float32(pose[1] + dy), np.float32(max(1 + dh / pose[3], 0.5))
    height, width = np.float32(cover.shape[0]), np.float32(cover.shape[1])
    one, zero, total = np.float32(1), np.float32(0), np.float32(0)
    known, places, seen = cells.known, cells.places, cells.seen
    # Three loops, so that all but the looking up vectorises.
    for cell in range(count):
        at_x, at_y = x + zoom * known[0, cell], feet + zoom * known[1, cell]
        is_inside = (at_x >= zero) & (at_y >= zero) & (at_x < width) & (at_y < height)
        places[0, cell], places[1, cell] = np.int32(at_x) * is_inside, np.int32(at_y) * is_inside
        places[2, cell] = is_inside
    for cell in range(count):
        column, row = np.uint32(places[0, cell]), np.uint32(places[1, cell])
        half_row, half_column = row >> np.uint32(1), column >> np.uint32(1)
        seen[0, cell], seen[1, cell] = view.luma[row, column], view.chroma[0, half_row, half_column]
        seen[2, cell], seen[3, cell] = view.chroma[1, half_row, half_column], cover[row, column]
        seen[4, cell], seen[5, cell] = view.mask[row, column] | cells.is_camouflaged, view.blind[row, column]
    for cell in range(count):
        tint = abs(np.float32(seen[1, cell]) - known[4, cell]) + abs(
            np.float32(seen[2, cell]) - known[5, cell]
        )
        difference = abs(np.float32(seen[0, cell]) - known[3, cell]) + tint + tint
        match = max(one - difference / scoring.colour_tolerance, zero)
        match = match if known[6, cell] > zero else UNKNOWN
        earned = scoring.match * match * (scoring.shared if seen[3, cell] else one)
        cost = scoring.background * (one - scoring.camouflage * match) * (one - np.float32(seen[5, cell]))
        counts = np.float32((places[2, cell] > 0) & (np.float32(seen[3, cell]) < np.float32(scoring.hiding)))
        total += known[2, cell] * counts * (np.float32(seen[4, cell]) * (earned + cost) - cost)
    # A larger contour explains more pixels; counting them in full would swell it over its neighbours.
    # Colours alone can't tell its size, for those of its rim may be the ground's.
    return float(total if cells.is_camouflaged else total * zoom * math.sqrt(zoom))


@kernel
def paint_owners(
    order: Indices, shapes: Floats, poses: Floats, has_priority: Flags, owners: Owners, cover: Bytes
) -> None:
    """Paint the contours from the furthest to the nearest, and count in `cover` those with priority."""
    spans = np.empty((len(owners), 2), np.int64)
    for index in range(len(order) - 1, -1, -1):
        k = order[index]
        rows = _trace(shapes[k], poses[k], owners.shape[1], spans)
        _add_cover(cover, spans, rows, np.int64(has_priority[k]))
        for row in range(rows[0], rows[1]):
            for column in range(np.uint64(spans[row, 0]), np.uint64(spans[row, 1])):
                owners[row, column] = k + 1


@kernel
def inspect(
    view: View,
    looks: Looks,
    poses: Floats,
    rank: Indices,
    has_priority: Flags,
    owners: Owners,
    cover: Bytes,
    shares: Floats,
    showing: Floats,
) -> None:
    """Write the `shares` (K, 4) of each contour that are in the picture, in sight, filled, and its alone.

    Add to `showing` the share that is foreground and its alone.
    """
    for k in range(len(poses)):
        x0, feet, width, height = poses[k, 0], poses[k, 1], poses[k, 2], poses[k, 3]
        total, in_picture, in_sight, filled, its_own = 1e-6, 0.0, 0.0, 0.0, 0.0
        for row in range(ROWS):
            for column in range(COLUMNS):
                if looks.occupancy[k, row, column] < FILLED:
                    continue
                weight = looks.occupancy[k, row, column] ** 2
                total += weight
                dx, dy = _cell_offset(row, column, width, height)
                if not _is_inside(x0 + dx, feet + dy, cover):
                    continue
                pixel = np.uint32(int(feet + dy)), np.uint32(int(x0 + dx))
                owner, is_filled = np.int64(owners[pixel]) - 1, view.mask[pixel]
                is_alone = cover[pixel] <= (owner == k and has_priority[k])
                showing[k] += weight * is_filled * is_alone
                if looks.is_camouflaged[k] and not is_filled:
                    is_filled = _is_as_remembered(view, pixel, looks.colours[k, row, column])
                in_picture += weight
                if (owner < 0 or rank[owner] >= rank[k]) and is_filled >= view.blind[pixel]:
                    in_sight += weight
                    filled += weight * is_filled
                    its_own += weight * is_filled * is_alone
        shares[k, 0], shares[k, 1] = in_picture / total, in_sight / total
        shares[k, 2], shares[k, 3] = filled / total, its_own / total
        showing[k] /= total


@subkernel
def _is_as_remembered(view: View, pixel: tuple[np.uint32, np.uint32], colour: Plane) -> np.uint8:
    half = pixel[0] >> 1, pixel[1] >> 1
    tint = abs(view.chroma[0][half] - colour[1]) + abs(view.chroma[1][half] - colour[2])
    return np.uint8(colour[3] == 0 or abs(view.luma[pixel] - colour[0]) + 2 * tint < SAME_COLOUR)


@kernel
def remember(
    view: View,
    looks: Looks,
    poses: Floats,
    owners: Owners,
    cover: Bytes,
    elapsed: Floats,
    memory: float,
    bands: Floats,
) -> None:
    """Blend what each alone shows into its colours, for its `elapsed` seconds, and sum it in `bands`."""
    colours = looks.colours
    for k in range(len(poses)):
        for row in range(ROWS if elapsed[k] > 0 else 0):
            for column in range(COLUMNS):
                dx, dy = _cell_offset(row, column, poses[k, 2], poses[k, 3])
                if not _is_inside(poses[k, 0] + dx, poses[k, 1] + dy, cover):
                    continue
                x, y = np.uint32(int(poses[k, 0] + dx)), np.uint32(int(poses[k, 1] + dy))
                if owners[y, x] == k + 1 and (view.mask[y, x] or looks.is_camouflaged[k]):
                    # Where contours overlap, the depth order may be wrong.
                    step = elapsed[k] * (1.0 if cover[y, x] <= 1 else OVERLAP_PACE)
                    band, share = (
                        bands[k, row * BANDS // ROWS],
                        step / elapsed[k] * looks.occupancy[k, row, column],
                    )
                    band[3] += share
                    colours[k, row, column, 3] = min(colours[k, row, column, 3] + step, memory)
                    rate = min(step / colours[k, row, column, 3], 1.0)
                    seen = (view.luma[y, x], view.chroma[0, y >> 1, x >> 1], view.chroma[1, y >> 1, x >> 1])
                    for channel in range(3):
                        band[channel] += share * seen[channel]
                        colours[k, row, column, channel] += rate * (
                            seen[channel] - colours[k, row, column, channel]
                        )


@subkernel
def _cell_offset(row: int, column: int, width: float, height: float) -> tuple[float, float]:
    return ((column + 0.5) / COLUMNS - 0.5) * width, ((row + 0.5) / ROWS - 1) * height


@subkernel
def _is_inside(x: float, y: float, picture: Bytes) -> bool:
    return bool((x >= 0) & (x < picture.shape[1]) & (y >= 0) & (y < picture.shape[0]))


@subkernel
def _trace(shape: Floats, pose: Floats, width: int, spans: Indices) -> tuple[int, int]:
    """Write a contour's span of columns in each row, and return the range of those rows."""
    x, feet, across, height = pose[0], pose[1], pose[2], pose[3]
    top, bottom = np.inf, -np.inf
    for i in range(len(shape)):
        top, bottom = min(top, shape[i, 1]), max(bottom, shape[i, 1])
    first = _next_centre(feet + top * height, len(spans))
    last = _next_centre(feet + bottom * height, len(spans))
    for row in range(first, last):
        spans[row, 0], spans[row, 1] = width, 0
    x0, y0 = x + shape[-1, 0] * across, feet + shape[-1, 1] * height
    row0 = _next_centre(y0, len(spans))
    for i in range(len(shape)):
        x1, y1 = x + shape[i, 0] * across, feet + shape[i, 1] * height
        row1, slope = _next_centre(y1, len(spans)), (x1 - x0) / (y1 - y0)
        for row in range(np.uint64(min(row0, row1)), np.uint64(max(row0, row1))):
            column = _next_centre(x0 + slope * (row + 0.5 - y0), width)
            spans[row, 0], spans[row, 1] = min(spans[row, 0], column), max(spans[row, 1], column)
        x0, y0, row0 = x1, y1, row1
    return first, last


@subkernel
def _next_centre(position: float, limit: int) -> int:
    """The first pixel, from 0 to `limit`, whose centre is not before `position`."""
    return max(0, min(math.ceil(position - 0.5), limit))


@subkernel
def _add_cover(cover: Bytes, spans: Indices, rows: tuple[int, int], amount: np.int64) -> None:
    """Count one contour more or less, or mark it `IN_FRONT`."""
    kept = 0x7F if amount == IN_FRONT else 0xFF
    for row in range(rows[0], rows[1]):
        for column in range(np.uint64(spans[row, 0]), np.uint64(spans[row, 1])):
            cover[row, column] = (cover[row, column] & kept) + amount
