"""The empty scene, pieced together from pictures in which it is never empty."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Plane
from tracker.background.gaussian import Gaussians
from tracker.background.ghosts import seams
from tracker.blobs import Blobs
from tracker.picture import Picture
from tracker._tune import T

MOST_SAMPLES = 60
"""Keeps the sum of a pixel's weights within a byte."""
STILL_WEIGHT = 4
DIFFERENT = 12


def piece_together(samples: Sequence[Picture], remove_ghosts: bool) -> Gaussians:
    """A median that favours still samples; then what stood for long is swapped for what lies behind it."""
    stillness = _stillness(samples)
    weights = [np.where(still, np.uint8(STILL_WEIGHT), np.uint8(1)) for still in stillness]
    halved = [np.ascontiguousarray(weight[::2, ::2]) for weight in weights]
    luma = _quantile([sample.luma for sample in samples], weights, 0.5)
    chroma = np.stack(
        [_quantile([sample.chroma[plane] for sample in samples], halved, 0.5) for plane in (0, 1)]
    )
    scene = Picture(luma, chroma)
    if remove_ghosts:
        for _ in range(T.get("fuse", 1)):
            for sample, still in zip(samples, stillness, strict=True):
                _take_smoother_regions(scene, sample, still)
    model = Gaussians.around(scene, 0.0)
    model.luma_variance[:] = _variance([sample.luma for sample in samples], luma)
    for plane in (0, 1):
        model.chroma_variance[:] += _variance([sample.chroma[plane] for sample in samples], chroma[plane])
    return model


def _stillness(samples: Sequence[Picture]) -> list[Bytes]:
    """Where each sample looks like the one before it or the one after."""
    alike = [_difference(a, b) < T.get("still", 6) for a, b in pairwise(samples)] or [samples[0].luma >= 0]
    return [(before | after).view(np.uint8) for before, after in pairwise([alike[0], *alike, alike[-1]])]


def _difference(a: Picture, b: Picture) -> Bytes:
    return cast(Bytes, cv2.blur(cv2.absdiff(a.luma, b.luma), (5, 5)))


def _take_smoother_regions(scene: Picture, sample: Picture, still: Bytes) -> None:
    differs = (_difference(scene, sample) > T.get("diff", DIFFERENT)).view(np.uint8) & still
    blobs = Blobs.of(differs)
    pasted, kept = seams(blobs, sample.luma, scene.luma.astype(np.float32))
    smoother = (blobs.areas > T.get("minarea", 30)) & (pasted < T.get("seam", 0.8) * kept)
    if smoother.any():
        region = np.zeros_like(differs)
        blobs.paint(smoother, region, 1)
        region = cast(Bytes, cv2.dilate(region, np.ones((3, 3), np.uint8)))
        cv2.copyTo(sample.luma, region, scene.luma)
        np.copyto(scene.chroma, sample.chroma, where=region[::2, ::2].view(np.bool_))


def _variance(planes: Sequence[Bytes], mean: Bytes) -> Plane:
    """From the smallest third of the residuals, which are the background's even where it is mostly hidden."""
    residuals = [cast(Bytes, cv2.absdiff(plane, mean)) for plane in planes]
    third = _quantile(residuals, [np.ones_like(mean)] * len(planes), 1 / 3)
    deviation = cv2.blur(cv2.medianBlur(third, 5).astype(np.float32), (5, 5)) / 0.43
    return cast(Plane, np.minimum(deviation, T.get("maxdev", 25)) ** 2)


def _quantile(planes: Sequence[Bytes], weights: Sequence[Bytes], share: float) -> Bytes:
    """Each pixel's weighted quantile, found a bit at a time, which is far faster than sorting."""
    wanted = (np.sum(weights, axis=0, dtype=np.uint8) * np.float32(share)).astype(np.uint8)
    quantile = np.zeros_like(planes[0])
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        trial, below = quantile | np.uint8(bit), np.zeros_like(quantile)
        for plane, weight in zip(planes, weights, strict=True):
            below += weight * (plane < trial).view(np.uint8)
        quantile |= np.uint8(bit) * (below <= wanted).view(np.uint8)
    return quantile
