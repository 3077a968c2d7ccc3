"""Real clips whose right answer is known without labels."""

import pytest

from pipelines import open_run
from pipelines.cli import main


@pytest.fixture
def boxes_in(data, tmp_path):
    def track(name):
        main(
            ["track", str(data / "footage" / name), "-q", "--no-video", "-o", str(tmp_path / "run")],
            standalone_mode=False,
        )
        return open_run(tmp_path / "run").boxes()

    return track


def test_six_visitors_who_stand_at_one_spot_get_six_ids(boxes_in):
    assert len(set(boxes_in("stand-and-leave.mp4").id)) == 6


def test_a_change_of_exposure_makes_no_track(boxes_in):
    assert len(boxes_in("brightness-change.avi").id) == 0


def test_shoppers_are_tracked_and_the_clock_above_them_is_not(boxes_in):
    boxes = boxes_in("shop-clock.mpg")
    assert len(set(boxes.id)) >= 2
    assert boxes.box[:, 1].min() > 20


def test_a_crowd_on_a_bare_floor_is_not_taken_for_a_moving_camera(boxes_in):
    boxes = boxes_in("crowd.mp4")
    assert len(set(boxes.frame)) == 341
    assert len(boxes.id) > 20 * 341
