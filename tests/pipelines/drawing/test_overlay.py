from itertools import pairwise

import av
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial import KDTree

from pipelines.config.video import VideoSettings
from pipelines.drawing.canvas import Canvas
from pipelines.drawing.colours import colour_of, to_yuv
from pipelines.drawing.overlay import Overlay
from pipelines.footage.picture import Conformer, Picture
from pipelines.footage.timeline import Footage
from tests.clips import write_clip
from tracker.analytics.counter import Counter
from tracker.results import Track

SIZE = (201, 151)
WHITE = (255, 255, 255)


def black(time=0.0):
    image = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
    return Picture(Conformer("black")(av.VideoFrame.from_ndarray(image, "bgr24")), time)


def person(id, left):
    ring = np.array([(left, 50), (left + 20, 50), (left + 20, 110), (left, 110)], float)
    return Track(id, (left, 50, 20, 60), (ring,), 1.0)


def naive_coverage(points, radius):
    """By each pixel centre's distance to points strewn densely along the line."""
    dense = np.concatenate([np.linspace(a, b, 4000) for a, b in pairwise(points)])
    rows, columns = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5
    distance = KDTree(dense).query(np.dstack([columns, rows]), distance_upper_bound=radius + 1)[0]
    return np.clip(radius + 0.5 - distance, 0, 1)


@pytest.mark.parametrize("seed", range(4))
def test_lines_agree_with_a_naive_rendering_even_past_the_edges(seed):
    points = np.random.default_rng(seed).uniform(-30, 230, (5, 2))
    closed, weight, opacity = seed % 2 == 1, 1 + seed, 1 - seed / 5
    canvas, picture = Canvas(SIZE), black()
    with canvas.on(picture):
        canvas.line(points, WHITE, closed=closed, weight=weight, opacity=opacity)
    cover = naive_coverage([*points, points[0]] if closed else points, weight * canvas.line_width / 2)
    assert np.abs(picture.frame.y - (16 + 219 * opacity * cover)).max() < 4


def test_what_is_not_a_person_has_no_colour_and_bears_its_label(monkeypatch):
    picture, texts = black(), []
    monkeypatch.setattr(Canvas, "label", lambda _, text, *place: texts.append(text))
    Overlay(SIZE, VideoSettings()).draw(picture, [replace(person(1, 31), label="vehicle"), person(2, 121)])
    assert texts == ["1 vehicle", "2"]
    colourfulness = np.ptp(picture.to_image(), axis=2)
    assert colourfulness[:, :100].max() < 30 < 100 < colourfulness[:, 100:].max()
    assert picture.frame.y[80, :100].max() > 120


def test_each_person_is_drawn_in_the_colour_of_their_id():
    picture = black()
    Overlay(SIZE, VideoSettings(layers=("fill", "outlines"))).draw(picture, [person(1, 31), person(2, 121)])
    for id, column in (1, 15), (2, 60):
        assert (int(picture.frame.u[40, column]), int(picture.frame.v[40, column])) == pytest.approx(
            to_yuv(colour_of(id))[1:], abs=8
        )
    assert picture.frame.y[80, 40] == 16
    assert picture.frame.v[40, 20] != 128
    assert not picture.to_image()[:40].any()


@pytest.mark.parametrize("place", [(-500, -500), (500, 500), (100, 75)])
def test_a_label_stays_whole_inside_the_picture(place):
    canvas, picture = Canvas(SIZE), black()
    with canvas.on(picture):
        canvas.label("вход 12", *place, WHITE)
    assert 300 < (picture.frame.y > 200).sum() < 700


def test_labels_in_one_place_do_not_hide_each_other():
    canvas, picture = Canvas(SIZE), black()
    with canvas.on(picture):
        canvas.label("12", 100, 75, WHITE)
    alone = (picture.frame.y > 200).sum()
    with canvas.on(picture):
        canvas.label("12", 100, 75, WHITE)
        canvas.label("12", 103, 77, WHITE)
    assert (picture.frame.y > 200).sum() == 2 * alone


def test_a_trail_shows_only_the_last_seconds():
    overlay = Overlay(SIZE, VideoSettings(layers=("trails",), trail=1))
    for step in range(40):
        overlay.draw(picture := black(step / 10), [person(1, 4 * step)])
    lit = np.flatnonzero(picture.frame.y[110] > 30)
    assert (lit[0], lit[-1]) == pytest.approx((126, 166), abs=5)


@pytest.mark.parametrize("layers", [("scene",), ()])
def test_lines_are_drawn_when_nobody_is_there_if_their_layer_is_on(layers):
    counter, picture = Counter({"door": ((10, 100), (190, 100))}, {}, SIZE), black()
    Overlay(SIZE, VideoSettings(layers=layers), counter).draw(picture, [], counter.counts)
    assert (picture.frame.y[100, 20] > 100) == bool(layers)


def test_drawing_does_not_leak_into_the_pictures_decoded_next(tmp_path):
    still = [np.zeros((150, 200, 3), np.uint8)] * 9
    overlay = Overlay((200, 150), VideoSettings())
    for picture in Footage([write_clip(tmp_path / "a.mp4", still, options={"bf": "0"})]).pictures():
        assert picture.frame.y.max() == 16
        overlay.draw(picture, [person(1, 50)])
        assert picture.frame.y.max() > 100
