"""Segment one picture with a level set.

The curve does its travelling on a small copy of the picture, and is then settled on copies twice as large.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Bytes, Flags, Plane, Ring
from tracker.level_set.band import Curve
from tracker.level_set.diffusion import diffuse, edge_stopping
from tracker.level_set.flow import Flow
from tracker.level_set.methods import make_flow
from tracker.level_set.region import Histograms, Means
from tracker.level_set.settings import LevelSetSettings, Method
from tracker.raster import trace

FINEST = 1024
"""The longest side on which the curve moves. For a larger picture ψ is interpolated."""

INSET = 0.05
"""How far within the border the curve starts, as a share of each side."""

CHROMA = 1.5
DOUBT = 0.5
ROUNDS = 2
FINE = 3
STILL = 3

Size = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Segmentation:
    """What a level set enclosed."""

    labels: NDArray[np.int32]
    """0 for the background, and from 1 for each connected object, largest first."""
    outlines: tuple[tuple[Ring, ...], ...]
    """For each object its outer ring, then its holes."""

    @property
    def mask(self) -> Flags:
        return self.labels > 0


def segment_picture(
    image: Bytes,
    method: Method = "particles",
    start: Flags | Bytes | None = None,
    *,
    settings: LevelSetSettings | None = None,
    seed: int = 0,
    watch: Callable[[Flags], object] | None = None,
) -> Segmentation:
    """Find the objects of an 8-bit grey or BGR picture.

    The curve shrinks from the border, or starts round the nonzero pixels of `start`, from where it may also
    grow. `watch` is shown the inside of the curve, at the picture's size, as it evolves.
    """
    _check(image, start)
    settings = settings or LevelSetSettings()
    size = image.shape[1], image.shape[0]
    flow = make_flow(method, settings, settings.speed, seed)
    for curve in _evolution(image, start, flow, settings):
        if watch:
            watch(_resize(curve.psi, size) > 0)
    return _objects(_resize(curve.psi, size) > 0)


def _evolution(
    image: Bytes, start: Flags | Bytes | None, flow: Flow, settings: LevelSetSettings
) -> Iterator[Curve]:
    copies = _pyramid(image, settings.coarsest)
    while True:
        picture = diffuse(copies.pop(), settings.diffusion_steps, settings.diffusion_contrast)
        curve = _first_curve(start, (picture.shape[2], picture.shape[1]))
        yield curve
        yield from _move(curve, picture, flow, settings, DOUBT, 2 * max(curve.psi.shape))
        # Finding nothing may only mean that the objects are too small for this copy.
        if curve.inside.any() or not copies:
            break
    while copies:
        picture = diffuse(copies.pop(), settings.diffusion_steps, settings.diffusion_contrast)
        curve = Curve(_resize(curve.psi, (picture.shape[2], picture.shape[1])))
        yield from _move(curve, picture, flow, settings, 0, FINE)


def _move(
    curve: Curve, picture: Plane, flow: Flow, settings: LevelSetSettings, doubt: float, limit: int
) -> Iterator[Curve]:
    """Compare inside with outside and move the curve, in turn, until it rests or has done so `limit` times."""
    edges = edge_stopping(picture, settings.edge_contrast)
    model = Histograms(picture, doubt) if settings.region == "histograms" else Means(picture)
    inside, resting = curve.inside, 0
    for _ in range(limit):
        if resting == STILL or not len(curve.band):
            return
        flow.evolve(curve, edges, model.compare(inside), ROUNDS)
        yield curve
        before, inside = inside, curve.inside
        resting = resting + 1 if np.count_nonzero(before != inside) <= len(curve.band) / 500 else 0


def _pyramid(image: Bytes, coarsest: int) -> list[Plane]:
    """Copies of the picture in Lab, each half as large as the one before and its channels first."""
    longest = max(image.shape[:2])
    sides = [min(longest, coarsest)]
    while sides[-1] < (finest := min(longest, FINEST)):
        sides.append(finest if 3 * sides[-1] > finest else 2 * sides[-1])
    copies = []
    for side in reversed(sides):
        size = max(round(image.shape[1] * side / longest), 1), max(round(image.shape[0] * side / longest), 1)
        image = np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
        longest = side
        if image.ndim == 2:
            copies.append(image[None].astype(np.float32))
        else:
            lab = np.array(cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2Lab)), np.float32)
            lab[1:] *= CHROMA
            copies.append(lab)
    return copies


def _first_curve(start: Flags | Bytes | None, size: Size) -> Curve:
    if start is not None:
        return Curve(np.asarray(cv2.resize((start != 0).astype(np.float32), size, interpolation=cv2.INTER_AREA)) - 0.5)
    across, down = (max(round(INSET * side), 1) for side in size)
    mask = np.zeros(size[::-1], np.bool_)
    mask[down:-down, across:-across] = True
    return Curve.around(mask)


def _objects(mask: Flags) -> Segmentation:
    count, components, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    by_size = 1 + np.argsort(-boxes[1:, cv2.CC_STAT_AREA], kind="stable")
    renamed = np.zeros(count, np.int32)
    renamed[by_size] = np.arange(1, count)
    outlines = []
    for component in by_size:
        left, top, width, height, _ = boxes[component]
        rings = trace(components[top : top + height, left : left + width] == component, (left, top))
        outlines.append(tuple(sorted(rings, key=lambda ring: ring[:, 0].min())))
    return Segmentation(renamed[components], tuple(outlines))


def _resize(plane: Plane, size: Size) -> Plane:
    return np.asarray(cv2.resize(plane, size))


def _check(image: Bytes, start: Flags | Bytes | None) -> None:
    if image.dtype != np.uint8 or image.shape[2:] not in ((), (1,), (3,), (4,)) or image.ndim < 2 or not image.size:
        raise ValueError(f"expected an 8-bit grey or BGR picture, not {image.dtype} of shape {image.shape}")
    if start is None:
        return
    if start.shape != image.shape[:2]:
        sizes = ("×".join(map(str, shape[::-1])) for shape in (start.shape, image.shape[:2]))
        raise ValueError("the starting mask is {}, but the picture is {}".format(*sizes))
    if not start.any() or start.all():
        raise ValueError("the starting mask must cover some of the picture, but not all of it")
