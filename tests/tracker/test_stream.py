"""What `Tracker` and `Hindsight` promise, whatever they are shown."""

import json
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from tracker import Frame, Hindsight, Tracker, TrackerSettings
from tracker.scale.settings import ScaleSettings
from tracker.tracking.settings import TrackingSettings

pytestmark = pytest.mark.filterwarnings("error")

COUNT = 36
SHAPE = 72, 96, 3


def walkers(seed=0, shape=SHAPE, count=COUNT):
    """Three coloured ovals that enter a textured scene, cross, and run over its edges."""
    random = np.random.default_rng(seed)
    height, width = shape[:2]
    scene = cv2.resize(random.integers(100, 150, (9, 12, 3), np.uint8), (width, height))
    rows, axes = random.uniform(0.2, 0.9, 3) * height, (max(width // 20, 1), max(height // 6, 1))
    ways = [(-0.1, 1.1, (20, 20, 220)), (1.2, -0.1, (230, 40, 20)), (-0.3, 0.6, (240, 250, 240))]
    images = [scene + random.integers(0, 3, scene.shape, np.uint8) for _ in range(count)]
    for image, share in zip(images, np.linspace(0, 1, count), strict=True):
        for row, (start, end, colour) in zip(rows, ways, strict=True):
            centre = int((start + share * (end - start)) * width), int(row)
            cv2.ellipse(image, centre, axes, 0, 0, 360, colour, cv2.FILLED)
    return images


def plain(*levels):
    return [np.full(SHAPE, levels[n % len(levels)], np.uint8) for n in range(COUNT)]


def noise(shape=SHAPE):
    return list(np.random.default_rng(0).integers(0, 256, (12, *shape), np.uint8))


def specks():
    """Some hundreds of them, drifting right."""
    field = np.full((160, 240), 60, np.uint8)
    field[(np.arange(160) % 12 < 6)[:, None] & (np.arange(240) % 12 < 4)] = 230
    return [np.full_like(field, 60)] * 4 + [np.roll(field, n, axis=1) for n in range(8)]


def interrupted(by):
    images = walkers()
    return images[:16] + by[:10] + images[16:]


def damaged(is_damaged):
    return [replace(Frame.from_image(image), damaged=is_damaged(n)) for n, image in enumerate(walkers())]


FOOTAGE = {
    "walkers": walkers,
    "one frame": lambda: walkers()[:1],
    "black": lambda: plain(0),
    "white": lambda: plain(255),
    "noise": noise,
    "flashing": lambda: plain(0, 255),
    "1x1": lambda: noise((1, 1, 3)),
    "2x3": lambda: noise((3, 2, 3)),
    "1x500": lambda: walkers(shape=(500, 1)),
    "500x1": lambda: walkers(shape=(1, 500)),
    "odd size": lambda: walkers(shape=(71, 97)),
    "grey": lambda: [image[..., 0] for image in walkers()],
    "BGRA": lambda: [cv2.cvtColor(image, cv2.COLOR_BGR2BGRA) for image in walkers()],
    "mirrored views": lambda: [image[::-1, ::-1, ::-1] for image in walkers()],
    "all foreground": lambda: interrupted(noise()),
    "blackout": lambda: interrupted(plain(0)),
    "specks": specks,
    "some damaged": lambda: damaged(lambda n: n == 0 or 15 < n < 22),
    "all damaged": lambda: damaged(lambda n: True),
}
CLOCKS = {
    "stopped": np.zeros(COUNT),
    "repeating": np.arange(COUNT) // 2 / 5,
    "whole seconds": np.arange(COUNT),
    "hourly": np.arange(COUNT) * 3600.0,
    "one long gap": np.arange(COUNT) / 10 + 1e6 * (np.arange(COUNT) > 18),
    "microseconds": np.arange(COUNT) / 1e6,
    "negative": np.arange(COUNT) / 10 - 2,
    "since 1970": np.arange(COUNT) / 10 + 1.8e9,
    "uneven": np.random.default_rng(0).exponential(0.15, COUNT).cumsum(),
}
MODES = pytest.mark.parametrize("online", [False, True], ids=["file", "online"])


def follow(images, times=None, online=False, **settings):
    """The moments, once every promise about them has been checked."""
    times = (np.arange(len(images)) / 10 if times is None else times).tolist()
    tracker = Tracker(TrackerSettings(**settings))
    if not online:
        tracker.look_ahead(zip(times, images, strict=True))
    hindsight = Hindsight(tracker, lag=0 if online else None)
    moments = [moment for pair in zip(images, times, strict=True) for moment in hindsight.update(*pair)]
    moments += hindsight.finish()
    size = images[0].size if isinstance(images[0], Frame) else images[0].shape[1::-1]

    assert [moment.time for moment in moments] == times
    check_lives(moments, hindsight.end_tracks() if online else [])
    for track in (track for moment in moments for track in moment.tracks):
        check_track(track, size)
    assert tracker.background_image().shape == (size[1], size[0], 3)
    json.dumps(tracker.learned(), allow_nan=False)
    return moments


def check_track(track, size):
    assert np.isfinite(track.box).all()
    assert min(track.box[2:]) > 0
    assert 0 <= track.confidence <= 1
    for ring in track.outline:
        assert len(ring) >= 3
        assert ((ring >= 0) & (ring <= size)).all()


def check_lives(moments, last_events):
    """Ids count up, begin once, show only until their end, and end once."""
    begun, alive = 0, Counter()
    for moment in moments:
        ids = [track.id for track in moment.tracks]
        for id in named(moment.events, "track_began"):
            begun += 1
            assert id == begun
            assert id in ids
            alive[id] += 1
        assert len(set(ids)) == len(ids)
        assert all(alive[id] == 1 for id in ids)
        alive.subtract(named(moment.events, "track_ended"))
    alive.subtract(named(last_events, "track_ended"))
    assert not any(alive.values())


def named(events, kind):
    return [event.details["track"] for event in events if event.kind == kind]


def as_data(tracks):
    return [(track.id, track.box, [ring.tolist() for ring in track.outline]) for track in tracks]


@MODES
@pytest.mark.parametrize("name", FOOTAGE)
def test_any_footage_gives_sound_moments(name, online):
    follow(FOOTAGE[name](), online=online)


@pytest.mark.parametrize("refine", ["particles", "geometric"])
@pytest.mark.parametrize(
    ("name", "online"),
    [("odd size", False), ("1x500", True), ("500x1", False), ("all foreground", False), ("specks", True)],
)
def test_level_sets_give_sound_moments(name, online, refine):
    follow(FOOTAGE[name](), online=online, refine=refine)


@MODES
@pytest.mark.parametrize("clock", CLOCKS)
def test_any_clock_gives_sound_moments(clock, online):
    follow(walkers(), CLOCKS[clock], online)


@MODES
@pytest.mark.parametrize("height", [0.01, 24, 5000])
def test_any_stated_height_gives_sound_moments(height, online):
    follow(walkers(1), online=online, scale=ScaleSettings(heights=((50, height),)))


@MODES
def test_ids_stay_ended_when_people_are_soon_forgotten(online):
    images = [image for seed in range(3) for image in walkers(seed)]
    moments = follow(images, online=online, tracking=TrackingSettings(forget_after=0))
    assert any(named(moment.events, "track_ended") for moment in moments[:-1])


def test_a_reduced_frame_gives_tracks_in_its_own_pixels():
    moments = follow(walkers(shape=(217, 289)), working_pixels=10_000)
    heights = [track.box[3] for moment in moments for track in moment.tracks]
    assert np.median(heights) == pytest.approx(217 / 3, rel=0.15)


@pytest.mark.parametrize("name", ["black", "white", "flashing", "noise", "all damaged"])
def test_nobody_is_found_where_nobody_shows(name):
    assert not any(moment.tracks for moment in follow(FOOTAGE[name]()))


@pytest.mark.parametrize("refine", ["snake", "particles", "geometric"])
def test_one_seed_gives_one_result_whatever_another_tracker_does(refine):
    settings = TrackerSettings(refine=refine, seed=7)
    alone, busy, other = Tracker(settings), Tracker(settings), Tracker(settings)
    expected = [alone.update(image, n / 10) for n, image in enumerate(walkers(0))]
    assert any(expected)
    for n, (image, other_image) in enumerate(zip(walkers(0), walkers(1), strict=True)):
        other.update(other_image, n / 10)
        assert as_data(busy.update(image, n / 10)) == as_data(expected[n])


def test_the_callers_planes_are_neither_changed_nor_kept():
    kept, reused = Tracker(), Tracker()
    for n, image in enumerate(walkers()):
        frame, original = Frame.from_image(image), Frame.from_image(image)
        assert as_data(reused.update(frame, n / 10)) == as_data(kept.update(image, n / 10))
        for plane in "yuv":
            assert np.array_equal(getattr(frame, plane), getattr(original, plane))
            getattr(frame, plane).fill(0)


def test_read_only_pictures_will_do():
    images = walkers()
    for image in images:
        image.flags.writeable = False
    assert any(moment.tracks for moment in follow(images))


@pytest.mark.parametrize("time", [0.9, np.nan, np.inf])
def test_time_must_be_a_number_that_does_not_go_back(time):
    tracker = Tracker()
    tracker.update(plain(0)[0], 1.0)
    with pytest.raises(ValueError, match="time must"):
        tracker.update(plain(0)[0], time)


def test_a_frame_of_another_size_is_refused_and_leaves_no_trace():
    tracker = Tracker()
    tracker.update(plain(0)[0], 0.0)
    with pytest.raises(ValueError, match=r"\(10, 8\) follows .* \(96, 72\)"):
        tracker.update(np.zeros((8, 10), np.uint8), 5.0)
    assert tracker.update(plain(0)[0], 0.1) == []


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_only_8_bit_pictures_and_planes_are_taken(dtype):
    with pytest.raises(ValueError, match="8-bit"):
        Tracker().update(np.zeros(SHAPE, dtype), 0.0)
    with pytest.raises(ValueError, match="8-bit"):
        Tracker().update(Frame(np.zeros((72, 96), dtype), *np.zeros((2, 36, 48), dtype)), 0.0)


def test_looking_ahead_comes_first_and_may_find_nothing():
    tracker = Tracker()
    tracker.look_ahead([])
    assert tracker.learned() == {}
    with pytest.raises(ValueError, match="not seen a frame"):
        tracker.background_image()
    tracker.update(plain(0)[0], 0.0)
    with pytest.raises(ValueError, match="before the first update"):
        tracker.look_ahead([])


@pytest.mark.parametrize(("step", "most"), [(1.0, 25), (0.0, 3010)])
def test_looking_ahead_stops_by_itself(step, most):
    frame = Frame.from_image(plain(90)[0])
    frames = ((n * step, frame) for n in range(5000))
    Tracker().look_ahead(frames)
    assert len(list(frames)) > 5000 - most
