import tracemalloc

import numpy as np
import pytest

from tracker.analytics.counter import PATIENCE, Counter
from tracker.analytics.counts import Counts, LabelCounts
from tracker.analytics.geometry import Zone
from tracker.analytics.settings import CountingSettings
from tracker.results import Event, Moment, Track

SIZE = (400, 300)
DOOR = {"door": ((200, 100), (200, 200))}
TILL = {"till": ((100, 100), (200, 100), (200, 200), (100, 200))}


def person(id, x, y, height=100, label="person"):
    return Track(id, (x - 15, y - height, 30, height), (), 1.0, label=label)


def follow(counter, path, height=100):
    """The events of one person whose feet take the path at ten frames a second."""
    moments = (Moment(step / 10, (person(1, x, y, height),)) for step, (x, y) in enumerate(path))
    return [event for moment in moments for event in counter.update(moment).events]


def straight(start, end, steps=50):
    return np.linspace(start, end, steps).tolist()


def directions(events):
    return [event.details["direction"] for event in events]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("ends", "there", "back"),
    [(((200, 100), (210, 200)), "right", "left"), (((150, 160), (250, 140)), "down", "up")],
)
def test_directions_are_named_as_they_look_whichever_end_comes_first(ends, there, back, order):
    counter = Counter({"door": ends[::order]}, {}, SIZE)
    out = straight((150, 100), (250, 200))
    assert directions(follow(counter, out + out[::-1] + out)) == [there, back, there]
    assert counter.counts.crossings == {"door": {there: 2, back: 1}}


def test_hovering_on_a_line_and_then_crossing_counts_once():
    hover = [(200 + 5 * (-1) ** step, 150) for step in range(100)]
    path = straight((150, 150), (200, 150)) + hover + straight((200, 150), (250, 150))
    assert directions(follow(Counter(DOOR, {}, SIZE), path)) == ["right"]


def test_stepping_on_a_line_and_turning_back_is_no_crossing():
    out = straight((150, 150), (205, 150))
    assert follow(Counter(DOOR, {}, SIZE), out + out[::-1]) == []


def test_the_margin_grows_with_the_person():
    path = straight((150, 150), (210, 150))
    assert len(follow(Counter(DOOR, {}, SIZE), path, height=100)) == 1
    assert len(follow(Counter(DOOR, {}, SIZE), path, height=200)) == 0


def test_going_round_the_end_is_no_crossing_but_coming_back_through_is():
    path = straight((150, 210), (250, 210)) + straight((250, 150), (150, 150))
    assert directions(follow(Counter(DOOR, {}, SIZE), path)) == ["left"]


def test_a_line_crossed_in_one_long_step_counts():
    assert directions(follow(Counter(DOOR, {}, SIZE), [(100, 50), (300, 250)])) == ["right"]


def test_a_visit_has_an_entry_an_exit_and_a_dwell():
    counter = Counter({}, TILL, SIZE)
    entry, exit = follow(counter, straight((50, 150), (250, 150), steps=101))
    assert (entry.kind, entry.details["occupancy"]) == ("zone_entered", 1)
    assert (exit.kind, exit.details["occupancy"]) == ("zone_left", 0)
    assert exit.details["dwell"] == pytest.approx(5.0, abs=0.1)
    assert (counter.counts.entries, counter.counts.occupancy) == ({"till": 1}, {"till": 0})


def test_hovering_on_a_border_is_one_visit():
    counter = Counter({}, TILL, SIZE)
    follow(counter, straight((150, 150), (200, 150)) + [(200 + 5 * (-1) ** step, 150) for step in range(99)])
    assert (counter.counts.entries, counter.counts.occupancy) == ({"till": 1}, {"till": 1})


def test_a_zone_narrower_than_the_margin_can_be_entered():
    counter = Counter({}, {"mat": ((100, 150), (300, 150), (300, 160), (100, 160))}, SIZE)
    follow(counter, straight((200, 100), (200, 200)), height=300)
    assert counter.counts.entries == {"mat": 1}


def test_a_track_that_ends_in_a_zone_leaves_it():
    counter = Counter({}, TILL, SIZE)
    follow(counter, [(150, 150)] * 31)
    before = counter.counts
    *_, exit = counter.update(Moment(4.0, (), (Event("track_ended", 4.0, {"track": 1}),))).events
    assert exit == Event(
        "zone_left",
        4.0,
        {"zone": "till", "track": 1, "label": "person", "occupancy": 0, "dwell": 3.0, "reason": "lost"},
    )
    assert before.occupancy == {"till": 1}


def test_a_vehicle_is_counted_apart_from_the_people():
    counter, events = Counter(DOOR, TILL, SIZE), []
    for time, x in enumerate([250, 150]):
        tracks = person(1, 150, 150), person(2, x, 150, label="vehicle")
        events += counter.update(Moment(time, tracks)).events
    assert [(e.kind, e.details["label"], e.details.get("occupancy")) for e in events] == [
        ("zone_entered", "person", 1),
        ("line_crossed", "vehicle", None),
        ("zone_entered", "vehicle", 1),
    ]
    vehicles = LabelCounts({"door": {"right": 0, "left": 1}}, {"till": 1}, {"till": 1})
    people = {"door": {"right": 0, "left": 0}}, {"till": 1}, {"till": 1}
    assert counter.counts == Counts(*people, {"vehicle": vehicles})


def test_a_tracks_counts_follow_its_label_to_its_end():
    counter = Counter(DOOR, TILL, SIZE)
    for time, x in enumerate([250, 150]):
        counter.update(Moment(time, (person(1, x, 150, label="other"),)))
    earlier = counter.counts
    counter.update(Moment(2, (person(1, 150, 150),)))
    assert counter.counts == Counts({"door": {"right": 0, "left": 1}}, {"till": 1}, {"till": 1})
    assert (earlier.occupancy, earlier.others["other"].occupancy) == ({"till": 0}, {"till": 1})

    (exit,) = counter.end([Event("track_ended", 3, {"track": 1, "label": "other"})])
    assert (exit.details["label"], exit.details["occupancy"]) == ("other", 0)
    others = {"other": LabelCounts({"door": {"right": 0, "left": 1}}, {"till": 1}, {"till": 0})}
    assert counter.counts == Counts({"door": {"right": 0, "left": 0}}, {"till": 0}, {"till": 0}, others)


def test_a_short_gap_keeps_a_visit_and_a_long_one_ends_it():
    counter = Counter({}, TILL, SIZE)
    inside = [(1, 150, 150, 100, "person")]
    assert len(counter.advance(0, inside)) == 1
    assert counter.advance(1, []) == counter.advance(2, inside) == []
    assert [event.details["dwell"] for event in counter.advance(3 + PATIENCE, [])] == [2]
    assert counter.finish() == []


@pytest.mark.parametrize("seed", range(5))
def test_skipping_distant_borders_misses_nothing(seed):
    path = 150 + 140 * np.sin(np.random.default_rng(seed).normal(0, 0.1, (3000, 2)).cumsum(axis=0))
    counter = Counter({"across": ((0, 140), (400, 140))}, TILL, SIZE, CountingSettings(margin=0))
    follow(counter, path.tolist())
    below = (path[:, 1] > 140).astype(int)
    inside = np.r_[0, ((path > 100) & (path < 200)).all(axis=1)]
    expected = {"down": (np.diff(below) == 1).sum(), "up": (np.diff(below) == -1).sum()}
    assert counter.counts.crossings["across"] == expected
    assert counter.counts.entries["till"] == (np.diff(inside) == 1).sum() > 0


def test_memory_stays_flat_as_people_come_and_go():
    counter = Counter(DOOR, TILL, SIZE)
    tracemalloc.start()
    for frame in range(10_000):
        counter.advance(frame / 5, [(frame // 10, 150 + frame % 10 * 10, 150, 100, "person")])
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert counter.counts.crossings["door"]["right"] == 1000
    assert held < 50_000


@pytest.mark.parametrize(
    ("lines", "zones", "message"),
    [
        ({"far": [[500, 10], [600, 10]]}, {}, "outside the 400×300 picture: line 'far'"),
        ({"corner": [[-50, 10], [10, -50]]}, {}, "picture: line 'corner'"),
        ({}, {"far": [[0, 400], [50, 400], [50, 500]]}, "picture: zone 'far'"),
        ({"dot": [[5, 5], [5, 5]]}, {}, "line 'dot' begins and ends at the same point"),
        ({"bent": [[5, 5], [9, 9], [1, 7]]}, {}, "line 'bent' needs two points, not 3"),
        ({"flat": [5, 5, 9, 9]}, {}, "line 'flat' must be a list"),
        ({"odd": [[5, float("nan")], [9, 9]]}, {}, "line 'odd' must be a list"),
        ([[5, 5], [9, 9]], {}, "each line needs a name"),
        ({}, {"thin": [[5, 5], [9, 9]]}, "zone 'thin' needs three points or more, not 2"),
        ({}, {"flat": [[1, 1], [2, 2], [3, 3]]}, "zone 'flat' encloses nothing"),
    ],
)
def test_a_faulty_line_or_zone_is_named(lines, zones, message):
    with pytest.raises(ValueError, match=message):
        Counter(lines, zones, SIZE)


def test_lines_and_zones_may_reach_past_the_edge():
    everything = {"all": [[-9, -9], [999, -9], [999, 999], [-9, 999]]}
    counter = Counter({1: [[200, -50], [200, 900]]}, everything, SIZE)
    follow(counter, straight((150, 150), (250, 150)))
    assert (counter.counts.crossings["1"]["right"], counter.counts.entries["all"]) == (1, 1)


@pytest.mark.parametrize("names", [{"right": "in", "left": "out"}, {"up": "in", "down": "out"}])
def test_directions_can_be_named_by_any_heading_that_crosses_the_line(names):
    settings = CountingSettings(directions={"door": names, "gone": {"up": "in"}})
    counter = Counter({"door": ((180, 100), (220, 200))}, {}, SIZE, settings)
    (event,) = follow(counter, straight((150, 150), (250, 150)))
    assert (event.details["direction"], event.details["heading"]) == ("in", "right")
    assert counter.counts.crossings == {"door": {"in": 1, "out": 0}}
    assert [counter.lines[0].direction_of(word) for word in ("left", "out")] == ["out", "out"]


@pytest.mark.parametrize(
    ("names", "message"),
    [({"up": "in"}, "'door' is crossed right and left, not 'up'"), ({"left": "right"}, "both directions")],
)
def test_names_that_fit_no_direction_are_refused(names, message):
    with pytest.raises(ValueError, match=message):
        Counter(DOOR, {}, SIZE, CountingSettings(directions={"door": names}))


def test_whoever_walks_out_of_the_picture_leaves_its_zones_at_once():
    counter = Counter({}, {"side": ((300, 0), (400, 0), (400, 300), (300, 300))}, SIZE)
    follow(counter, straight((250, 150), (395, 150), steps=31))
    assert counter.advance(3.3, []) == []
    (exit,) = counter.advance(3.6, [])
    assert (exit.details["reason"], counter.counts.occupancy) == ("edge", {"side": 0})
    assert [event.kind for event in counter.advance(5, [(1, 390, 150, 100, "person")])] == ["zone_entered"]
    assert [event.details["reason"] for event in counter.finish()] == ["stopped"]


def test_whoever_stays_until_they_are_part_of_the_scene_is_not_said_to_have_walked_out():
    counter = Counter({}, TILL, SIZE)
    follow(counter, straight((50, 150), (150, 150)) + [(150, 150), (153, 151)] * 1500)
    (exit,) = counter.end([Event("track_ended", 310, {"track": 1})])
    assert exit.details["reason"] == "still"
    assert follow(counter, straight((150, 150), (250, 150)))[-1].details["reason"] == "walked"


def test_a_line_or_zone_drawn_to_the_pictures_edge_takes_in_feet_below_it():
    lines = {"to the edge": ((200, 100), (200, 297)), "short": ((210, 100), (210, 280))}
    counter = Counter(lines, {"porch": ((250, 200), (350, 200), (350, 298), (250, 298))}, SIZE)
    follow(counter, straight((100, 380), (300, 380)), height=300)
    assert [ways["right"] for ways in counter.counts.crossings.values()] == [1, 0]
    assert counter.counts.occupancy == {"porch": 1}


@pytest.mark.parametrize(
    "corners",
    [
        ((250, 200), (350, 200), (350, 310), (250, 310)),
        ((250, 200), (350, 200), (350, 298), (300, 299), (250, 298)),
        ((250, 200), (350, 200), (330, 330), (240, 295)),
    ],
    ids=["past the edge", "with a corner on it", "slanted"],
)
def test_however_a_zone_meets_the_lower_edge_it_goes_on_below(corners):
    zone = Zone("porch", corners, SIZE)
    assert zone.depth(300, 400) > 30
    assert zone.depth(200, 400) < 0


def test_depths_of_many_points_are_those_of_each():
    zone = Zone("bent", ((20, 20), (300, 40), (150, 120), (320, 299), (30, 299)), SIZE)
    x, y = np.random.default_rng(0).uniform(-20, 420, (2, 500))
    assert zone.depths(x, y, within=200) == pytest.approx(list(map(zone.depth, x, y)), abs=1e-3)
