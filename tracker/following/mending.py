"""An outline that is mended by hand in one frame, and the same change in the frames round it.

Each piece that was put in or taken out is a part. It is found again in the next frame by its looks. It keeps
its shape while the picture there hardly changes, and then takes only the pixels near that shape which surely
have its colours. The rest of each outline stays as it was.
"""

from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from msgspec.structs import replace
from scipy.ndimage import gaussian_filter

from tracker.arrays import Bytes, Flags, Floats, Plane, Ring
from tracker.frame import Frame
from tracker.raster import fill, trace
from tracker.results import Box, Track

# The parts are looked for on a patch that moves and grows with the track. These are its pixels.
SIDE = 80
"""The longer side of the box."""
MARGIN = 24
SEARCH = 8
"""How far a part may move against the track from one frame to the next."""
GIVE, GIVE_SHARE = 4, 0.3
"""How far its border may stray from its first shape: at the least, and as a share of its own size."""
DEEPER = 1.15
"""How many times as far from the outline's border it may reach as it did."""
SMALLEST_PART, MOST_PARTS = 12, 8

BINS = 12, 16, 16
"""Of luma and chroma."""
DECISIVE = 0.6
"""From -1 to 1, how much more like the part than like the other side a colour must be to count."""
SHAPE_WEIGHT = 0.3
"""Within the part's first shape, that much less will do."""
CAUTION = 3.0
"""The other side's colours count this many times: a wrong change costs more than a missing one."""
RARE = 0.002
"""A colour must have more than this share of the part to be its own."""
UNCHANGED = 9.0
"""Grey levels. While a part's pixels differ by less, it keeps its shape whatever its colours."""
AGREEING = 0.35
"""An outline agrees when a part would change less than this share of what the hand changed."""
AGREEING_FOR = 0.3
"""Seconds, so that one good frame among bad ones doesn't end the mending."""
NEAR_SIDE = 0.15
"""A side of the box moves with the outline if that reached to within this share of it."""
TOLERANCE = 0.7
"""In the frame's pixels, by which a traced outline is simplified."""

_RANGES = [0, 256, 64, 192, 64, 192]


def painted(track: Track, size: tuple[int, int], stroke: Floats, radius: float, *, inside: bool) -> Track:
    """With a round brush drawn along the points of `stroke`, to put pixels `inside` or to take them out."""
    brush = np.zeros(size[::-1], np.uint8)
    points = np.rint(16 * (np.vstack([stroke[:1], stroke]) - 0.5)).astype(np.int32)
    cv2.polylines(brush, [points], False, 1, max(round(2 * radius), 1), shift=4)
    mask = fill(track.outline, size)
    mask[brush > 0] = inside
    return _with_pixels(track, mask)


def outlined(track: Track, size: tuple[int, int], outline: Sequence[Ring]) -> Track:
    """With another outline, which may cross itself or the picture's edge."""
    return _with_pixels(track, fill(outline, size))


class Carrier:
    """Give `carry` the frames after the mended one, or those before it, until it `is_done`."""

    def __init__(self, frame: Frame, before: Track, after: Track) -> None:
        self._patch = patch = _Patch(before.box, after.box)
        colours = patch.colours(frame, before.box)
        was, now = (patch.mask(track.outline, before.box) for track in (before, after))
        self._parts = [
            _Part(colours, pixels, was, now, inside=inside)
            for changed, inside in ((now & ~was, True), (was & ~now, False))
            for pixels in _pieces(changed)
        ]

    @property
    def is_done(self) -> bool:
        return not self._parts

    def carry(self, frame: Frame, time: float, track: Track) -> Track | None:
        """The track, mended, or None if it needs nothing. `time` is in seconds from the mended frame."""
        if not track.outline:
            self._parts = []
            return None
        colours, held = self._patch.colours(frame, track.box), self._patch.mask(track.outline, track.box)
        changes = [
            (pixels, part.inside)
            for part in self._parts
            if (pixels := part.find(colours, held, time)) is not None
        ]
        self._parts = [part for part in self._parts if time - part.needed_at < AGREEING_FOR]
        if not changes:
            return None
        mask = fill(track.outline, frame.size)
        for pixels, inside in changes:
            mask[fill(self._patch.in_frame(trace(pixels), track.box), frame.size)] = inside
        return _with_pixels(track, mask)


class _Part:
    """Pixels that were put `inside` the `mended` outline, or taken out of it."""

    def __init__(self, colours: Bytes, pixels: Flags, was: Flags, mended: Flags, *, inside: bool) -> None:
        self.inside, self.needed_at = inside, 0.0
        reach = _grown(pixels, max(round(GIVE_SHARE * pixels.sum() ** 0.5), GIVE))
        left, top, width, height = cv2.boundingRect(reach.view(np.uint8))
        self._corner, self._size = np.array([left, top]), (width, height)
        self._looks, self._shape = colours[self._window].copy(), pixels[self._window]
        self._reach, self._is_unchanged = reach[self._window], True
        self._is_attached = bool((_grown(pixels, 1) & (was == inside)).any())
        # A mended fringe says nothing of the same colours further from the border.
        self._depth = DEEPER * float(_distances_from(was == inside)[pixels].max())
        other_side = mended != inside
        own = _histogram(colours, pixels)
        others = CAUTION * np.maximum(
            *(_histogram(colours, other_side & _grown(pixels, n * GIVE)) for n in (1, 5))
        )
        self._likeness = ((own - others - RARE) / (own + others + RARE)).astype(np.float32)

    def find(self, colours: Bytes, held: Flags, time: float) -> Flags | None:
        """Its pixels on this patch, unless it is gone or the `held` ones agree with it already."""
        self._move(colours)
        self._is_unchanged &= (
            cv2.norm(colours[self._window], self._looks, cv2.NORM_L2SQR, self._shape.view(np.uint8))
            < UNCHANGED**2 * self._shape.sum()
        )
        like = cv2.blur(self._likeness[_bins_of(colours[self._window])], (3, 3))
        pixels = np.zeros_like(held)
        pixels[self._window] = (
            self._shape
            if self._is_unchanged
            else self._reach & (like > DECISIVE - SHAPE_WEIGHT * self._shape)
        )
        is_so = held == self.inside
        pixels &= _distances_from(is_so) <= self._depth
        if self._is_attached:
            _, regions = cv2.connectedComponents(_grown(pixels | is_so, 1).view(np.uint8))
            pixels &= np.isin(regions, regions[is_so])
        if (pixels & ~is_so).sum() < AGREEING * self._shape.sum():
            return None
        self.needed_at = time
        closed = ~_grown(~_grown(pixels | is_so, 1), 1) if self.inside else is_so
        return pixels | (_grown(pixels, 2) & closed)  # with no seam at the frame's finer size

    @property
    def _window(self) -> tuple[slice, slice]:
        (left, top), (width, height) = self._corner, self._size
        return np.s_[top : top + height, left : left + width]

    def _move(self, colours: Bytes) -> None:
        """To where the patch looks most as it did."""
        (left, top), (right, bottom) = (
            np.maximum(self._corner - SEARCH, 0),
            self._corner + self._size + SEARCH,
        )
        weights = self._reach.view(np.uint8)
        misfits = cv2.matchTemplate(colours[top:bottom, left:right], self._looks, cv2.TM_SQDIFF, mask=weights)
        misfits = np.maximum(misfits, 0) / weights.sum()
        rows, columns = np.indices(misfits.shape)
        stray = np.hypot(columns + left - self._corner[0], rows + top - self._corner[1]) / SEARCH
        # Where it looks alike all round, it stays where it was on the person.
        x, y = cv2.minMaxLoc((misfits + UNCHANGED**2 / 2) * (1 + stray**2 / 2))[2]
        self._corner = np.array([left + x, top + y])


class _Patch:
    """A window of one size on each of a track's boxes, large enough for the mended one."""

    def __init__(self, box: Box, mended: Box) -> None:
        self._span = np.hypot(*box[2:]) / max(box[2:])
        corners = np.array([box[:2], mended[:2], np.add(box[:2], box[2:]), np.add(mended[:2], mended[2:])])
        self._side = SIDE * max(box[2:]) / np.ptp(corners, axis=0).max()
        offsets = (corners - _middle(box)) / self._zoom(box)
        self._origin = offsets.min(axis=0) - MARGIN
        self._size = tuple(np.ceil(np.ptp(offsets, axis=0) + 2 * MARGIN).astype(int).tolist())

    def colours(self, frame: Frame, box: Box) -> Bytes:
        zoom, corner = self._zoom(box), self._corner(box)
        planes = []
        for plane, step in (frame.y, 1), (frame.u, 2), (frame.v, 2):
            matrix = np.column_stack([np.eye(2) * zoom / step, (corner + zoom / 2) / step - 0.5])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            planes.append(cv2.warpAffine(plane, matrix, self._size, None, flags, cv2.BORDER_REPLICATE))
        return cast(Bytes, cv2.merge(planes))

    def mask(self, outline: Sequence[Ring], box: Box) -> Flags:
        return fill([(ring - self._corner(box)) / self._zoom(box) for ring in outline], self._size)

    def in_frame(self, rings: Sequence[Ring], box: Box) -> list[Ring]:
        # Through the middles of the pixels' edges, or the patch's steps would show on someone large.
        return [self._corner(box) + self._zoom(box) * _rounded(ring) for ring in rings]

    def _zoom(self, box: Box) -> float:
        return float(np.hypot(*box[2:]) / self._span / self._side)

    def _corner(self, box: Box) -> Floats:
        return np.asarray(_middle(box) + self._origin * self._zoom(box))


def _with_pixels(track: Track, mask: Flags) -> Track:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    rings = trace(mask[top : top + height, left : left + width], (left, top))
    simple = (
        cv2.approxPolyDP(_rounded(ring).astype(np.float32), TOLERANCE / 2, True)[:, 0] for ring in rings
    )
    outline = tuple(ring.astype(float) for ring in simple if len(ring) > 2)
    if not outline:
        return replace(track, outline=(), state="occluded")
    return replace(track, box=_box_round(track, outline), outline=outline, state="observed")


def _box_round(track: Track, outline: Sequence[Ring]) -> Box:
    """A box holds hidden parts too, so a side that the outline didn't reach moves only to make room."""
    outward = np.array([-1, -1, 1, 1])
    sides = np.array([*track.box[:2], *np.add(track.box[:2], track.box[2:])]) * outward
    now = _bounds(outline) * outward
    was = _bounds(track.outline) * outward if track.outline else np.full(4, -np.inf)
    is_near = sides - was < NEAR_SIDE * np.tile(track.box[2:], 2)
    moved = np.where(is_near & (now < was - 1), np.minimum(sides, now), sides)
    left, top, right, bottom = (np.where(now > was + 1, np.maximum(sides, now), moved) * outward).tolist()
    return left, top, max(right - left, 1), max(bottom - top, 1)


def _bounds(outline: Sequence[Ring]) -> Floats:
    points = np.concatenate(outline)
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


def _rounded(ring: Ring) -> Ring:
    """A ring along pixels' edges with each corner cut by half a pixel, which keeps the same pixels in it."""
    steps = np.sign(np.roll(ring, -1, axis=0) - ring) / 2
    return np.stack([ring - np.roll(steps, 1, axis=0), ring + steps], axis=1).reshape(-1, 2)


def _middle(box: Box) -> Floats:
    return np.add(box[:2], np.divide(box[2:], 2))


def _grown(pixels: Flags, by: int) -> Flags:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * by + 1,) * 2)
    return cv2.dilate(pixels.view(np.uint8), disc) > 0


def _distances_from(pixels: Flags) -> Plane:
    return cast(Plane, cv2.distanceTransform((~pixels).view(np.uint8), cv2.DIST_L2, 3))


def _pieces(changed: Flags) -> list[Flags]:
    """The largest. Tracing moves a border by a fraction of a pixel, and those slivers are no change."""
    solid = changed & _grown(~_grown(~changed, 1), 2)
    _, regions, facts, _ = cv2.connectedComponentsWithStats(solid.view(np.uint8))
    areas = facts[1:, cv2.CC_STAT_AREA]
    return [regions == n + 1 for n in np.argsort(-areas)[:MOST_PARTS] if areas[n] >= SMALLEST_PART]


def _bins_of(colours: Bytes) -> tuple[np.ndarray, ...]:
    low, high = np.reshape(_RANGES, (3, 2)).T
    places = np.clip((colours - low) * BINS // (high - low), 0, np.subtract(BINS, 1))
    return tuple(np.moveaxis(places, -1, 0))


def _histogram(colours: Bytes, where: Flags) -> Floats:
    counts = np.zeros(BINS)
    np.add.at(counts, _bins_of(colours[where]), 1)
    return np.asarray(gaussian_filter(counts, 0.6, truncate=2) / max(counts.sum(), 1))
