import numpy as np
import pytest

from pipelines.live.timing import Pace, Timeline


def placed(stamps, arrivals):
    timeline = Timeline()
    return np.array([timeline.place(*pair) for pair in zip(stamps, arrivals, strict=True)])


def test_network_jitter_does_not_reach_the_times():
    stamps = np.arange(500) / 25
    arrivals = np.maximum.accumulate(1000 + stamps + np.random.default_rng(0).exponential(0.03, 500))
    assert np.diff(placed(stamps, arrivals))[50:] == pytest.approx(0.04, abs=0.01)


@pytest.mark.parametrize("speed", [0.999, 1.001])
def test_a_drifting_camera_clock_is_held_to_ours(speed):
    arrivals = np.arange(50_000) / 25
    assert np.abs(placed(arrivals * speed, arrivals) - arrivals).max() < 0.01


@pytest.mark.parametrize("jump", [-3600, 3600])
def test_timestamps_that_jump_give_real_elapsed_time(jump):
    arrivals = np.arange(100) / 10
    assert placed(arrivals + jump * (arrivals > 5), arrivals) == pytest.approx(arrivals, abs=0.001)


def test_pictures_that_were_held_up_keep_the_times_at_which_they_were_taken():
    stamps = np.arange(100) / 10
    arrivals = np.where((stamps > 3) & (stamps < 6), 6, stamps)
    assert placed(stamps, arrivals) == pytest.approx(stamps, abs=0.01)


def test_a_camera_clock_that_stood_still_is_caught_up_with():
    stamps = np.arange(100) / 10
    arrivals = stamps + 3 * (stamps > 3)
    assert placed(stamps, arrivals)[45:] == pytest.approx(arrivals[45:], abs=0.01)


def test_times_rise_even_in_a_burst_without_timestamps():
    assert (np.diff(placed([None] * 5, [7.0] * 5)) > 0).all()


def test_footage_is_released_as_it_was_filmed_and_slips_when_it_is_late():
    pace = Pace(longest_pause=4)
    assert [pace.due(0, now=100), pace.due(0.5, now=100.1)] == [100, 100.5]
    assert [pace.due(1, now=110), pace.due(1.5, now=110)] == [110, 110.5]
    assert pace.due(9000, now=111) == 111
