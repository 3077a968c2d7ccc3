"""Pictures from the start of a file, evenly spread, steadied and lit alike."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes
from tracker.background.camera import Camera
from tracker.background.gaussian import Gaussians
from tracker.background.light import Light
from tracker.background.shake import steadied
from tracker.frame import Frame
from tracker.picture import Picture, reduction_for

MOST_SAMPLES = 60
CLOSEST = 0.11
"""Seconds between samples, at the least."""


class Sample(NamedTuple):
    time: float
    picture: Picture


def take_samples(frames: Iterable[tuple[float, Frame]], seconds: float) -> list[Sample]:
    """Up to `MOST_SAMPLES` from the first `seconds`, whose length isn't known before they end."""
    samples: list[Sample] = []
    interval = CLOSEST
    for time, frame in frames:
        if samples and time - samples[0].time > seconds:
            break
        if frame.damaged or (samples and time - samples[-1].time < interval):
            continue
        if len(samples) == MOST_SAMPLES:
            samples, interval = samples[::2], 0.95 * (samples[2].time - samples[0].time)
        samples.append(Sample(time, Picture.of(frame, reduction_for(frame.size))))
    return samples


def like_the_first(samples: list[Sample]) -> list[Sample]:
    """Undo shake and changes of exposure, and stop where the camera turns to another view."""
    first = Gaussians.around(samples[0].picture, 0.0)
    camera, everywhere = Camera(first, samples[0].time), np.ones_like(samples[0].picture.luma)
    alike = samples[:1]
    for time, picture in samples[1:]:
        shift = camera.landmarks.locate(picture.luma, camera.shift, everywhere)
        if shift is not None:
            camera.shift = shift
            picture = steadied(picture, shift)
            gain = Light(everywhere.shape).measure(picture.luma, first.luma, everywhere)
            alike.append(
                Sample(time, Picture(_dimmed(picture.luma, gain, 16), _dimmed(picture.chroma, gain, 128)))
            )
    return alike


def _dimmed(planes: Bytes, gain: float, zero: int) -> Bytes:
    levels = np.clip(zero + (np.arange(256) - zero) / gain + 0.5, 0, 255).astype(np.uint8)
    return np.asarray(cv2.LUT(planes.reshape(-1, planes.shape[-1]), levels), np.uint8).reshape(planes.shape)
