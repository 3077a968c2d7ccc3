"""Making the samples of a file comparable: steadied, and lit alike."""

import cv2
import numpy as np

from tracker.arrays import Bytes
from tracker.background.light import Light
from tracker.background.samples import Sample
from tracker.background.settings import BackgroundSettings
from tracker.background.shake import Landmarks, steadied
from tracker.picture import Picture


def like_the_first(samples: list[Sample], settings: BackgroundSettings) -> list[Sample]:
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
