"""How common people are before this camera, against other bodies, learned by EM (Saerens et al., 2002)."""

import math

import numpy as np

from tracker.proposals.model import OTHER, PERSON, Proposals

START = 3.0, 0.0, 2.0
"""The counts of each label that a camera starts with."""
MEMORY = 200
"""Proposals."""
BIAS = -1.0, 0.8
"""The least and most that is added to the log-odds of a person: enough to decide only doubtful shapes."""
WIDEST, PER_DOUBLING = 1.25, 4.0
"""Where people are the rarer kind, the bias grows for a box that is wider than this for its height."""


class LabelPrior:
    """A huddle of pigeons looks like people, and someone under a fisheye like a bird. The rest tell which."""

    def __init__(self) -> None:
        self._counts = np.array(START)

    def adjust(self, proposals: Proposals) -> Proposals:
        """Count in the likely `proposals`, and return them all under the new prior."""
        odds = np.exp(proposals.label_odds[proposals.scores > 0])
        self._counts = self._counts * (1 - 1 / MEMORY) ** len(odds) + (
            odds / odds.sum(axis=1, keepdims=True)
        ).sum(axis=0)
        bias = np.clip(math.log(self._counts[PERSON] / self._counts[OTHER]), *BIAS)
        widths, heights = (proposals.boxes[:, 2:] - proposals.boxes[:, :2]).T
        doubt = 1 + PER_DOUBLING * np.maximum(np.log2(widths / heights / WIDEST), 0) * (bias < 0)
        is_person = np.arange(len(START)) == PERSON
        return proposals._replace(label_odds=proposals.label_odds + np.outer(bias * doubt, is_person))
