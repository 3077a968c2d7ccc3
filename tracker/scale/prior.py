"""The scale as a prior with an uncertainty: broad at first, and narrowed by the people who are found."""

import math
from typing import Any, NamedTuple

import numpy as np

from tracker.arrays import Floats
from tracker.picture import Canvas
from tracker.proposals.finder import DETAILED
from tracker.proposals.given import Look
from tracker.proposals.model import PERSON, Proposals
from tracker.scale.plane import fit_plane, log_ratios
from tracker.scale.settings import ScaleSettings
from tracker.shapes import poses_of

BROAD, NARROW = 0.7, 0.1
"""Deviations of log height: where nothing is known, and among adults on flat ground."""
MISFITS = 0.08
"""The share of people who are off the plane: children, the seated, whoever is on a stair."""
RARE_BELOW, PER_HALVING = 0.7, 3.0
"""Someone too small to show detail loses this score for each halving below this share of the usual height."""
LABEL_SHARE = 0.8
"""Of that loss, what the label takes too. A plain silhouette on a far slope should stay a person."""
PRIOR_WEIGHT = 0.5
"""How many people's worth the broad prior has."""
MOST_PEOPLE = 400
PLACE = 0.4
"""Someone counts again once they have moved this many of their heights."""


class Scale(NamedTuple):
    """On flat ground, height in the picture is linear in the position of the feet."""

    plane: Floats
    """Height = plane · (x, row of the feet, 1)."""
    deviation: float = BROAD
    usual_height: float = 0.0
    aspect: float = 0.4
    foreshortening: float = 1.0
    """Times a height: how fast a step toward the camera moves the feet, against a step sideways."""

    @property
    def trust(self) -> float:
        """From 0, where it says nothing, to 1."""
        return min(2 * ((NARROW / self.deviation) ** 2 - (NARROW / BROAD) ** 2), 1.0)

    def weigh(self, proposals: Proposals) -> Proposals:
        """With the log-odds of each person lowered as far as their height is unlikely there."""
        x, feet, _, height = poses_of(proposals.boxes).T
        misfit = log_ratios(self.plane, np.column_stack([x, feet, np.ones_like(x)]), height)
        variance = self.deviation**2 + (proposals.deviations[:, 1::2] ** 2).sum(axis=1) / height**2
        odds = np.log(MISFITS + (1 - MISFITS) * np.exp(-0.5 * misfit**2 / variance))
        odds *= 1 - self.deviation / BROAD
        odds -= self._rarity(height)
        label_odds = proposals.label_odds.copy()
        label_odds[:, PERSON] += LABEL_SHARE * odds * proposals.is_named
        return proposals._replace(
            scores=proposals.scores + odds * (proposals.labels == PERSON), label_odds=label_odds
        )

    def weigh_detected(self, look: Look) -> Look:
        """A detector boxes the seated and the half hidden as they show, so only rarity counts against it."""
        scores = look.proposals.scores - self._rarity(poses_of(look.proposals.boxes)[:, 3])
        return look._replace(proposals=look.proposals._replace(scores=scores))

    def _rarity(self, heights: Floats) -> Floats:
        """Toward the horizon the plane fits any scrap, so there the rarity of such small people must tell."""
        smallest = max(min(RARE_BELOW * self.usual_height, DETAILED), 1)
        return np.asarray(PER_HALVING * self.trust * np.maximum(np.log2(smallest / heights), 0))


UNKNOWN = Scale(np.array([0.0, 0.0, 1.0]))


class ScaleLearner:
    """Keeps the latest person seen at each place, so that someone who stands counts once."""

    def __init__(self, settings: ScaleSettings, canvas: Canvas, seed: int) -> None:
        self._stated = np.array(settings.heights).reshape(-1, 2) / canvas.factor
        self._is_learning = settings.learn and not settings.heights
        self._canvas = canvas
        self._random = np.random.default_rng(seed)
        self.clear()

    def clear(self) -> None:
        self._people: dict[tuple[int, int, int], list[float]] = {}
        self._fresh = 0
        self.scale = UNKNOWN
        if len(self._stated):
            rows, heights = self._stated.T
            plane = np.array([0, *np.polyfit(rows, heights, 1)] if np.ptp(rows) else [0, 0, heights.mean()])
            self.scale = self._scale(plane, NARROW, float(heights.mean()), UNKNOWN.aspect)

    def learn(self, boxes: Floats) -> None:
        """Take in the boxes of people. Those that the picture's edge cuts are left out."""
        if not self._is_learning:
            return
        is_whole = (boxes[:, :2] > 0).all(axis=1) & (
            boxes[:, 2:] < (self._canvas.width, self._canvas.height)
        ).all(axis=1)
        for pose in poses_of(boxes[is_whole]).tolist():
            octave = round(math.log2(pose[3]))
            step = PLACE * 2**octave
            place = octave, int(pose[0] / step), int(3 * pose[1] / step)
            self._fresh += self._people.pop(place, None) is None
            self._people[place] = pose
            if len(self._people) > MOST_PEOPLE:
                del self._people[next(iter(self._people))]
        if self._fresh > len(self._people) / 5:
            self._refit()

    def report(self) -> dict[str, Any]:
        """In the frames' pixels: the height at a far and a near row, down the middle of the picture."""
        if self.scale.deviation > (BROAD + NARROW) / 2:
            return {"heights": []}
        feet = [pose[1] for pose in self._people.values()]
        rows = np.unique(np.quantile(feet, (0.2, 0.95)).round() if feet else self._stated[:, 0])
        heights = np.maximum(self.scale.plane @ np.broadcast_arrays(self._canvas.width / 2, rows, 1), 1)
        return {
            "heights": (np.column_stack([rows, heights]) * self._canvas.factor).round(1).tolist(),
            "deviation": round(self.scale.deviation, 3),
            "aspect": round(self.scale.aspect, 3),
        }

    def _refit(self) -> None:
        self._fresh = 0
        x, feet, width, height = np.array(list(self._people.values())).T
        places = np.column_stack([x, feet, np.ones_like(x)])
        plane = fit_plane(places, height, height, self._canvas.height, self._random)
        # Half of a normal distribution lies within two thirds of a deviation.
        spread = max(1.5 * float(np.median(np.abs(log_ratios(plane, places, height)))), NARROW)
        variance = (len(x) * spread**2 + PRIOR_WEIGHT * BROAD**2) / (len(x) + PRIOR_WEIGHT)
        deviation = min(math.sqrt(variance), BROAD)
        self.scale = self._scale(plane, deviation, float(np.median(height)), float(np.median(width / height)))

    def _scale(self, plane: Floats, deviation: float, usual_height: float, aspect: float) -> Scale:
        # The focal length is taken to be the picture's width.
        return Scale(
            plane, deviation, usual_height, aspect, 1 / max(float(plane[1]) * self._canvas.width, 1.0)
        )
