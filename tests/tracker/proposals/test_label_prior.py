"""The labels of what a camera has seen decide the shapes that could be either."""

import numpy as np
import pytest

from tracker.proposals.label_prior import LabelPrior
from tracker.proposals.model import OTHER, PERSON, Proposals


def proposal(person_odds, width=10.0):
    return Proposals(
        np.array([[0, 0, width, 20]]),
        np.ones((1, 4)),
        np.ones(1),
        np.array([[person_odds, -5, 0.0]]),
        np.ones(1, bool),
    )


@pytest.mark.parametrize(("usual", "label"), [(3, PERSON), (-3, OTHER)])
def test_a_doubtful_shape_is_what_the_others_were_and_a_clear_one_stays_itself(usual, label):
    prior = LabelPrior()
    for _ in range(30):
        prior.adjust(proposal(usual))
    assert [prior.adjust(proposal(odds)).labels[0] for odds in (-0.5, 0.5, 3, -3)] == [
        label,
        label,
        PERSON,
        OTHER,
    ]


@pytest.mark.parametrize(("usual", "label"), [(3, PERSON), (-3, OTHER)])
def test_a_wide_shape_is_a_person_only_where_people_are_common(usual, label):
    prior = LabelPrior()
    for _ in range(30):
        prior.adjust(proposal(usual))
    assert prior.adjust(proposal(2, width=40.0)).labels[0] == label
