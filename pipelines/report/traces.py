"""As much of where people went as the maps need, however many they were."""

from typing import NamedTuple

import cv2
import numpy as np

from pipelines.report.recordings import Period
from pipelines.report.timeline import Records, Scene
from tracker.analytics.heat import heat_cells
from tracker.arrays import Floats

MOST_PATHS = 200
"""More would hide each other, and the scene."""
_MOST_POINTS = 400
_STRIDE = 0.5
"""Seconds over which a path is smoothed."""


class Trace(NamedTuple):
    track: int
    feet: Floats
    """In pixels of the newest picture."""
    places: Floats
    """In metres, or NaN."""


class Traces:
    """The heat of everyone, and the paths of an even sample."""

    def __init__(self, size: tuple[int, int], period: Period) -> None:
        self.size, self._period = size, period
        self.heat = heat_cells(np.empty((0, 2)), np.empty(0), size)
        self._heights: list[float] = []
        self._paths: list[Trace] = []
        self._seen, self._every = 0, 1

    def add(self, steps: Records, scene: Scene) -> None:
        """Those of people, track after track."""
        at = steps["frame"]["at"]
        if not (is_within := (at >= self._period.start) & (at < self._period.end)).any():
            return
        steps = steps if is_within.all() else steps[is_within]
        boxes, scale = steps["box"].astype(np.float64), np.divide(self.size, scene.size)
        feet = boxes[:, :2] + boxes[:, 2:] * (0.5, 1)
        self.heat += heat_cells(feet * scale, steps["frame"]["duration"], self.size)
        self._heights.append(float(np.median(boxes[::16, 3]) * scale[1]))
        firsts = np.flatnonzero(np.diff(steps["track"], prepend=-1)).tolist()
        for first, stop in zip(firsts, [*firsts[1:], len(steps)], strict=True):
            if self._seen % self._every == 0:
                path = _smoothed(feet[first:stop], float(steps["frame"]["duration"][first]))
                places = scene.ground.locate(path) if scene.ground else np.full_like(path, np.nan)
                self._paths.append(Trace(int(steps["track"][first]), path * scale, places))
            self._seen += 1
            if len(self._paths) == 2 * MOST_PATHS:
                self._paths, self._every = self._paths[::2], 2 * self._every

    @property
    def paths(self) -> list[Trace]:
        count = len(self._paths)
        return [self._paths[n] for n in np.linspace(0, count - 1, min(count, MOST_PATHS)).round().astype(int)]

    @property
    def usual_height(self) -> float:
        return float(np.median(self._heights))


def _smoothed(feet: Floats, duration: float) -> Floats:
    frames = round(_STRIDE / max(duration, 1e-3))
    smooth = np.asarray(cv2.blur(feet, (1, frames | 1), borderType=cv2.BORDER_REPLICATE), np.float64)
    return smooth.take(
        np.linspace(0, len(feet) - 1, min(len(feet), _MOST_POINTS)).round().astype(int), axis=0
    )
