"""Light, weather and knocks in rendered scenes make no tracks, and cost nobody their id."""

import pytest

from benchmarks.scenes import (
    Bump,
    Clock,
    Crate,
    Exposure,
    Infrared,
    Insect,
    LightsOn,
    Pan,
    Rain,
    Ripples,
    Scene,
    Shake,
    Walker,
)
from tests.following import follow

WALKER = Walker((0.5, -0.05, 0.75), (8, 0.95, 0.75))
DISTURBANCES = {
    "brighter": Exposure(start=4),
    "darker": Exposure(start=4, gain=0.5),
    "lights on": LightsOn(at=4),
    "infrared": Infrared(at=4),
    "shake": Shake(),
    "ripples": Ripples(),
    "clock": Clock(),
    "rain": Rain(),
    "insect": Insect(at=2),
}

pytestmark = pytest.mark.parametrize("online", [False, True], ids=["file", "camera"])


@pytest.mark.parametrize("name", DISTURBANCES)
def test_an_empty_scene_stays_empty(name, online):
    result = follow(Scene(effects=[DISTURBANCES[name]], seconds=8), online=online)
    assert not result.ids
    assert not result.events


@pytest.mark.parametrize("name", DISTURBANCES)
def test_a_walker_keeps_their_id(name, online):
    result = follow(Scene([WALKER], effects=[DISTURBANCES[name]], seconds=8), online=online)
    assert len(result.ids) == 1
    # In infrared these trousers are the grey of the ground, so only the upper half can be boxed.
    overlap = 0.25 if name == "infrared" else 0.4
    assert result.kept(1, start=2, overlap=overlap) > 0.85
    assert result.kept(1, start=6, overlap=overlap) == 1


@pytest.mark.parametrize("until", [2, 6])
def test_something_taken_away_leaves_no_track(until, online):
    result = follow(Scene(props=[Crate(0.5, 0.7, until=until)], seconds=9), online=online)
    assert not result.ids
    assert not result.tracker.estimate.step.foreground.mask.any()


def test_a_new_view_is_reported_and_working_within_two_seconds(online):
    result = follow(Scene([WALKER], effects=[Bump(at=4)], seconds=8), online=online)
    assert result.events == ["scene_changed"]
    assert len(result.ids) <= 2
    assert result.kept(1, start=6) > 0.9


def test_a_moving_camera_is_reported_and_not_answered_with_junk(online):
    result = follow(Scene(effects=[Pan(start=1, end=6)], seconds=10), online=online)
    assert result.events == ["scene_changed", "camera_moving", "camera_steady"]
    assert not result.ids
