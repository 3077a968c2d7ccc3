"""Who gets an old id back."""

import numpy as np
import pytest

from tracker.tracking.identity import Identities
from tracker.tracking.state import Contours


def person(x, time, height=60.0, luma=80):
    """Walking right at 30 pixels a second."""
    contour = Contours.at(np.array([[x, 100, 0.4 * height, height]]), time)
    contour.state[:, 4], contour.appearance[:] = 30, (luma, 128, 128, 1)
    return contour


@pytest.fixture
def identities():
    """Number 1 went out of sight at x = 50, at 10 s."""
    identities, first = Identities(forget_after=5), person(50, 10.0)
    first.id[:] = identities.assign(first)
    identities.went_missing(first)
    return identities


def test_someone_who_walks_on_gets_their_id_back_once(identities):
    assert [identities.assign(person(95, 12.0)) for _ in range(2)] == [1, 2]


@pytest.mark.parametrize(
    "newcomer",
    [
        pytest.param(person(400, 12.0), id="elsewhere"),
        pytest.param(person(95, 12.0, luma=200), id="in other clothes"),
        pytest.param(person(95, 12.0, height=30.0), id="half the size"),
        pytest.param(person(130, 17.0), id="too late"),
        pytest.param(person(50, 9.0), id="seen together"),
    ],
)
def test_anyone_else_gets_a_new_one(identities, newcomer):
    assert identities.assign(newcomer) == 2


def test_an_id_that_is_in_sight_again_is_not_given_away(identities):
    identities.found(np.array([1]))
    assert identities.assign(person(95, 12.0)) == 2


def test_ids_count_on_after_all_are_forgotten(identities):
    identities.forget_all()
    assert identities.assign(person(95, 12.0)) == 2
