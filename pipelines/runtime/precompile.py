"""Calls the kernels that a first run comes to last, so that they are in numba's cache by then."""

import av
import numpy as np

from pipelines.drawing.canvas import Canvas
from pipelines.footage.picture import Picture
from pipelines.runtime.startup import tune_process
from tracker.contours import cem
from tracker.contours.model import Gains, Poses, Snakes, Strokes
from tracker.shapes import evenly_spaced
from tracker.tracking.occlusion import visible_parts


def precompile() -> None:
    none, no_points, no_rings = np.empty(0), np.empty((0, 2)), np.empty((0, 1, 2))
    snakes, strokes = Snakes.of(no_rings, none, none), Strokes(no_points, no_points, np.zeros(1, int), none)
    pairs, scratch = cem.pair_up(snakes, strokes, none), cem.make_scratch(snakes)
    poses = Poses(no_rings, no_points, no_points, no_rings, none, no_rings)
    cem.sweep_poses(snakes, strokes, pairs, 0.0, poses, scratch)
    cem.sweep(snakes, strokes, pairs, 0.0, Gains(), scratch)

    triangle = np.array([(0.0, 0), (9, 0), (0, 9)])
    visible_parts(evenly_spaced(np.array([triangle, triangle + 2])))
    with Canvas((16, 16)).on(Picture(av.VideoFrame(16, 16, "yuv420p"), 0)) as canvas:
        canvas.line(triangle, (0, 0, 0))


if __name__ == "__main__":
    tune_process()
    precompile()
