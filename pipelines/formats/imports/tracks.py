"""A CVAT track, and what CVAT shows of it between its keyframes."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from pipelines.formats.exports.keyframes import Morph, pair_up, polygon_at
from tracker.arrays import Flags, Floats, Ring

SAME_WITHIN = 0.75
"""Pixels. A tool that rounds to whole ones moves a vertex by up to 0.71."""

_TURN = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_UNIT_RINGS = {
    "box": np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float),
    "ellipse": np.column_stack([np.sin(_TURN), -np.cos(_TURN)]),
}


class Shape(NamedTuple):
    frame: int
    kind: str
    numbers: Floats
    """The vertices of a polygon or mask. Of a box or ellipse: the centre, half of each side, and degrees."""
    occluded: bool = False
    outside: bool = False
    keyframe: bool = True

    @property
    def ring(self) -> Ring:
        if self.kind not in _UNIT_RINGS:
            return self.numbers
        cos, sin = np.cos(angle := np.radians(self.numbers[4])), np.sin(angle)
        ring: Ring = (_UNIT_RINGS[self.kind] * self.numbers[2:4]) @ [[cos, sin], [-sin, cos]] + self.numbers[
            :2
        ]
        return ring

    @property
    def bounds(self) -> Floats:
        """Left, top, right, bottom."""
        ring = self.ring
        return np.concatenate([ring.min(axis=0), ring.max(axis=0)])

    def is_like(self, other: "Shape") -> bool:
        """Whether the two have the same border, but for rounding and the choice of vertices."""
        ours, theirs = self.ring, other.ring
        if ours.shape == theirs.shape and np.hypot(*(ours - theirs).T).max() <= SAME_WITHIN:
            return True
        if np.abs(self.bounds - other.bounds).max() > SAME_WITHIN:
            return False
        return bool(_lying_on(ours, theirs).all() and _lying_on(theirs, ours).all())

    def overlap(self, other: "Shape") -> float:
        return float(overlaps(self.bounds, other.bounds[None])[0])


@dataclass(eq=False)
class CvatTrack:
    label: str
    shapes: list[Shape] = field(default_factory=list)
    """By frame. CVAT heeds only the keyframes."""
    claimed: str = ""
    """Our id, if the attribute has survived. A copy or a part of a track has it too."""
    stop: int = 0
    """The frame after the task's last, up to which a track is shown unless it is closed."""
    _morph: tuple[int, Morph] | None = None

    @cached_property
    def keys(self) -> list[Shape]:
        return [shape for shape in self.shapes if shape.keyframe]

    @cached_property
    def written(self) -> dict[int, Shape]:
        return {shape.frame: shape for shape in self.shapes}

    def spans(self) -> Iterator[tuple[Shape, Shape | None, range]]:
        """Each keyframe that is in view, the next one, and the frames from the one to before the other."""
        for key, following in zip(self.keys, [*self.keys[1:], None], strict=False):
            if not key.outside:
                yield key, following, range(key.frame, following.frame if following else self.stop)

    def keys_between(self, first: int, last: int) -> int:
        """How many there are, not counting these two frames."""
        return bisect_right(self._key_frames, last - 1) - bisect_right(self._key_frames, first)

    def at(self, frame: int, thinning: float = 1.0) -> Shape:
        """What CVAT has in a frame, which must not be before the first keyframe."""
        place = bisect_right(self._key_frames, frame) - 1
        key, following = self.keys[place], self.keys[min(place + 1, len(self.keys) - 1)]
        if frame == key.frame or following is key or following.kind != key.kind:
            return key._replace(frame=frame)
        share, numbers = (frame - key.frame) / (following.frame - key.frame), key.numbers
        if key.kind in _UNIT_RINGS:
            change = following.numbers - numbers
            change[4] = (change[4] + 180) % 360 - 180  # it turns the shorter way
            numbers = numbers + share * change
        elif (
            key.kind == "polygon"
            and np.ptp(numbers, axis=0).any()
            and np.ptp(following.numbers, axis=0).any()
        ):
            if self._morph is None or self._morph[0] != place:
                self._morph = place, pair_up(numbers, following.numbers)
            morph = self._morph[1]
            if len(between := polygon_at(morph._replace(spacings=morph.spacings * thinning), share)):
                numbers = between
        return key._replace(frame=frame, numbers=numbers, keyframe=False)

    def may_show(self, shape: Shape) -> bool:
        """Whether a shape is what CVAT has in its frame.

        A vertex is often exactly at the distance below which it is dropped, and then rounding decides.
        """
        if shape.is_like(ours := self.at(shape.frame)):
            return True
        if not shape.overlap(ours):
            return False
        theirs, (fuller, thinner) = shape.ring, (self.at(shape.frame, 1 + by).ring for by in (-1e-6, 1e-6))
        certain = thinner[_lying_on(thinner, fuller)]
        is_either = _lying_on(theirs, fuller) | _lying_on(theirs, thinner)
        return bool(is_either.all() and _lying_on(certain, theirs).all())

    @cached_property
    def _key_frames(self) -> list[int]:
        return [key.frame for key in self.keys]


def overlaps(bounds: Floats, others: Floats) -> Floats:
    """The IoU of one shape's bounds with each row of `others`."""
    sides = np.minimum(bounds[2:], others[:, 2:]) - np.maximum(bounds[:2], others[:, :2])
    shared = np.maximum(sides, 0).prod(axis=1)
    both = (bounds[2:] - bounds[:2]).prod() + (others[:, 2:] - others[:, :2]).prod(axis=1) - shared
    ious: Floats = shared / np.maximum(both, 1e-9)
    return ious


def _lying_on(points: Ring, ring: Ring) -> Flags:
    border = ring.astype(np.float32)
    return np.abs([cv2.pointPolygonTest(border, point, True) for point in points.tolist()]) <= SAME_WITHIN
