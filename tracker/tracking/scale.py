"""How tall a person is at each place in the picture, and what shape they have, learned from moving blobs."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple, cast

import cv2
import numpy as np

from tracker._tune import T
from tracker.arrays import Flags, Floats, Plane
from tracker.background.subtraction import Foreground
from tracker.tracking.shapes import cells_of, evenly_spaced

MOST_SPECIMENS = 800
SPECIMENS_PER_PICTURE = 12
FEWEST_SPECIMENS = 8
THICKEST_PERSON = 0.36
"""Area over squared height. One person has about 0.23, two abreast 0.45, a car over 0.6."""
THINNEST_PERSON = 0.11
TOLERANCE = 0.09
"""How far, as a share, a whole person's height strays from the likely one."""
STEEPEST = 2.5
"""The steepest slope of height against row is a person's height over the camera's."""
TRIALS = 200
PATCH_ROWS, PATCH_COLUMNS = 48, 40


@dataclass(frozen=True, slots=True)
class Scale:
    """On flat ground, height in the picture is linear in the position of the feet."""

    picture_width: int
    plane: Floats
    """Height = plane · (x, row of the feet, 1)."""
    least_height: float
    usual_height: float
    aspect: float
    """The usual width of a person's box over its height."""
    silhouette: Floats
    occupancy: Plane

    def height_at(self, x: Floats, feet: Floats) -> Floats:
        return cast(
            Floats, np.maximum(self.plane[0] * x + self.plane[1] * feet + self.plane[2], self.least_height)
        )

    def area_of(self, height: Floats) -> Floats:
        return float(self.occupancy.mean()) * self.aspect * height**2


class Specimen(NamedTuple):
    """A blob that moved and lay wholly in the picture."""

    x: float
    feet: float
    width: float
    height: float
    thickness: float
    solidity: float
    patch: Plane


class ScaleLearner:
    """Keeps the latest specimens, and fits a `Scale` to them if they look like upright people."""

    def __init__(self, stated: Floats, smallest: float, seed: int) -> None:
        self._specimens: deque[Specimen] = deque(maxlen=MOST_SPECIMENS)
        self._stated = stated
        self._smallest = smallest
        self._random = np.random.default_rng(seed)
        self._fresh = 0

    def collect(self, foreground: Foreground) -> None:
        blobs = foreground.blobs
        self._width = foreground.mask.shape[1]
        heights = blobs.boxes[:, 3] - blobs.boxes[:, 1]
        whole = foreground.solid & ~blobs.touch_edge(foreground.mask.shape).any(axis=1)
        usable = whole & (heights >= self._smallest) & (blobs.areas > THINNEST_PERSON * heights**2)
        for blob in self._random.permutation(np.flatnonzero(usable))[:SPECIMENS_PER_PICTURE].tolist():
            if foreground.change_in(blob) > T.get("moving", 5):
                self._specimens.append(_specimen(foreground, blob))
                self._fresh += 1

    @property
    def is_due(self) -> bool:
        """Whether enough has come in since the last fit to be worth another."""
        return self._fresh >= max(FEWEST_SPECIMENS / 2, len(self._specimens) / 5)

    def fit(self, picture_height: int) -> Scale | None:
        self._fresh = 0
        if len(self._specimens) < (1 if len(self._stated) else FEWEST_SPECIMENS):
            return None
        x, feet, width, height, thickness, solidity = np.array([each[:-1] for each in self._specimens]).T
        places = np.column_stack([x, feet, np.ones_like(x)])
        single = (thickness < THICKEST_PERSON) & (width < height)
        group = ~single & (solidity < 0.8)
        weights = height ** T.get("wp", 1.0) * (single + T.get("gw", 0.5) * group)
        if not single.any():
            return None
        plane = self._stated_plane() if len(self._stated) else self._consensus(places, height, weights)
        if not len(self._stated):
            plane = _polished(plane, places, height, weights, picture_height)
        fitting = np.abs(_misfit(plane, places, height)) < 1.5 * TOLERANCE
        models = single & fitting
        people = height[fitting & (single | group)].sum() / height.sum()
        if T.get("verbose"):
            print(len(x), models.sum(), people, plane)
        if len(self._stated):
            models = models if models.any() else single
        elif models.sum() < FEWEST_SPECIMENS - 2 or people < T.get("people", 0.2):
            return None
        aspect = float(np.quantile((width / height)[models], T.get("aq", 0.3)))
        return Scale(
            self._width,
            plane,
            max(self._smallest, T.get("least", 0.7) * np.quantile(height[models], 0.1, weights=height[models] ** 2, method="inverted_cdf")),
            float(np.median(height[models])),
            aspect,
            *self._mean_shape(models, aspect),
        )

    def _stated_plane(self) -> Floats:
        rows, heights = self._stated.T
        return np.array([0, *np.polyfit(rows, heights, 1)] if np.ptp(rows) else [0, 0, heights.mean()])

    def _consensus(self, places: Floats, heights: Floats, weights: Floats) -> Floats:
        """RANSAC. Fragments are common and merged blobs rarer, so a line pays for blobs that stand above it."""
        a, b = self._random.choice(len(heights), (2, TRIALS), p=weights / weights.sum())
        rise = places[a, 1] - places[b, 1]
        slopes = np.clip((heights[a] - heights[b]) * rise / (rise**2 + 1), 0, STEEPEST)
        planes = np.stack([np.zeros(TRIALS), slopes, heights[a] - slopes * places[a, 1]])
        misfit = _misfit(planes, places, heights[:, None]) / TOLERANCE
        scores = weights @ (np.exp(-0.5 * misfit**2) - T.get("above", 0.3) * (misfit > 2.5))
        return cast(Floats, planes[:, scores.argmax()])

    def _mean_shape(self, models: Flags, aspect: float) -> tuple[Floats, Plane]:
        mean = np.mean(
            [each.patch for each, used in zip(self._specimens, models, strict=True) if used], axis=0
        )
        mean = (mean + mean[:, ::-1]) / 2  # people walk both ways
        zoom = 4
        fine = cv2.resize(mean, None, fx=zoom, fy=zoom)
        # Legs that swing fill no place half the time, so each row keeps its mean width.
        rows = np.arange(len(fine)) + 0.5
        half_width = (
            fine.sum(axis=1) / 2 * (1 - T.get("lvl", 0.5))
            + T.get("lvl", 0.5) * (fine > 0.5 * fine.max(axis=1, keepdims=True)).sum(axis=1) / 2
        )
        right = np.column_stack([half_width / aspect, rows - len(fine)]) / len(fine)
        ring = np.concatenate([[[0, -1]], right, right[::-1] * (-1, 1)])
        silhouette = evenly_spaced(ring * (aspect, 1)) / (aspect, 1)
        box = cv2.getRectSubPix(
            fine, (round(aspect * len(fine)), len(fine)), ((fine.shape[1] - 1) / 2, (len(fine) - 1) / 2)
        )
        return silhouette, cells_of(cast(Plane, box))


def _specimen(foreground: Foreground, blob: int) -> Specimen:
    blobs = foreground.blobs
    left, top, right, bottom = blobs.boxes[blob].tolist()
    height = bottom - top
    border = blobs.border(blob)
    moments = cv2.moments(border.astype(np.int32))
    x = moments["m10"] / max(moments["m00"], 1e-9) + 0.5
    patch = np.zeros((PATCH_ROWS, PATCH_COLUMNS), np.uint8)
    corners = (border + 0.5 - (x, top)) * (PATCH_ROWS / height) + (PATCH_COLUMNS / 2 - 0.5, -0.5)
    cv2.fillPoly(patch, [np.rint(corners * 16).astype(np.int32)], 1, shift=4)
    thickness = blobs.areas[blob] / height**2
    return Specimen(
        x, bottom, right - left, height, thickness, blobs.solidity(blob), patch.astype(np.float32)
    )


def _misfit(plane: Floats, places: Floats, heights: Floats) -> Floats:
    return cast(Floats, np.log(heights / np.maximum(places @ plane, 1)))


def _polished(plane: Floats, places: Floats, heights: Floats, weights: Floats, picture_height: int) -> Floats:
    """Reweighted least squares. Where the specimens don't settle it, the camera is level and looks down a little."""
    for _ in range(5):
        trust = weights * np.exp(-0.5 * (_misfit(plane, places, heights) / TOLERANCE) ** 2)
        trust /= trust.sum() + 1e-12
        centre, usual = trust @ places, trust @ heights
        spread = np.diag([T.get("rx", 0.3) * picture_height, T.get("ry", 0.04) * usual]) ** 2
        offsets = (places - centre)[:, :2]
        usual_slopes = (0, usual / (centre[1] + 0.2 * picture_height))
        slopes = np.linalg.solve(
            (offsets.T * trust) @ offsets + spread + 1e-9 * np.eye(2),
            (offsets.T * trust) @ (heights - usual) + spread @ usual_slopes,
        )
        slopes[1] = np.clip(slopes[1], 0, STEEPEST)
        plane = np.array([*slopes, usual - slopes @ centre[:2]])
    return plane
