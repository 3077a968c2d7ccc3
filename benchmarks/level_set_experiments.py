"""The experiments of Pan, Birdwell and Djouadi, on pictures that we render. The tests assert their results.

python -m benchmarks.level_set_experiments    # draws docs/images/level-set.jpg
"""

from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.data import CHECKOUT
from tracker.arrays import Bytes, Flags
from tracker.level_set.picture import segment_picture
from tracker.level_set.settings import LevelSetSettings

WIDTH, HEIGHT = 240, 180

PAPER = LevelSetSettings(region="means")
"""The paper's own region term."""

HALF_AN_AEROPLANE = [
    (88, 0),
    (70, 9),
    (22, 10),
    (-22, 68),
    (-40, 68),
    (-16, 10),
    (-58, 7),
    (-76, 30),
    (-88, 30),
]


class Experiment(NamedTuple):
    image: Bytes
    truth: Flags


def four_shapes(seed: int) -> Experiment:
    """Fig. 2: one curve must split into four."""
    shapes = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.circle(shapes, (65, 52), 26, 1, cv2.FILLED)
    cv2.rectangle(shapes, (145, 28), (200, 72), 1, cv2.FILLED)
    cv2.fillPoly(shapes, [np.array([(35, 152), (100, 152), (70, 102)])], 1)
    cv2.ellipse(shapes, (170, 128), (36, 17), -25, 0, 360, 1, cv2.FILLED)
    return _photograph(shapes, seed, blur=0.7, noise=10)


def blurred_star(seed: int) -> Experiment:
    """Fig. 3: an edge too soft to slow the curve, which only the region term can stop."""
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    offsets = (columns - WIDTH / 2) + 1j * (rows - HEIGHT / 2)
    star = np.abs(offsets) < 52 + 14 * np.cos(5 * np.angle(offsets))
    return _photograph(star.astype(np.uint8), seed, blur=4, noise=3)


def noisy_aeroplane(seed: int) -> Experiment:
    """Fig. 5: noise that is more than half the object's contrast."""
    half = np.array(HALF_AN_AEROPLANE)
    corners = np.concatenate([half, [(-80, 0)], half[:0:-1] * (1, -1)]) + np.array([WIDTH, HEIGHT]) // 2
    aeroplane = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.fillPoly(aeroplane, [corners], 1)
    return _photograph(aeroplane, seed, blur=0.7, noise=50)


def overlap(found: Flags, truth: Flags) -> float:
    """Intersection over union."""
    return float(np.count_nonzero(found & truth) / np.count_nonzero(found | truth))


def _photograph(shapes: Bytes, seed: int, blur: float, noise: float) -> Experiment:
    clean = cv2.GaussianBlur(170 - 90 * shapes.astype(np.float32), (0, 0), blur)
    noisy = clean + np.random.default_rng(seed).normal(0, noise, shapes.shape)
    return Experiment(np.clip(noisy, 0, 255).astype(np.uint8), shapes > 0)


def _strip(image: Bytes) -> Bytes:
    """The particle filter's curve at the start, twice on the way, and at the end."""
    masks: list[Flags] = []
    segment_picture(image, "particles", settings=PAPER, watch=masks.append)
    areas = np.array([mask.sum() for mask in masks])
    progress = (areas[0] - areas) / (areas[0] - areas[-1])
    panels = []
    for turn in (0, np.argmax(progress > 0.5), np.argmax(progress > 0.85), -1):
        panel = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
        borders, _ = cv2.findContours(masks[turn].astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        cv2.drawContours(panel, borders, -1, (0, 60, 255), 2)
        panels.append(cv2.copyMakeBorder(panel, 2, 2, 2, 2, cv2.BORDER_CONSTANT, value=(255, 255, 255)))
    return np.hstack(panels, dtype=np.uint8)


if __name__ == "__main__":
    strips = [_strip(render(0).image) for render in (four_shapes, blurred_star, noisy_aeroplane)]
    cv2.imwrite(str(CHECKOUT / "docs" / "images" / "level-set.jpg"), np.vstack(strips))
