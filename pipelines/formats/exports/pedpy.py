"""Paths in metres, as the text that PedPy's `load_trajectory` reads: `id frame x y z`."""

import math

import numpy as np

from pipelines.errors import Failure
from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.selection import Selection
from tracker.analytics.counter import PATIENCE
from tracker.arrays import Floats, Indices

_HEADING = "# Snaketrack\n# framerate: {:.10g}\n# id frame x/m y/m z/m\n"
_STEADY = 0.25
"""How far frames may stray from an even rate and keep their numbers, as a share of one."""


def files(selection: Selection) -> Files:
    if selection.metres is None:
        raise Failure("pedpy holds metres: give four or more points of `ground`, with --config or in review")
    return Files("trajectories.txt", is_single=True)


def write(selection: Selection, destination: Destination) -> None:
    assert selection.metres is not None
    is_known = np.isfinite(selection.metres[:, 0])
    boxes, metres = selection.boxes[is_known], selection.metres[is_known]
    rate, ticks = _even_frames(selection)
    with destination.open() as file:
        file.write(_HEADING.format(rate))
        for track, places in boxes.by_track().items():
            seen = ticks[boxes.frame[places]]
            frames = _frames_of(seen, max(PATIENCE * rate, 2 * selection.frames.step), selection.frames.step)
            x, y = (np.interp(frames, seen, metres[places, axis]).tolist() for axis in (0, 1))
            file.writelines(map(f"{track} {{}} {{:.3f}} {{:.3f}} 0\n".format, frames.tolist(), x, y))


def _even_frames(selection: Selection) -> tuple[float, Floats]:
    """PedPy knows only frames at one rate. That rate, and each of the run's frames as a number of those."""
    run = selection.run
    times, numbers = run.elapsed - run.elapsed[0], np.arange(run.frame_count, dtype=float)
    if not times[-1]:
        return run.manifest.frame_rate or 1.0, numbers
    rate = numbers[-1] / times[-1]
    if np.abs(times * rate - numbers).max() < _STEADY:
        return round(rate, 4), numbers
    steps = np.diff(times)
    rate = float(f"{1 / np.median(steps[steps > 0]):.3g}")
    selection.notes.append(
        f"The frames are unevenly spaced, so the paths were resampled to {rate:g} a second."
    )
    return rate, times * rate


def _frames_of(seen: Floats, longest_gap: float, stride: int) -> Indices:
    """Those that a track spans. Brief gaps are filled, because PedPy counts rows to find a speed."""
    walks = np.split(seen.round(3), np.flatnonzero(np.diff(seen) > longest_gap) + 1)
    return np.concatenate([np.arange(math.ceil(walk[0]), int(walk[-1]) + 1, stride) for walk in walks])
