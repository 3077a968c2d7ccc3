"""High dynamic range (ITU-R BT.2100) as ordinary BT.709 video.

FFmpeg's scaler can do this too, but takes seconds to set up each time that a file is opened.
"""

from functools import cache
from typing import cast

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc

from tracker.arrays import Floats

HDR_TRANSFERS = ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67
"""PQ and HLG."""
REFERENCE_WHITE = 203
"""In cd/m², by BT.2408."""
KNEE = 0.7
"""The share of that white up to which light is left as it is. All above is squeezed into the rest."""

_TOP = 65535
_MATRIX_709 = 1  # as FFmpeg numbers them
_LUMA_WEIGHTS = {_MATRIX_709: (0.2126, 0.0722), 5: (0.299, 0.114), 6: (0.299, 0.114)}
_WEIGHTS_2020 = 0.2627, 0.0593
_GAMUT_2020_TO_709 = np.array(  # BT.2407
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def tone_mapped(hdr: av.VideoFrame) -> av.VideoFrame:
    """8-bit YUV 4:2:0 from 10-bit, both in video range.

    Colours are worked out at the size of the chroma, which is a quarter of the work. The luma goes through
    the curve for greys, and is corrected by what its neighbourhood's colour adds to that.
    """
    y, u, v = (_view(plane, np.uint16) for plane in hdr.planes)
    to_light, to_signal, greys = _curves(hdr.color_trc)
    coarse = cv2.resize(y, u.shape[::-1], interpolation=cv2.INTER_LINEAR)
    to_rgb = _TOP * np.linalg.inv(_to_yuv(_LUMA_WEIGHTS.get(hdr.colorspace, _WEIGHTS_2020), bits=10))[:3]
    light = cv2.LUT(cv2.transform(cv2.merge([coarse, u, v]), to_rgb), to_light)
    if hdr.color_primaries != ColorPrimaries.BT709:
        light = cv2.transform(light, _GAMUT_2020_TO_709)
    to_yuv = _to_yuv(_LUMA_WEIGHTS[_MATRIX_709], bits=8)[:3] / (255, 255, 255, 1)
    luma, *chroma = cv2.split(cv2.transform(cv2.LUT(light, to_signal), to_yuv))
    correction = cv2.addWeighted(luma, 1, cv2.LUT(coarse, greys), -1, 128)
    luma = cv2.addWeighted(cv2.LUT(y, greys), 1, cv2.resize(correction, y.shape[::-1]), 1, -128)

    sdr = av.VideoFrame(hdr.width, hdr.height, "yuv420p")
    for plane, values in zip(sdr.planes, (luma, *chroma), strict=True):
        _view(plane, np.uint8)[:] = values
    sdr.colorspace, sdr.color_range = _MATRIX_709, ColorRange.MPEG
    sdr.color_primaries, sdr.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
    return sdr


def _view(plane: VideoPlane, kind: type[np.integer]) -> np.ndarray:
    return np.frombuffer(cast(memoryview, plane), kind).reshape(plane.height, -1)[:, : plane.width]


@cache
def _curves(transfer: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Tables from the HDR signal to light, from light to the ordinary signal, and from luma to luma."""
    steps = np.linspace(0, 1, _TOP + 1)
    light = (_pq(steps) if transfer == ColorTrc.SMPTE2084 else _hlg(steps)) / REFERENCE_WHITE
    excess = np.maximum(light - KNEE, 0)
    light = np.minimum(light, KNEE) + excess / (1 + excess / (1 - KNEE))
    gamma = 1 / 2.4  # BT.1886
    greys = 16 + 219 * np.interp((np.arange(_TOP + 1) - 64) / 876, steps, light) ** gamma
    return (
        np.rint(_TOP * light).astype(np.uint16),
        np.rint(255 * steps**gamma).astype(np.uint8),
        np.rint(greys).astype(np.uint8),
    )


def _pq(signal: Floats) -> Floats:
    """The light in cd/m², by table 4 of BT.2100."""
    m1, m2, c1, c2, c3 = 2610 / 16384, 2523 / 32, 3424 / 4096, 2413 / 128, 2392 / 128
    root = signal ** (1 / m2)
    return np.asarray(10_000 * (np.maximum(root - c1, 0) / (c2 - c3 * root)) ** (1 / m1))


def _hlg(signal: Floats) -> Floats:
    """By table 5, on a display of 1,000 cd/m². Its gamma is applied to each colour, not to the luminance."""
    a, b, c = 0.17883277, 0.28466892, 0.55991073
    return np.asarray(
        1000 * np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12) ** 1.2
    )


def _to_yuv(weights: tuple[float, float], bits: int) -> Floats:
    """The 4×4 matrix from (R, G, B, 1), each from 0 to 1, to (Y, U, V, 1) in video range."""
    red, blue = weights
    luma = np.array([red, 1 - red - blue, blue])
    rows = 219 * luma, 112 * ((0, 0, 1) - luma) / (1 - blue), 112 * ((1, 0, 0) - luma) / (1 - red)
    return np.vstack([np.column_stack([rows, (16, 128, 128)]) * 2 ** (bits - 8), (0, 0, 0, 1)])
