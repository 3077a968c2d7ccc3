"""The paths, lines and zones as seen from above, in metres."""

import math
from itertools import count
from typing import NamedTuple

import cv2
import numpy as np

from pipelines.report.timeline import Scene
from pipelines.report.traces import Trace
from tracker.analytics.geometry import Line, Zone
from tracker.analytics.ground import Ground
from tracker.arrays import Floats
from tracker.options import Point

SIZE = 1000, 750
"""Of the drawing, in its own units."""


class GridLine(NamedTuple):
    """A line of the grid."""

    place: int
    metres: str


class Plan:
    """X runs to the right. Y runs up the page, or down it if that would mirror the scene."""

    def __init__(self, scene: Scene, ground: Ground, traces: list[Trace]) -> None:
        walked = np.concatenate([ground.measured, *(_known(trace.places) for trace in traces)])
        extent = np.vstack([ground.measured, np.quantile(walked, [0.01, 0.99], axis=0)])
        self._middle = (extent.min(axis=0) + extent.max(axis=0)) / 2
        scale = 0.88 * float((SIZE / np.ptp(extent, axis=0)).min())
        self._scale = np.array([scale, scale if ground.is_mirrored else -scale])
        self.step = next(
            s for n in count(-2) for s in (10**n, 2 * 10**n, 5 * 10**n) if s * scale > SIZE[0] / 10
        )
        self.size = SIZE
        self.columns, self.rows = self._grid_lines(0), self._grid_lines(1)
        self.points = self._drawn(ground.measured)
        self.paths = [(trace.track, path) for trace in traces if len(path := self._drawn(trace.places))]
        self.lines = [
            Line(line.name, (ends[0], ends[-1]))
            for line in scene.counter.lines
            if len(set(ends := self._drawn(ground.locate(np.linspace(*line.ends, 50))))) > 1
        ]
        self.zones = [
            Zone(zone.name, tuple(corners))
            for zone in scene.counter.zones
            if scene.areas[zone.name] > 0
            and len(corners := self._drawn(ground.locate(np.array(zone.corners)))) > 2
        ]

    def _drawn(self, places: Floats) -> list[Point]:
        """Without the points that would make no difference."""
        points = ((_known(places) - self._middle) * self._scale + np.divide(SIZE, 2)).round().astype(np.int32)
        kept = cv2.approxPolyDP(points, 1.0, False) if len(points) > 5 else points
        return [(x, y) for x, y in kept.reshape(-1, 2).tolist()]

    def _grid_lines(self, axis: int) -> list[GridLine]:
        middle, scale, half = self._middle[axis], self._scale[axis], SIZE[axis] / 2
        first, last = ((middle + side * 0.95 * half / abs(scale)) / self.step for side in (-1, 1))
        marks = (n * self.step for n in range(math.ceil(first), math.floor(last) + 1))
        return [GridLine(round((mark - middle) * scale + half), f"{mark:.10g}") for mark in marks]


def _known(places: Floats) -> Floats:
    known: Floats = places[np.isfinite(places).all(axis=1)]
    return known
