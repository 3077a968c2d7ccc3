"""Positions and speeds of rendered walkers, tracked and exported as a user would, against the truth."""

import io
import math
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas

from benchmarks.peers import in_peers
from benchmarks.scenes import ELEVATED, EYE_LEVEL, Scene, View, Walker
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, run

STATURE = 1.75
CAMERAS = {"raised": ELEVATED, "steep": View(0.16, 0.28, tilt=40, wall=0.1), "eye level": EYE_LEVEL}
WALKS = [
    ((0.08, 0.85), (0.92, 0.85), 1.4),
    ((0.9, 0.66), (0.1, 0.74), 1.0),
    ((0.3, 0.64), (0.6, 0.96), 1.2),
    ((0.85, 0.95), (0.15, 0.66), 1.8),
]
"""From and to, as shares of the picture, and metres a second. They walk one after another."""


class Errors(NamedTuple):
    position: float
    """The mean, in metres."""
    most_positions: float
    """That which 95% are within."""
    worst_speed: float
    """Of the walkers' mean speeds, as a share."""
    pedpy: float
    """The most that PedPy's speed differs from ours in any frame, in metres a second."""


class Camera:
    """The pinhole camera that sees people as tall as a view has them, and the middle row at its tilt."""

    def __init__(self, view: View, size: tuple[int, int]) -> None:
        self._view, self._aspect = view, size[0] / size[1]
        self._slope = view.bottom_height - view.top_height
        self._focal = float(view.height(0.5)) / self._slope / math.sin(math.radians(view.tilt))

    def ground(self, x: float, y: float) -> np.ndarray:
        """The metres of a place in the picture, which is given in shares."""
        return np.array([(x - 0.5) * self._aspect, self._focal]) * STATURE / self._view.height(y)

    def seen(self, across: float, away: float) -> tuple[float, float]:
        height = self._focal * STATURE / away
        return 0.5 + across * height / STATURE / self._aspect, (height - self._view.top_height) / self._slope


def measure(view: View, folder: Path, size: tuple[int, int] = (768, 576)) -> Errors:
    camera, walks, time = Camera(view, size), [], 1.0
    for start, end, speed in WALKS:
        ends = camera.ground(*start), camera.ground(*end)
        times = np.linspace(time, time + math.dist(*ends) / speed, 60)
        walks.append((times, np.linspace(*ends, 60), speed))
        time = times[-1] + 3
    walkers = [Walker(*((t, *camera.seen(*at)) for t, at in zip(*walk[:2], strict=True))) for walk in walks]
    video = Scene(walkers, view=view, size=size, seconds=time).write(folder / "walkers.mp4")
    corners = (0.1, 0.65), (0.9, 0.65), (0.9, 0.95), (0.1, 0.95)
    ground = [
        [round(x * size[0]), round(y * size[1]), *camera.ground(x, y).round(2).tolist()] for x, y in corners
    ]
    run([*SNAKETRACK, "track", video, "-o", folder / "run", "--no-video", "--set", f"ground={ground}"])
    for kind in "csv", "pedpy":
        run(
            [*SNAKETRACK, "export", folder / "run", "--format", kind, "--only", "person", "-o", folder / kind]
        )

    rows, distances, speeds = pandas.read_csv(folder / "csv"), [], []
    for times, places, speed in walks:
        own = rows[rows.time.between(times[0], times[-1])]
        true = [np.interp(own.time, times, axis) for axis in places.T]
        distances.append(np.hypot(own.ground_x - true[0], own.ground_y - true[1]))
        speeds.append(abs(own.speed.mean() / speed - 1))
    theirs = pandas.read_csv(io.StringIO(run(in_peers("pedpy_speeds.py", folder / "pedpy"))))
    both = theirs.merge(rows, left_on=["id", "frame"], right_on=["track", "frame"])
    apart, distances = (both.speed_x - both.speed_y).abs(), np.concatenate(distances)
    return Errors(distances.mean(), np.quantile(distances, 0.95), np.max(speeds), apart.max())


def main() -> None:
    rows = []
    for name, view in CAMERAS.items():
        with tempfile.TemporaryDirectory() as scratch:
            position, most, speed, pedpy = measure(view, Path(scratch))
        rows.append([name, f"{position:.2f} m", f"{most:.2f} m", f"{speed:.1%}", f"{pedpy:.3f} m/s"])
    print(table(["Camera", "Mean error", "95% within", "Worst mean speed", "PedPy differs by"], rows))


if __name__ == "__main__":
    main()
