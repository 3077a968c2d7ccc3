"""Learning the scene's scale as the footage runs, and knowing when there is none."""

import math
from collections import deque
from itertools import compress
from typing import Any

import numpy as np

from tracker.arrays import Floats
from tracker.background.foreground import Foreground
from tracker.picture import Canvas
from tracker.tracking.perspective import fit_plane, misfit
from tracker.tracking.scale import Scale
from tracker.tracking.settings import ScaleSettings
from tracker.tracking.specimens import Specimen, mean_silhouette
from tracker.tracking.travellers import Travellers

MOST_SPECIMENS = 600
FEWEST_SPECIMENS = 6
SPECIMENS_PER_PICTURE = 10
MOST_CANDIDATES = 100
THICKEST_PERSON = 0.36
THINNEST_PERSON = 0.11
RAGGED = 0.8
"""A thick blob with a solidity below this may be a group, whose height still counts for something."""
WIDEST_PERSON = 0.7
GROUP_WEIGHT = 0.5
LEAST_EXPLAINED = 0.2
"""The share of the specimens, by height, that a scale must account for."""
ASPECT_QUANTILE = 0.33
REACH_BELOW = 0.75
"""The scale is trusted down to this share of the smallest people that it was learned from."""


class Calibration:
    """Keeps the latest specimens, and has a `scale` while enough of them look like upright people."""

    def __init__(self, settings: ScaleSettings, canvas: Canvas, smallest: float, seed: int) -> None:
        self._stated = np.array(settings.heights).reshape(-1, 2) / canvas.factor
        self._is_wanted = settings.learn or bool(settings.heights)
        self._canvas = canvas
        self._smallest = smallest
        self._random = np.random.default_rng(seed)
        self.clear()

    def clear(self) -> None:
        self.scale: Scale | None = None
        self._specimens: deque[Specimen] = deque(maxlen=MOST_SPECIMENS)
        self._travellers = Travellers()
        self._fresh = 0
        self._next_study = -math.inf

    @property
    def usual_height(self) -> float:
        return self.scale.usual_height if self.scale else 0.0

    def study(self, foreground: Foreground, time: float) -> None:
        """Take specimens, the less often the more there are, and refit when enough are new."""
        if time < self._next_study or not self._is_wanted:
            return
        wanted = SPECIMENS_PER_PICTURE if len(self._specimens) < MOST_SPECIMENS / 3 else 1
        self._next_study = time + 0.1 + 0.35 * len(self._specimens) / MOST_SPECIMENS
        blobs = foreground.blobs
        heights = blobs.heights
        whole = foreground.solid & ~blobs.touch_edge(foreground.mask.shape)
        usable = whole & (heights >= 1.3 * self._smallest) & (blobs.areas > THINNEST_PERSON * heights**2)
        candidates = np.flatnonzero(usable)
        candidates = candidates[np.argsort(-blobs.areas[candidates])[:MOST_CANDIDATES]]
        travelling = candidates[
            self._travellers.among(blobs.boxes[candidates], blobs.areas[candidates], time)
        ]
        for blob in self._random.permutation(travelling)[:wanted].tolist():
            self._specimens.append(Specimen.of(blobs, blob))
            self._fresh += 1
        if self._fresh >= max(3, len(self._specimens) / 4):
            self.refit()

    def refit(self) -> None:
        self._fresh = 0
        self.scale = self._fit() if self._specimens else None

    def report(self) -> dict[str, Any]:
        """In the frames' pixels: the height at a far and a near row, down the middle of the picture."""
        if self.scale is None:
            return {"heights": [], "specimens": len(self._specimens)}
        rows = np.unique(np.quantile([specimen.feet for specimen in self._specimens], (0.2, 0.95)).round())
        heights = self.scale.height_at(np.full_like(rows, self._canvas.width / 2), rows)
        return {
            "heights": (np.column_stack([rows, heights]) * self._canvas.factor).round(1).tolist(),
            "aspect": round(self.scale.aspect, 3),
            "specimens": len(self._specimens),
        }

    def _fit(self) -> Scale | None:
        x, feet, width, height, thickness, solidity = np.array([each[:-1] for each in self._specimens]).T
        single = (thickness < THICKEST_PERSON) & (width < WIDEST_PERSON * height)
        weights = height * np.where(single, 1.0, GROUP_WEIGHT * (solidity < RAGGED))
        if not single.any():
            return None
        places = np.column_stack([x, feet, np.ones_like(x)])
        is_stated = len(self._stated) > 0
        plane = (
            self._stated_plane()
            if is_stated
            else fit_plane(places, height, weights, self._canvas.height, self._random)
        )
        fitting = np.abs(misfit(plane, places, height)) < 1.5
        models = single & fitting
        # Whatever travels and doesn't fit counts against a scale. One in use has the benefit of the doubt.
        explained = min(height[fitting & (weights > 0)].sum(), 4 * height[models].sum()) / height.sum()
        if is_stated:
            models = models if models.any() else single
        elif models.sum() < FEWEST_SPECIMENS or explained < (0.1 if self.scale else LEAST_EXPLAINED):
            return None
        # Strides, bags and companions only ever widen a blob.
        aspect = float(np.quantile((width / height)[models], ASPECT_QUANTILE))
        small = np.quantile(height[models], 0.1, weights=height[models] ** 2, method="inverted_cdf")
        silhouette, occupancy = mean_silhouette(list(compress(self._specimens, models)), aspect)
        return Scale(
            plane=plane,
            least_height=max(self._smallest, REACH_BELOW * float(small)),
            usual_height=float(np.median(height[models])),
            # The focal length is taken to be the picture's width.
            foreshortening=1 / max(plane[1] * self._canvas.width, 1.0),
            aspect=aspect,
            thickness=float(np.median(thickness[models])),
            silhouette=silhouette,
            occupancy=occupancy,
        )

    def _stated_plane(self) -> Floats:
        rows, heights = self._stated.T
        return np.array([0, *np.polyfit(rows, heights, 1)] if np.ptp(rows) else [0, 0, heights.mean()])
