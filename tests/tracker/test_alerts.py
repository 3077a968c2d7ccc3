"""Rules on scripted tracks, in a picture of 600×400 at 10 frames a second."""

import numpy as np
import pytest

from tracker.analytics.alerts import Alerts
from tracker.analytics.counter import Counter
from tracker.analytics.rules import Rule
from tracker.results import Event, Moment, Track

SIZE = 600, 400
LINES = {"gate": ((300, 0), (300, 400))}
ZONES = {"porch": ((200, 200), (400, 200), (400, 400), (200, 400)), "all": ((0, 0), (600, 0), SIZE, (0, 400))}


def walk(id, *stops, label="person", y=300, height=100):
    """Stops are (time, x). Gives the track by frame."""
    times, places = np.array(stops, float).T
    frames = range(round(times[0] * 10), round(times[-1] * 10) + 1)
    return {
        frame: Track(
            id, (np.interp(frame / 10, times, places) - 20, y - height, 40, height), (), 1, label=label
        )
        for frame in frames
    }


def alerts_of(rule, *walks, events=()):
    counter = Counter(LINES, ZONES, SIZE)
    alerts, raised = Alerts({"it": rule}, counter), []
    for frame in range(max(map(max, walks)) + 1):
        tracks = tuple(tracks[frame] for tracks in walks if frame in tracks)
        told = tuple(event for event in events if round(event.time * 10) == frame)
        moment = alerts.update(counter.update(Moment(frame / 10, tracks, told)))
        raised += [event for event in moment.events if event.kind == "alert"]
    return raised


def who_and_when(rule, *walks, **options):
    return [(alert.details["track"], alert.time) for alert in alerts_of(rule, *walks, **options)]


def test_an_arrival_is_told_at_once_with_its_box():
    [alert] = alerts_of(Rule(zone="porch"), walk(1, (0, 100), (4, 500)))
    box = [190, 200, 40, 100]
    details = {"alert": "it", "track": 1, "label": "person", "box": box, "zone": "porch", "dwell": 0}
    assert (alert.time, alert.details) == (1.1, details)


def test_one_visit_is_one_alert_however_the_track_flickers():
    hovering = walk(1, (0, 150), (1, 230), (2, 170), (3, 230), (4, 300))
    found_again, piece_of_them = walk(2, (8, 320), (30, 320)), walk(3, (12, 322), (14, 322), height=50)
    assert who_and_when(Rule(zone="porch"), hovering, found_again, piece_of_them) == [(1, 0.8)]


def test_a_runner_who_is_lost_and_found_further_on_is_the_same():
    assert len(alerts_of(Rule(zone="all"), walk(1, (0, 50), (1, 250)), walk(2, (2, 450), (2.5, 550)))) == 1


def test_each_of_several_visitors_is_told_unless_the_rule_cools_down():
    walks = [walk(n + 1, (start, 100), (start + 4, 500)) for n, start in enumerate((0, 0.8, 6))]
    assert [track for track, _ in who_and_when(Rule(zone="porch"), *walks)] == [1, 2, 3]
    assert [track for track, _ in who_and_when(Rule(zone="porch", cooldown=5), *walks)] == [1, 3]


def test_someone_who_comes_in_where_another_has_left_is_new():
    assert len(alerts_of(Rule(zone="all"), walk(1, (0, 300), (2, 595)), walk(2, (4, 590), (6, 300)))) == 2


def test_someone_who_follows_another_through_a_zone_is_new():
    first, second = walk(1, (0, 300), (2, 300), (4, 450)), walk(2, (7, 380), (9, 300))
    assert len(alerts_of(Rule(zone="porch"), first, second)) == 2


def test_loitering_is_timed_across_a_change_of_id_and_a_passer_by_raises_nothing():
    passing, first, second = (
        walk(1, (0, 100), (4, 500)),
        walk(2, (20, 300), (26, 300)),
        walk(3, (28, 310), (50, 310)),
    )
    assert who_and_when(Rule(zone="porch", after=10), passing, first, second) == [(3, 30)]


def test_someone_whom_the_tracker_let_go_for_keeping_still_is_not_new_when_they_stir():
    let_go = Event("zone_left", 7, {"track": 1, "zone": "porch", "reason": "still"})
    walks = walk(1, (0, 300), (2, 300)), walk(2, (60, 300), (63, 500))
    assert len(alerts_of(Rule(zone="porch"), *walks, events=[let_go])) == 1


@pytest.mark.parametrize(("label", "count"), [("vehicle", 1), ("car", 1), ("bus", 0), ("person", 0)])
def test_a_detectors_car_is_also_a_vehicle(label, count):
    assert len(alerts_of(Rule(zone="all", label=label), walk(1, (0, 100), (4, 500), label="car"))) == count


def test_a_label_must_hold():
    car = (
        walk(1, (0, 100), (4, 500), label="vehicle")
        | walk(1, (0, 100), (0.2, 120))
        | walk(1, (2, 300), (2.5, 350))
    )
    assert not alerts_of(Rule(zone="all"), car)
    assert len(alerts_of(Rule(zone="all", label="Vehicle"), car)) == 1


def test_someone_too_close_to_show_their_feet_is_in_a_zone_at_the_edge():
    assert len(alerts_of(Rule(zone="porch"), walk(1, (0, 300), (1, 300), y=700, height=650))) == 1


@pytest.mark.parametrize(("direction", "told"), [("right", [1]), ("left", [1, 2]), (None, [1, 2])])
def test_a_line_tells_of_its_direction_once_for_someone_who_dithers(direction, told):
    dithering = walk(1, (0, 250), (1, 350), (2, 250), (3, 350), (4, 250))
    alerts = alerts_of(Rule(line="gate", direction=direction), dithering, walk(2, (5, 400), (7, 200)))
    assert [alert.details["track"] for alert in alerts] == told
    assert alerts[0].details["direction"] == (direction or "right")


def test_a_crossing_waits_for_the_label_of_a_new_track():
    assert who_and_when(Rule(line="gate"), walk(1, (0, 290), (1, 490))) == [(1, 0.4)]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (Rule(), "either a zone or a line"),
        (Rule(zone="porsh"), "needs a zone called 'porsh'; there is only 'porch', 'all'"),
        (Rule(line="gate", direction="down"), "crossed right and left"),
        (Rule(line="gate", after=5), "only a zone"),
        (Rule(zone="porch", direction="up"), "only a line"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(rule, words):
    with pytest.raises(ValueError, match=words):
        alerts_of(rule, walk(1, (0, 0), (1, 1)))
