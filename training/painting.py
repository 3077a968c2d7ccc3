"""A solid as one camera sees it, with its shadow and its reflection."""

import math
from typing import Self

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats
from training.solids import Camera, Solid, turned

SUBPIXEL = 4


class Sprite:
    """Its `box` is in the picture once it has been moved there."""

    def __init__(self, solid: Solid, heading: float, camera: Camera) -> None:
        self.label, self._parts, self._camera = solid.label, solid.parts, camera
        self._points = turned(solid.points, heading)
        places, zoom = camera.project(self._points)
        radii, is_boxed = np.zeros((len(places), 1)), np.zeros(len(places), bool)
        for part in solid.parts:
            radii[part.points], is_boxed[part.points] = part.radius, part.is_boxed
        radii *= zoom[:, None]
        self._box = np.concatenate([(places - radii)[is_boxed].min(0), (places + radii)[is_boxed].max(0)])
        self.scale, self.origin = 1.0, np.zeros(2)

    @property
    def box(self) -> Floats:
        return self._box * self.scale + np.tile(self.origin, 2)

    @property
    def size(self) -> float:
        return float((self._box[2:] - self._box[:2]).max() * self.scale)

    def moved(self, origin: Floats, scale: float) -> Self:
        self.origin, self.scale = origin, scale
        return self

    def paint(self, image: Bytes, number: int) -> None:
        """On planes of Y, U, V and the `number` of whoever is seen."""
        self._paint(image, self._points, [(*part.colour, number) for part in self._parts])

    def paint_reflection(self, image: Bytes) -> None:
        self._paint(image, self._points * (1, 1, -1), [(*part.colour, 0) for part in self._parts])

    def paint_shadow(self, shade: Bytes, bearing: float, length: float) -> None:
        cast = np.array([[1, 0, 0], [0, 1, 0], [length * math.cos(bearing), length * math.sin(bearing), 0]])
        flatness = 0.3 + 0.7 * abs(math.sin(self._camera.pitch))
        self._paint(shade, self._points @ cast, [(255,)] * len(self._parts), flatness)

    def _paint(self, image: Bytes, points: Floats, colours: list[tuple], thickness: float = 1) -> None:
        places, zoom = self._camera.project(points)
        fixed = ((places * self.scale + self.origin - 0.5) * 2**SUBPIXEL).astype(np.int32)
        corners, zooms = fixed.tolist(), zoom.tolist()
        nearness = [sum(some := zooms[part.points]) / len(some) for part in self._parts]
        for n in sorted(range(len(nearness)), key=nearness.__getitem__):
            part = self._parts[n]
            if part.radius:
                width = max(round(2 * part.radius * nearness[n] * self.scale * thickness - 0.7), 1)
                cv2.line(image, *corners[part.points], colours[n], width, shift=SUBPIXEL)
            else:
                cv2.fillConvexPoly(image, cv2.convexHull(fixed[part.points]), colours[n], shift=SUBPIXEL)
