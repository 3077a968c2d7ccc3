"""The level set's outlines may not get worse."""

import pytest

from benchmarks.refinement import crowd_iou, f_measure, photographs_iou, still_people_iou
from benchmarks.sequences import sequence


@pytest.mark.usefixtures("data")
def test_the_flow_betters_the_outlines_of_real_footage():
    clip = sequence("hall-monitor")
    with_flow = f_measure(clip, "particles")
    assert with_flow >= 0.93
    assert with_flow - f_measure(clip, "particles, flow off") >= 0.02


def test_each_outline_in_a_crowd_is_its_own_persons():
    assert crowd_iou("particles") >= 0.82


def test_people_who_never_move_are_outlined_from_their_boxes():
    assert still_people_iou() >= 0.86


@pytest.mark.usefixtures("data")
def test_real_objects_are_outlined_from_their_boxes():
    assert photographs_iou() >= 0.84
