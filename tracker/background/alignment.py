"""Making samples comparable: steadied, and lit alike."""

import cv2
import numpy as np

from tracker.arrays import Bytes, Plane
from tracker.background.light import Light
from tracker.background.samples import Sample
from tracker.background.settings import BackgroundSettings
from tracker.background.shake import Landmarks, steadied
from tracker.picture import Picture


def aligned(samples: list[Sample], settings: BackgroundSettings) -> list[Sample]:
    """Those of the first view, with shake undone, in its usual light. The first may be fading in."""
    if settings.follow_shake:
        first = samples[0].picture.luma
        landmarks, everywhere = Landmarks(first.astype(np.float32)), np.ones_like(first)
        shifts = [
            (0, 0),
            *(landmarks.locate(sample.picture.luma, (0, 0), everywhere) for sample in samples[1:]),
        ]
        samples = [
            sample._replace(picture=steadied(sample.picture, shift))
            for sample, shift in zip(samples, shifts, strict=True)
            if shift is not None
        ]
    usual = sorted(samples, key=lambda sample: sample.picture.luma[::8, ::8].mean())[len(samples) // 2]
    light = usual.picture.luma.astype(np.float32)
    return [lit_like(sample, light) for sample in samples]


def lit_like(sample: Sample, scene: Plane) -> Sample:
    luma, chroma = sample.picture
    gain = Light(scene.shape).measure(luma, scene, np.ones_like(luma))
    return sample._replace(picture=Picture(_dimmed(luma, gain, 16), _dimmed(chroma, gain, 128)))


def _dimmed(planes: Bytes, gain: float, zero: int) -> Bytes:
    levels = np.clip(zero + (np.arange(256) - zero) / gain + 0.5, 0, 255).astype(np.uint8)
    if (levels == np.arange(256)).all():
        return planes
    return np.asarray(cv2.LUT(planes.reshape(-1, planes.shape[-1]), levels), np.uint8).reshape(planes.shape)
