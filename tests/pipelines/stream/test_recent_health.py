from types import SimpleNamespace

import numpy as np

from pipelines.stream.health import RecentHealth
from tracker.health import MOST_STRETCHES, RECENT


def feed(health, times, is_stormy):
    """A storm is foreground in half of the picture, which no track explains."""
    mask = np.zeros((32, 32), np.uint8)
    mask[:16] = 255 * is_stormy
    for time in times:
        step, contours = (
            SimpleNamespace(foreground=SimpleNamespace(mask=mask)),
            SimpleNamespace(moved_at=np.empty(0)),
        )
        estimate = SimpleNamespace(step=step, contours=contours, occupied=np.empty((0, 4)))
        health.add(SimpleNamespace(estimate=estimate), time)
    return set(health.report()["doubts"])


def test_a_good_day_hides_no_bad_night_and_a_bad_night_is_forgotten():
    health, hours = RecentHealth(), np.arange(0, 6 * RECENT, 10).reshape(3, -1)
    assert feed(health, hours[0], is_stormy=False) == set()
    assert feed(health, hours[1], is_stormy=True) == {"unexplained_motion", "unseen_ground"}
    assert feed(health, hours[2], is_stormy=False) == set()


def test_a_segment_has_only_its_own_bad_minutes_by_its_own_times():
    health = RecentHealth()
    feed(health, [0], is_stormy=False)
    for minutes, is_stormy in (range(30), False), (range(30, 32), True), (range(32, 60), False):
        feed(health, range(60 * minutes.start + 2, 60 * minutes.stop + 2, 2), is_stormy)
    assert health.of_segment(origin=1500)["doubted"] == {"unexplained_motion": [[300, 420]]}
    assert list(health.of_segment(origin=1500)["doubts"]) == ["unexplained_motion"]
    assert health.of_segment(origin=2000)["doubts"] == {}


def test_past_the_most_stretches_the_closest_are_joined():
    health, minutes = RecentHealth(), 2 * MOST_STRETCHES + 50
    for minute in range(minutes):
        feed(health, [60 * minute + 30, 60 * minute + 60][minute == 0 :], is_stormy=minute % 2)
    stretches = health.of_segment(origin=0)["doubted"]["unexplained_motion"]
    assert (len(stretches), stretches[0][0], stretches[-1][1]) == (MOST_STRETCHES, 60, 60 * minutes)
