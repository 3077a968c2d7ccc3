"""The renders, and the targets that are made from them. `.ci/run` runs a few steps of the training itself."""

from collections import Counter

import numpy as np
import pytest

from tracker.proposals.encoding import HEAT, REACH, STRIDE
from tracker.results import LABELS
from training.renders import Subject, render
from training.targets import COUNTS, targets_for


def test_one_seed_gives_one_render():
    assert np.array_equal(render(3).planes, render(3).planes)
    assert not np.array_equal(render(3).planes, render(4).planes)


def test_renders_hold_every_label_and_have_foreground_in_their_boxes():
    labels = Counter()
    for planes, subjects in map(render, range(40)):
        assert np.isfinite(targets_for(subjects)).all()
        for subject in (subject for subject in subjects if subject.shown > 0.3):
            left, top, right, bottom = subject.clipped.astype(int)
            assert (planes[top : bottom + 1, left : right + 1, 0] >= 128).any()
            labels[subject.label] += 1
    assert set(labels) == set(LABELS)


def test_the_peak_of_a_target_gives_its_box_back():
    box = np.array([30.0, 20, 48, 65])
    targets = targets_for([Subject("vehicle", box, box, 0.5)])
    ((label, row, column),) = np.argwhere(targets[HEAT] == 1)
    reach = np.exp(targets[REACH, row, column]) * (-1, -1, 1, 1)
    assert LABELS[label] == "vehicle"
    assert (np.tile([column, row], 2) + 0.5 + reach) * STRIDE == pytest.approx(box, abs=1e-3)


@pytest.mark.parametrize(
    ("height", "shown", "is_excused"), [(100, 0.5, False), (62, 0.5, True), (40, 0.1, True)]
)
def test_someone_too_large_must_not_be_found_and_a_doubtful_one_may(height, shown, is_excused):
    box = np.array([30.0, 10, 50, 10 + height])
    targets = targets_for([Subject("person", box, box, shown)])
    assert not targets[HEAT].any()
    assert (targets[COUNTS] == 0).any() == is_excused
