"""Pictures from the start of a file, evenly spread, steadied and lit alike."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes
from tracker.background.light import Light
from tracker.background.settings import BackgroundSettings
from tracker.background.shake import Landmarks, steadied
from tracker.frame import Frame
from tracker.picture import Canvas, Picture

MOST_SAMPLES = 60
CLOSEST = 0.11
"""Seconds between samples, at the least."""
MOST_FRAMES = 3000
"""A bound for footage whose clock stands still."""


class Sample(NamedTuple):
    time: float
    picture: Picture


def take_samples(
    frames: Iterable[tuple[float, Frame]], canvas: Canvas, settings: BackgroundSettings
) -> list[Sample]:
    """Up to `MOST_SAMPLES` over a stretch whose length isn't known before it ends."""
    samples: list[Sample] = []
    interval = CLOSEST
    for count, (time, frame) in enumerate(frames):
        if count == MOST_FRAMES or (samples and time - samples[0].time > settings.look_ahead):
            break
        if frame.damaged or (samples and time - samples[-1].time < interval):
            continue
        if len(samples) == MOST_SAMPLES:
            samples, interval = samples[::2], 1.9 * (time - samples[0].time) / MOST_SAMPLES
        samples.append(Sample(time, canvas.fit(frame)))
    return _like_the_first(samples, settings) if samples else []


def _like_the_first(samples: list[Sample], settings: BackgroundSettings) -> list[Sample]:
    """Undo shake and changes of exposure, and leave out other views."""
    first = samples[0].picture.luma.astype(np.float32)
    landmarks, everywhere = Landmarks(first), np.ones(first.shape, np.uint8)
    alike = samples[:1]
    for time, picture in samples[1:]:
        shift = landmarks.locate(picture.luma, (0, 0), everywhere) if settings.follow_shake else (0, 0)
        if shift is not None:
            luma, chroma = steadied(picture, shift)
            gain = Light(first.shape).measure(luma, first, everywhere)
            alike.append(Sample(time, Picture(_dimmed(luma, gain, 16), _dimmed(chroma, gain, 128))))
    return alike


def _dimmed(planes: Bytes, gain: float, zero: int) -> Bytes:
    levels = np.clip(zero + (np.arange(256) - zero) / gain + 0.5, 0, 255).astype(np.uint8)
    if (levels == np.arange(256)).all():
        return planes
    return np.asarray(cv2.LUT(planes.reshape(-1, planes.shape[-1]), levels), np.uint8).reshape(planes.shape)
