from types import SimpleNamespace

import numpy as np

from pipelines.stream.health import RECENT_SECONDS, RecentHealth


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
    health, hours = RecentHealth(), np.arange(0, 6 * RECENT_SECONDS, 10).reshape(3, -1)
    assert feed(health, hours[0], is_stormy=False) == set()
    assert feed(health, hours[1], is_stormy=True) == {"unexplained_motion", "unseen_ground"}
    assert feed(health, hours[2], is_stormy=False) == set()
