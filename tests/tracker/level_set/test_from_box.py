"""Outlines from boxes alone."""

import numpy as np
import pytest

from benchmarks.level_set_experiments import overlap
from tracker.level_set.from_box import outline_box
from tracker.picture import Picture
from tracker.scale.silhouette import OCCUPANCY


def noise(random, deviation):
    shapes = (120, 160), (2, 60, 80)
    return Picture(*(random.normal(128, deviation, shape).clip(0, 255).astype(np.uint8) for shape in shapes))


@pytest.mark.parametrize("prior", [None, OCCUPANCY])
@pytest.mark.parametrize("deviation", [0, 40])
def test_any_box_within_the_picture_gives_pixels_of_that_box(prior, deviation):
    random = np.random.default_rng(0)
    picture = noise(random, deviation)
    sizes = np.minimum(np.exp(random.uniform(-1, 5.5, (100, 2))), (160, 120))
    for size in sizes:
        corner = random.uniform(0, (160, 120) - size)
        rows, columns = np.nonzero(outline_box(picture, np.array([*corner, *corner + size]), prior))
        assert len(rows)
        assert (abs(np.column_stack([columns, rows]) + 0.5 - corner - size / 2) <= size / 2 + 0.5).all()


def test_a_shape_is_found_by_its_colour_alone_and_specks_of_that_colour_are_left():
    picture, shape = noise(np.random.default_rng(0), 3), np.zeros((60, 80), bool)
    shape[10:50, 20:30] = shape[40:50, 20:60] = True
    picture.chroma[1, shape] = picture.chroma[1, 18:22, 44:48] = 160
    found = outline_box(picture, np.array([36.0, 16, 124, 104]))
    assert overlap(found, shape.repeat(2, axis=0).repeat(2, axis=1)) > 0.9
    assert not found[40, 92]


def test_a_box_beyond_the_picture_gives_nothing():
    picture = noise(np.random.default_rng(0), 10)
    assert not outline_box(picture, np.array([-300.0, 10, -250, 90])).any()
    assert outline_box(picture, np.array([-20.0, 10, 30, 190])).any()
