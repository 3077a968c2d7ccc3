"""The scale starts by saying nothing, and narrows as people are found."""

import numpy as np
import pytest

from tracker.picture import Canvas
from tracker.proposals.model import Proposals
from tracker.scale.prior import ScaleLearner
from tracker.scale.settings import ScaleSettings
from tracker.shapes import boxes_of


def learner(**settings):
    return ScaleLearner(ScaleSettings(**settings), Canvas((640, 360), 10**6), seed=0)


def people(xs, feet, statures=1.0):
    heights = statures * (20 + 0.25 * np.array(feet, float))
    return boxes_of(np.column_stack([xs, feet, 0.4 * heights, heights]))


def penalties(scale):
    """For an adult, and for someone a third as tall."""
    boxes = people([300, 300], [200, 200], np.array([1, 1 / 3]))
    return scale.weigh(
        Proposals(boxes, np.ones((2, 4)), np.zeros(2), np.tile([0.0, -2, -2], (2, 1)), np.ones(2, bool))
    ).scores


def test_an_unknown_scale_says_nothing():
    unknown = learner()
    assert (unknown.scale.trust, *penalties(unknown.scale)) == (0, 0, 0)
    assert unknown.report() == {"heights": []}


def test_the_plane_is_learned_though_some_are_children():
    random, learning = np.random.default_rng(0), learner()
    statures = random.normal(1, 0.05, 100) * random.choice([1, 1, 1, 1, 0.6], 100)
    learning.learn(people(random.uniform(50, 590, 100), random.uniform(100, 340, 100), statures))
    rows, heights = np.transpose(learning.report()["heights"])
    assert heights == pytest.approx(20 + 0.25 * rows, rel=0.05)
    adult, tiny = penalties(learning.scale)
    assert tiny < -2 < -0.1 < adult


def test_someone_who_stands_counts_once():
    learning = learner()
    for _ in range(200):
        learning.learn(people([300], [200]))
    assert 0 < learning.scale.trust < 0.1


def test_stated_heights_hold_before_anyone_is_seen():
    adult, tiny = penalties(learner(heights=((100, 45), (300, 95))).scale)
    assert tiny < -2 < -0.1 < adult
