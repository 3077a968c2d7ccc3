"""Pictures from the start of a file, evenly spread. Taking them needs no kernel, so it can begin at once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tracker.arrays import Floats
from tracker.frame import Frame
from tracker.picture import Canvas, Picture
from tracker.repeats import Repeats
from tracker.settings import TrackerSettings

MOST_SAMPLES = 60
CLOSEST = 0.11
"""Seconds between samples, at the least."""
MOST_FRAMES = 3000
"""A bound for footage whose clock stands still."""


class Sample(NamedTuple):
    time: float
    picture: Picture
    occupied: Floats = np.empty((0, 4))
    """The boxes in which someone is known to hide the scene."""


class Opening(NamedTuple):
    """The samples, and how the frames were reduced to them."""

    canvas: Canvas
    samples: list[Sample]


def take_samples(frames: Iterable[tuple[float, Frame]], settings: TrackerSettings) -> Opening | None:
    """Up to `MOST_SAMPLES` over a stretch whose length isn't known before it ends. None without a frame."""
    samples: list[Sample] = []
    canvas, interval, repeats = None, CLOSEST, Repeats()
    for count, (time, frame) in enumerate(frames):
        if count == MOST_FRAMES or (samples and time - samples[0].time > settings.background.look_ahead):
            break
        if frame.damaged or (samples and time - samples[-1].time < interval):
            continue
        if len(samples) == MOST_SAMPLES:
            samples, interval = samples[::2], 1.9 * (time - samples[0].time) / MOST_SAMPLES
        canvas = canvas or Canvas(frame.size, settings.working_pixels)
        if repeats.admit(picture := canvas.fit(frame), time):
            samples.append(Sample(time, picture))
    return Opening(canvas, samples) if canvas else None
