"""Real footage, spoilt as cameras and recorders spoil it, gives much what the clean footage gives."""

from itertools import islice

import av
import cv2
import numpy as np
import pytest

from tracker import Hindsight, Tracker
from tracker.analytics.counter import Counter
from tracker.analytics.settings import CountingSettings

SIZE = 384, 288
LINES = {str(x): ((x, 40), (x, 280)) for x in (150, 220, 290)}


def decoded(path, size, first, stop):
    with av.open(path) as video:
        frames = islice(video.decode(video=0), first, stop)
        return [frame.to_ndarray(format="bgr24", width=size[0], height=size[1]) for frame in frames]


@pytest.fixture(scope="module")
def pets(data):
    return decoded(data / "tracking/pets09-s2l1/video.avi", SIZE, 0, 200)


def follow(images, rate):
    tracker, frames = Tracker(), [(n / rate, image) for n, image in enumerate(images)]
    tracker.look_ahead(frames)
    hindsight = Hindsight(tracker)
    return [moment for time, image in frames for moment in hindsight.update(image, time)] + hindsight.finish()


def tracks_and_crossings(images, rate=10):
    counter = Counter(LINES, {}, SIZE, CountingSettings())
    kinds = [event.kind for moment in follow(images, rate) for event in counter.update(moment).events]
    return kinds.count("track_began"), kinds.count("line_crossed")


def test_a_fade_in_adds_no_tracks(pets):
    faded = [cv2.convertScaleAbs(image, alpha=min(n / 8, 1)) for n, image in enumerate(pets)]
    assert tracks_and_crossings(faded) == pytest.approx(tracks_and_crossings(pets), abs=3)


def test_repeated_pictures_count_as_much_as_the_pictures_alone(pets):
    slow = pets[::5]
    padded = [slow[2 * n // 25] for n in range(500)]
    tracks, crossings = tracks_and_crossings(slow, rate=2)
    assert crossings >= 20
    assert tracks_and_crossings(padded, rate=25) == pytest.approx((tracks, crossings), abs=2)


def test_a_swaying_cobweb_is_not_a_row_of_people(pets):
    night = [cv2.convertScaleAbs(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), alpha=0.6) for image in pets]
    rows, webbed = np.linspace(0, SIZE[1], 12), []
    for n, image in enumerate(night):
        thread = np.column_stack([90 + 0.3 * rows + 20 * np.sin(n / 4) * np.sin(rows / 90), rows])
        glow = cv2.polylines(np.zeros_like(image), [thread.astype(np.int32)], False, 150, 4)
        webbed.append(cv2.add(image, cv2.blur(glow, (5, 5))))
    assert tracks_and_crossings(webbed) == pytest.approx(tracks_and_crossings(night), abs=3)


def test_a_look_ahead_under_passing_clouds_leaves_walkers_their_outlines(data):
    moments = follow(decoded(data / "footage/clouds.mp4", SIZE, 550, 925), rate=25)
    tracks = [track for moment in moments for track in moment.tracks]
    assert sum(track.label == "person" and bool(track.outline) for track in tracks) > 3 * len(moments)
    assert max(track.box[2] for track in tracks) < SIZE[0] / 3


def test_people_under_a_camera_over_a_door_are_people(data):
    moments = follow(decoded(data / "footage/overhead-door.avi", (320, 240), 0, None), rate=20)
    labels = list({track.id: track.label for moment in moments for track in moment.tracks}.values())
    assert labels.count("person") >= max(8, 0.85 * len(labels))
