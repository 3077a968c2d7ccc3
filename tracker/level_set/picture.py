"""Segment one picture with a level set.

The curve does its travelling on a small copy of the picture, and is then settled on copies twice as large.
"""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Plane
from tracker.level_set.band import Curve
from tracker.level_set.crop import resized
from tracker.level_set.diffusion import EDGE_CONTRAST, diffuse, edge_stopping, typical_difference
from tracker.level_set.flow import Flow
from tracker.level_set.methods import make_flow
from tracker.level_set.region import Histograms, Means
from tracker.level_set.settings import LevelSetSettings, Method
from tracker.picture_results import Contour, Segmentation
from tracker.raster import trace

FINEST = 1024
"""The longest side on which the curve moves. For a larger picture ψ is interpolated."""

INSET = 0.05
"""How far within the border the curve starts, as a share of each side."""

CHROMA = 1.5
"""The weight of colour against lightness, which shading changes more."""

DIFFUSION_CONTRAST = 10.0
"""Diffusion smooths differences below this many grey levels, or below the noise if that is more."""

DOUBT = 0.5
"""Taken off the log ratio while the curve travels: at first the inside is mostly background too."""

SPECK = 16
"""Anything of fewer pixels is noise that the curve caught on, not an object."""

LARGEST_SEARCH = 40_000
"""Pixels. A start that encloses more, and finds nothing, is not tried again on a larger copy."""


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
    if start is not None:
        _check_start(start, image)
    settings = settings or LevelSetSettings()
    size = image.shape[1], image.shape[0]
    flow = make_flow(method, settings, settings.speed, seed)
    for curve in _evolution(image, start, flow, settings):
        if watch:
            watch(resized(curve.psi, size) > 0)
    return _objects(resized(curve.psi, size) > 0)


class _Copy:
    """The picture at one size, ready for a curve to move on."""

    def __init__(self, colours: Plane, flow: Flow, settings: LevelSetSettings) -> None:
        contrast = max(DIFFUSION_CONTRAST, 2 * typical_difference(colours))
        picture = diffuse(colours, settings.diffusion_steps, contrast)
        self.size = picture.shape[2], picture.shape[1]
        self._flow = flow
        self._edges = edge_stopping(picture, EDGE_CONTRAST)
        self._region = Histograms(picture) if settings.region == "histograms" else Means(picture)

    def explore(self, curve: Curve, doubt: float) -> Iterator[Curve]:
        """Let the curve go wherever the region term takes it, which may be out to the picture's edge."""
        return self._move(curve, max(self.size), doubt, 1)

    def shrink_to_edges(self, curve: Curve) -> Iterator[Curve]:
        """Let the region term hold the curve only beside an edge, or a shade of the ground would do so."""
        ceiling = 3 * (1 - cv2.erode(self._edges, np.ones((3, 3), np.uint8))) ** 2
        return self._move(curve, max(self.size), DOUBT, np.asarray(ceiling))

    def settle(self, curve: Curve) -> Iterator[Curve]:
        """Add the detail that the smaller copy lacked."""
        return self._move(curve, 3, 0, 1)

    def _move(self, curve: Curve, turns: int, doubt: float, ceiling: Plane | int) -> Iterator[Curve]:
        """Compare inside with outside and move the curve, in turn, until it has rested for three turns."""
        inside, rested = curve.inside, 0
        for _ in range(turns):
            if rested == 3 or not len(curve.band):
                return
            region = np.minimum(self._region.compare(inside, doubt), ceiling)
            self._flow.evolve(curve, self._edges, region, rounds=2)
            curve.reinitialise()
            yield curve
            before, inside = inside, curve.inside
            rested = rested + 1 if np.count_nonzero(before != inside) <= len(curve.band) / 500 else 0


def _evolution(
    image: Bytes, start: Flags | Bytes | None, flow: Flow, settings: LevelSetSettings
) -> Iterator[Curve]:
    copies = (_Copy(colours, flow, settings) for colours in reversed(_pyramid(image, settings.coarsest)))
    # Finding nothing may only mean that the objects are too small for this copy.
    for copy in copies:
        curve = _first_curve(start, copy.size)
        searched = np.count_nonzero(curve.inside)
        yield curve
        yield from copy.explore(curve, DOUBT if start is None else 0)
        yield from copy.shrink_to_edges(curve)
        if curve.inside.any():
            break
        if searched > LARGEST_SEARCH:
            return
    for copy in copies:
        curve = Curve(resized(curve.psi, copy.size))
        yield from copy.settle(curve)


def _pyramid(image: Bytes, coarsest: int) -> list[Plane]:
    """Copies of the picture in Lab, channels first, each about half as large as the one before."""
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


def _first_curve(start: Flags | Bytes | None, size: tuple[int, int]) -> Curve:
    if start is not None:
        coverage = cv2.resize((start != 0).astype(np.float32), size, interpolation=cv2.INTER_AREA)
        return Curve.around(coverage > 0.5)
    across, down = (max(round(INSET * side), 1) for side in size)
    mask = np.zeros(size[::-1], np.bool_)
    mask[down:-down, across:-across] = True
    return Curve.around(mask)


def _objects(mask: Flags) -> Segmentation:
    count, components, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    by_size = 1 + np.argsort(-boxes[1:, cv2.CC_STAT_AREA], kind="stable")
    by_size = by_size[boxes[by_size, cv2.CC_STAT_AREA] >= SPECK]
    renamed = np.zeros(count, np.int32)
    renamed[by_size] = np.arange(len(by_size)) + 1
    contours = []
    for label, component in enumerate(by_size, 1):
        left, top, width, height, _ = boxes[component]
        rings = trace(components[top : top + height, left : left + width] == component, (left, top))
        contours.append(Contour(label, tuple(sorted(rings, key=lambda ring: ring[:, 0].min()))))
    return Segmentation(renamed[np.asarray(components, np.int32)], tuple(contours))


def _check_start(start: Flags | Bytes, image: Bytes) -> None:
    if start.shape != image.shape[:2]:
        sizes = ("×".join(map(str, shape[::-1])) for shape in (start.shape, image.shape[:2]))
        raise ValueError("the starting mask is {}, but the picture is {}".format(*sizes))
    if not start.any() or start.all():
        raise ValueError("the starting mask must cover some of the picture, but not all of it")
