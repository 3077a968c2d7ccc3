"""The four experiments of Silveira and Marques, on pictures that we render.

`python -m benchmarks.experiments` counts the seeds that come out right, and draws the manual's figure.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.data import CHECKOUT
from benchmarks.tables import table
from pipelines.config.loading import load_settings
from pipelines.stills.drawing import draw_evolving, draw_overlay
from tracker.picture_results import Segmentation
from tracker.segmentation import segment

WIDTH, HEIGHT = 400, 300
SEEDS = range(20)
FIGURE = CHECKOUT / "docs" / "images" / "contour-experiments.jpg"


class Rendering(NamedTuple):
    picture: np.ndarray
    truth: np.ndarray
    """Labels, from 1."""


class Sheet:
    """Paints shapes into a picture and its labels at once."""

    def __init__(self, ground: int, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self._shades = [ground]
        self._objects = [0]
        self._shapes = np.zeros((HEIGHT, WIDTH), np.uint8)
        self._taken: list[tuple[np.ndarray, float]] = []

    def free_places(self, count: int, radius: float) -> Iterator[np.ndarray]:
        """Random centres of circles that keep clear of the border and of all earlier ones."""
        while count:
            centre = self.random.uniform(radius + 4, (WIDTH - radius - 4, HEIGHT - radius - 4))
            if all(np.hypot(*(centre - other)) > radius + size + 4 for other, size in self._taken):
                self._taken.append((centre, radius))
                count -= 1
                yield centre

    def begin(self, shade: float, counted: bool = True) -> None:
        self._shades.append(int(shade))
        self._objects.append(max(self._objects) + 1 if counted else 0)

    def line(self, start: np.ndarray, end: np.ndarray, width: float) -> None:
        ends = (np.rint(point).astype(int).tolist() for point in (start, end))
        cv2.line(self._shapes, *ends, len(self._shades) - 1, round(width))

    def ellipse(self, centre: np.ndarray, radius: float, stretch: float = 1.0) -> None:
        box = tuple(centre), (2 * radius * stretch, 2 * radius / stretch), self.random.uniform(0, 180)
        cv2.ellipse(self._shapes, box, len(self._shades) - 1, cv2.FILLED)

    def photograph(self, noise: float = 5) -> Rendering:
        picture = cv2.GaussianBlur(np.array(self._shades, np.float32)[self._shapes], (0, 0), 0.8)
        picture += self.random.normal(0, noise, picture.shape)
        return Rendering(picture.clip(0, 255).astype(np.uint8), np.array(self._objects)[self._shapes])


def rods(seed: int) -> Rendering:
    sheet = Sheet(200, seed)
    for centre in sheet.free_places(21, 22):
        angle = sheet.random.uniform(0, np.pi)
        half = sheet.random.uniform(11, 17) * np.array([np.cos(angle), np.sin(angle)])
        sheet.begin(sheet.random.uniform(60, 110))
        sheet.line(centre - half, centre + half, 10)
    return sheet.photograph()


def pedestrians(seed: int) -> Rendering:
    """Silhouettes, as background subtraction leaves them."""
    sheet = Sheet(0, seed)
    for centre in sheet.free_places(4, 52):
        height, stride = sheet.random.uniform(75, 100), sheet.random.uniform(0.05, 0.17)
        sheet.begin(255)
        sheet.ellipse(centre - (0, 0.42 * height), 0.075 * height)
        sheet.line(centre - (0, 0.25 * height), centre, 0.23 * height)
        for side in (-1, 1):
            sheet.line(centre, centre + height * np.array([side * stride, 0.45]), 0.1 * height)
    return sheet.photograph(noise=0)


def halos(seed: int) -> Rendering:
    """Six disks, each within its halo."""
    sheet = Sheet(150, seed)
    for place in np.ndindex(3, 2):
        centre = (np.array(place) + 0.5) * (WIDTH / 3, HEIGHT / 2) + sheet.random.uniform(-8, 8, 2)
        sheet.begin(70)
        sheet.ellipse(centre, sheet.random.uniform(30, 52), sheet.random.uniform(1, 1.04))
        sheet.begin(230)
        sheet.ellipse(centre, 13)
    return sheet.photograph()


def cells(seed: int) -> Rendering:
    """With 25 specks, which must come out as outliers."""
    sheet = Sheet(205, seed)
    for centre in sheet.free_places(27, 18):
        sheet.begin(sheet.random.uniform(100, 135))
        sheet.ellipse(centre, sheet.random.uniform(13, 16), sheet.random.uniform(1, 1.12))
    for centre in sheet.free_places(25, 5):
        sheet.begin(90, counted=False)
        sheet.ellipse(centre, sheet.random.uniform(1.5, 3))
    return sheet.photograph()


class Experiment(NamedTuple):
    render: Callable[[int], Rendering]
    circles: int
    objects: int

    def run(self, seed: int, *presets: str, watch: Callable[..., None] | None = None) -> Segmentation:
        """The seed makes both the picture and the circles."""
        settings = load_settings(*presets, overrides=[f"seed={seed}", f"segment.circles={self.circles}"])
        return segment(self.render(seed).picture, settings, watch=watch)


EXPERIMENTS = {
    "rods": Experiment(rods, 100, 21),
    "pedestrians": Experiment(pedestrians, 10, 4),
    "halos": Experiment(halos, 50, 12),
    "cells": Experiment(cells, 120, 27),
}


def before_and_after(experiment: Experiment) -> np.ndarray:
    stages: list[list[np.ndarray]] = []
    found = experiment.run(0, "paper", watch=stages.append)
    picture = experiment.render(0).picture
    return np.vstack([draw_evolving(picture, stages[0], closed=True), draw_overlay(picture, found)])


def main() -> None:
    rows = []
    for name, experiment in EXPERIMENTS.items():
        right = [
            sum(len(experiment.run(seed, *presets).contours) == experiment.objects for seed in SEEDS)
            for presets in (["paper"], [])
        ]
        rows.append(
            [name, f"{experiment.circles} → {experiment.objects}", *(f"{n} of {len(SEEDS)}" for n in right)]
        )
    print(table(["Experiment", "Circles → objects", "Right with `paper`", "Right with no preset"], rows))
    FIGURE.parent.mkdir(exist_ok=True)
    cv2.imwrite(str(FIGURE), np.hstack([before_and_after(experiment) for experiment in EXPERIMENTS.values()]))


if __name__ == "__main__":
    main()
