import numpy as np
import pytest

from tracker.analytics.ground import Ground, check_ground, speeds

CORNERS = [(-2, 6), (3, 6), (3, 15), (-2, 15)]


def seen(x, y):
    """By a level camera, 4 m up."""
    return 320 + 500 * x / y, 100 + 500 * 4 / y


def points(places, east=0, north=0):
    return [(*seen(x, y), x + east, y + north) for x, y in places]


@pytest.mark.parametrize("origin", [(0, 0), (431_250, 5_411_700)])
def test_four_points_give_every_other_place_and_area(origin):
    ground = Ground(points(CORNERS, *origin))
    assert ground.locate(np.array([seen(5, 20)]))[0] - origin == pytest.approx([5, 20], abs=1e-3)
    assert ground.area([seen(*corner) for corner in CORNERS]) == pytest.approx(45, abs=0.01)
    assert (ground.misfit, ground.is_mirrored) == (None, False)


def test_the_sky_has_no_place():
    assert np.isnan(Ground(points(CORNERS)).locate(np.array([[320, 50], [320, 101]]))).all()


def test_a_fifth_point_shows_the_misfit():
    assert check_ground(points([*CORNERS, (0, 9)])) < 1e-3
    assert 0.05 < check_ground([*points(CORNERS), (*seen(0, 9), 0.5, 9)]) < 0.3


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (points(CORNERS[:3]), "4 to 100 points, not 3"),
        (points([*CORNERS[:3], (0, 6)]), "three of the four points of ground are in a row"),
        (points([*CORNERS[:3], (0, 6), (1, 6)]), "all but one"),
        (points([*CORNERS, CORNERS[1]]), "points 2 and 5"),
        ([(*seen(*at), *CORNERS[n]) for at, n in zip(CORNERS, (0, 1, 3, 2), strict=True)], "own point's"),
        ([*points([*CORNERS, (1, 12)]), (*seen(0, 9), 0, 13)], "no one plane"),
    ],
)
def test_points_that_define_no_plane_are_refused(faulty, message):
    with pytest.raises(ValueError, match=message):
        check_ground(faulty)


def test_speed_follows_the_times_and_not_the_swing_of_the_legs():
    times = np.delete(np.arange(100) / 25, [7, 30, 31])
    places = np.column_stack([1.2 * times + 0.1 * np.sin(4 * np.pi * times), 0.5 * times])
    assert speeds(times, places)[15:-15] == pytest.approx(1.3, abs=0.02)
    assert np.isnan(speeds(times[:1], places[:1])).all()
