"""How support, motion and proposals move a contour's scores, and which proposals match or start one."""

from types import SimpleNamespace

import numpy as np
import pytest

from tracker.proposals.model import OTHER, PERSON, VEHICLE, Proposals
from tracker.shapes import poses_of
from tracker.tracking import association, lifecycle, motion
from tracker.tracking.initiator import _unexplained
from tracker.tracking.state import Contours
from tracker.tracking.support import Support

BOX, FAR = (100.0, 50, 140, 150), (300.0, 50, 340, 150)
SHOWING, HIDDEN, ABSENT = (1, 1, 0.9, 0.9), (1, 0, 0, 0), (1, 1, 0, 0)


def contours_at(*boxes, id=0, label=PERSON):
    contours = Contours.at(poses_of(np.array(boxes, float).reshape(-1, 4)), 0.0)
    contours.id[:], contours.label_odds[:] = id, np.where(np.arange(3) == label, 0, -2)
    motion.start(contours)
    return contours


def proposed(*boxes, score=2.0, label=PERSON, is_named=True):
    count, odds = len(boxes), np.where(np.arange(3) == label, 0, -2.0)
    corners = np.array(boxes, float).reshape(-1, 4)
    return Proposals(
        corners,
        np.ones((count, 4)),
        np.full(count, score),
        np.tile(odds, (count, 1)),
        np.full(count, is_named),
    )


def observed(contours, shares=SHOWING, strokes=0.9):
    _, in_sight, _, its_own = (table := np.tile(np.array(shares, float), (len(contours), 1))).T
    fit = SimpleNamespace(
        shares=table, in_sight=in_sight, its_own=its_own, stroke_support=np.full(len(contours), strokes)
    )
    return fit, Support.of(contours, fit, smallest=10, time=0.0)


def seconds_to_die(shares, strokes=0.0):
    contours = contours_at(BOX, id=1)
    contours.existence[:] = lifecycle.CERTAIN
    for tenths in range(1, 100):
        lifecycle.add_support(contours, *observed(contours, shares, strokes), 0.1)
        if not lifecycle.are_alive(contours)[0]:
            return tenths / 10
    return np.inf


def test_a_contour_outlasts_being_hidden_longer_than_being_absent():
    assert seconds_to_die(ABSENT) < 1 < seconds_to_die(HIDDEN) < 3 < seconds_to_die(SHOWING, strokes=0.9)


def test_foreground_with_the_edges_of_a_ghost_supports_nobody():
    assert seconds_to_die(SHOWING, strokes=-0.5) < 3


@pytest.mark.parametrize(
    ("shift", "is_confirmed"),
    [
        pytest.param(lambda n: (8 * n, 0, 8 * n, 0), True, id="travelling"),
        pytest.param(lambda n: (0, 0, 0, 0), False, id="still"),
        pytest.param(lambda n: (20 * (n % 2), 0, 20 * (n % 2), 0), False, id="swaying"),
        pytest.param(lambda n: (0, 0, 8 * n, 0), False, id="growing"),
    ],
)
def test_without_a_proposal_only_travel_confirms(shift, is_confirmed):
    contours = contours_at(BOX, label=OTHER)
    for n in range(40):
        contours.state[:, :4] = poses_of(np.add([BOX], shift(n)))
        fit, support = observed(contours)
        lifecycle.add_support(contours, fit, support, 0.1)
        contours.anchor[support.has_moved] = contours.boxes[support.has_moved]
    assert (contours.existence[0] > lifecycle.CONFIRMED) == is_confirmed


@pytest.mark.parametrize(
    ("label", "box", "support"),
    [(PERSON, (110, 60, 130, 100), 0), (PERSON, (110, 160, 130, 200), 1), (OTHER, (110, 160, 130, 200), 0)],
)
def test_what_may_be_a_part_or_a_reflection_has_no_support(label, box, support):
    assert observed(contours_at(BOX, box, label=label))[1].share == pytest.approx([1, support])


def test_proposals_change_a_label_and_make_it_sure():
    contours = contours_at(BOX, id=1)
    fit, support = observed(contours)
    for _ in range(12):
        lifecycle.add_proposals(
            contours, fit, support, proposed(BOX, label=VEHICLE), np.array([0]), np.array([0.3])
        )
    assert contours.labels[0] == VEHICLE
    assert lifecycle.are_sure(contours, support)[0]


@pytest.mark.parametrize(("strokes", "is_alive", "label"), [(0.9, True, OTHER), (0.0, False, PERSON)])
def test_misses_cost_the_label_of_what_is_there_and_the_life_of_what_is_not(strokes, is_alive, label):
    contours = contours_at(BOX, id=1)
    for _ in range(30):
        lifecycle.add_proposals(
            contours, *observed(contours, strokes=strokes), proposed(), np.zeros(0, int), np.array([0.3])
        )
    assert (lifecycle.are_alive(contours)[0], contours.labels[0]) == (is_alive, label)


def test_each_contour_matches_one_proposal_and_mere_motion_none():
    contours = contours_at(BOX, FAR, (500, 50, 540, 150))
    proposals = Proposals.joined(
        [
            proposed(np.add(FAR, 8), np.add(BOX, 5), np.add(BOX, 12)),
            proposed((500, 50, 540, 150), is_named=False),
        ]
    )
    assert np.array_equal(association.match(contours, proposals, (360, 640)), [(0, 1), (1, 0)])


def test_a_contour_whose_place_is_in_doubt_matches_further_away():
    contours, beside = contours_at(BOX), proposed(np.add(BOX, (45, 0, 45, 0)))
    assert not len(association.match(contours, beside, (360, 640))[0])
    contours.covariance[0, 0, 0] = 40**2
    assert len(association.match(contours, beside, (360, 640))[0]) == 1


def test_a_proposal_pulls_a_contour_off_half_a_person():
    contours = contours_at((100, 50, 140, 100))
    motion.correct_by_proposals(contours, np.array([0]), proposed(BOX), np.ones(1))
    assert contours.boxes[0] == pytest.approx(BOX, abs=3)


def test_motion_starts_one_contour_and_only_where_there_is_no_other():
    apart = 500, 50, 540, 150
    proposals = Proposals.joined(
        [proposed(BOX, FAR, apart, apart, score=0, label=OTHER), proposed(FAR), proposed(apart, score=-5)]
    )
    assert _unexplained(contours_at(BOX).poses, proposals).tolist() == [4, 2]
