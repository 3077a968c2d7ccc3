"""One call that outlines the objects in a still picture, by any of the three methods."""

from typing import Any, Literal, Protocol, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Bytes
from tracker.contours.cold_start import Watcher, find_contours
from tracker.contours.settings import SegmentSettings
from tracker.level_set.picture import segment_picture
from tracker.level_set.settings import LevelSetSettings
from tracker.options import Options
from tracker.picture_results import Segmentation
from tracker.raster import trace

Method: TypeAlias = Literal["contours", "particles", "geometric"]


class HasPictureSettings(Protocol):
    """`PictureSettings`, or the application's settings as loaded from a preset."""

    @property
    def seed(self) -> int: ...
    @property
    def segment(self) -> SegmentSettings: ...
    @property
    def level_set(self) -> LevelSetSettings: ...


class PictureSettings(Options, frozen=True):
    """All that bears on a still picture."""

    seed: int = 0
    segment: SegmentSettings = SegmentSettings()
    level_set: LevelSetSettings = LevelSetSettings()


def segment(
    image: NDArray[Any],
    settings: HasPictureSettings | None = None,
    *,
    method: Method = "contours",
    start: NDArray[Any] | None = None,
    watch: Watcher | None = None,
) -> Segmentation:
    """Find the objects of a grey, BGR or BGRA picture of any depth.

    A level set shrinks from the border, or starts round the nonzero pixels of `start`.
    `watch` is shown the outlines again and again as they evolve.
    """
    settings = settings or PictureSettings()
    picture = to_eight_bits(image)
    if method == "contours":
        if start is not None:
            raise ValueError("contours start from circles: a starting mask needs particles or geometric")
        return find_contours(picture, settings.segment, settings.seed, watch)
    if method not in ("particles", "geometric"):
        raise ValueError(f"the methods are contours, particles and geometric, not {method!r}")
    return segment_picture(
        picture,
        method,
        start,
        settings=settings.level_set,
        seed=settings.seed,
        watch=(lambda mask: watch(trace(mask))) if watch else None,
    )


def to_eight_bits(image: NDArray[Any]) -> Bytes:
    """The picture that is segmented: eight-bit grey or BGR, with any transparency filled in."""
    if image.ndim not in (2, 3) or image.shape[2:] > (4,) or not image.size or image.dtype.kind not in "buif":
        raise ValueError(f"expected a grey, BGR or BGRA picture, not {image.dtype} of shape {image.shape}")
    channels = np.atleast_3d(image)
    has_alpha = channels.shape[2] % 2 == 0
    picture = _stretch(channels[..., :-1] if has_alpha else channels)
    if has_alpha:
        picture = _lay_on_ground(picture, channels[..., -1:])
    is_grey = all(np.array_equal(picture[..., 0], picture[..., c]) for c in range(1, picture.shape[2]))
    return np.ascontiguousarray(picture[..., 0] if is_grey else picture)


def _stretch(colours: NDArray[Any]) -> Bytes:
    """Fill the range, which deep pictures seldom do. Lone hot pixels don't count."""
    if colours.dtype == np.uint8:
        return colours
    values = colours.astype(np.float32, order="C")
    finite = np.isfinite(values)
    values[~finite] = values[finite].min() if finite.any() else 0
    steady = cv2.medianBlur(values, 3)
    low, high = (steady.min(), steady.max()) if np.ptp(steady) else (values.min(), values.max())
    return np.asarray(np.rint(255 * (values.clip(low, high) - low) / ((high - low) or 1)), np.uint8)


def _lay_on_ground(picture: Bytes, alpha: NDArray[Any]) -> Bytes:
    """Show black through a light picture and white through a dark one, so that a cut-out has an edge."""
    if alpha.min() == alpha.max():
        return picture
    opacity = alpha.astype(np.float32) / alpha.max()
    ground = 0 if (picture * opacity).mean() > 128 * opacity.mean() else 255
    return np.asarray(np.rint(picture * opacity + ground * (1 - opacity)), np.uint8)
