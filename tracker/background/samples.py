"""Pictures from the start of a file, evenly spread. Taking them needs no kernel, so it can begin at once."""

from collections.abc import Iterable
from typing import NamedTuple

from tracker.frame import Frame
from tracker.picture import Canvas, Picture
from tracker.settings import TrackerSettings

MOST_SAMPLES = 60
CLOSEST = 0.11
"""Seconds between samples, at the least."""
MOST_FRAMES = 3000
"""A bound for footage whose clock stands still."""


class Sample(NamedTuple):
    time: float
    picture: Picture


class Opening(NamedTuple):
    """The samples, and how the frames were reduced to them."""

    canvas: Canvas
    samples: list[Sample]


def take_samples(frames: Iterable[tuple[float, Frame]], settings: TrackerSettings) -> Opening | None:
    """Up to `MOST_SAMPLES` over a stretch whose length isn't known before it ends. None without a frame."""
    samples: list[Sample] = []
    canvas, interval = None, CLOSEST
    for count, (time, frame) in enumerate(frames):
        if count == MOST_FRAMES or (samples and time - samples[0].time > settings.background.look_ahead):
            break
        if frame.damaged or (samples and time - samples[-1].time < interval):
            continue
        if len(samples) == MOST_SAMPLES:
            samples, interval = samples[::2], 1.9 * (time - samples[0].time) / MOST_SAMPLES
        canvas = canvas or Canvas(frame.size, settings.working_pixels)
        samples.append(Sample(time, canvas.fit(frame)))
    return Opening(canvas, samples) if canvas else None
