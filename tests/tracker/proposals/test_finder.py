"""The shipped finder, on the benchmarks' scenes. Those come from another renderer than its training did."""

import numpy as np
import pytest

from benchmarks.scenes import Car, Scene, View, Walker
from tracker import Frame
from tracker.background.subtraction import Background, first_guess
from tracker.boxes import ious
from tracker.picture import Canvas
from tracker.proposals.encoding import STRIDE
from tracker.proposals.finder import WEIGHTS, Finder
from tracker.proposals.mosaic import mosaic_of
from tracker.results import LABELS
from tracker.settings import TrackerSettings


def found_in(scene, swapped=False):
    """The likely proposals a second in, and the true boxes. If `swapped`, the movers are ghosts."""
    shot, canvas = scene.at(1.0), Canvas(scene.size, 10**6)
    now, empty = (canvas.fit(Frame.from_image(image)) for image in (shot.image, scene.backdrop))
    now, empty = (empty, now) if swapped else (now, empty)
    model = first_guess(empty)
    model.luma_variance[:] = model.chroma_variance[:] = 4
    foreground = Background(TrackerSettings().background, model, 0.0, None).subtract(now, 0.0, 0.0)
    proposals = Finder().propose(foreground, np.flatnonzero(foreground.blobs.areas > 0))
    truth = np.array(list(shot.boxes.values()))
    return proposals.take(proposals.scores > 1), np.hstack([truth[:, :2], truth[:, :2] + truth[:, 2:]])


def pair(height):
    apart = 0.4 * height * 288 / 384
    walkers = [Walker((0, x, 0.6), (2, x, 0.9)) for x in (0.5 - apart / 2, 0.5 + apart / 2)]
    return Scene(walkers, view=View(height, height, tilt=15, wall=0.2))


@pytest.mark.parametrize("height", [0.12, 0.2, 0.4, 0.7])
def test_two_abreast_are_two_people_at_any_size(height):
    proposals, truth = found_in(pair(height))
    assert [LABELS[label] for label in proposals.labels] == ["person"] * 2
    assert ious(truth, proposals.boxes).max(axis=1).min() > 0.6


def test_a_car_is_one_vehicle():
    proposals, truth = found_in(Scene([Car((0, 0.3, 0.7), (2, 0.7, 0.7))]))
    assert [LABELS[label] for label in proposals.labels] == ["vehicle"]
    assert ious(truth, proposals.boxes).max() > 0.6


def test_ghosts_are_nobody():
    assert not len(found_in(pair(0.2), swapped=True)[0].boxes)


@pytest.mark.parametrize("seed", range(5))
def test_every_cell_of_a_mosaic_shows_the_place_that_it_names(seed):
    random = np.random.default_rng(seed)
    rows, columns = np.indices((200, 248), np.uint8)
    corners = random.uniform(0, 180, (8, 2))
    boxes = np.minimum(np.hstack([corners, corners + random.uniform(9, 90, (8, 2))]), (248, 200) * 2)
    mosaic = mosaic_of(np.dstack([columns, rows, rows, 0 * rows]), boxes)
    cells = mosaic.planes[::STRIDE, ::STRIDE]
    ys, xs = np.nonzero((mosaic.tiles >= 0) & (cells[..., 3] == 0))
    zooms = mosaic.zooms[mosaic.tiles[ys, xs], None]
    places = (np.column_stack([xs, ys]) + mosaic.origins[mosaic.tiles[ys, xs]]) * STRIDE * zooms + (
        zooms - 1
    ) / 2
    assert cells[ys, xs, :2] == pytest.approx(places, abs=1.5)
    assert set(mosaic.zooms) >= {1, 2}


def test_the_weights_are_under_a_megabyte():
    assert WEIGHTS.stat().st_size < 1e6
