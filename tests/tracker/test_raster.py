import numpy as np
import pytest
from skimage.measure import points_in_poly

from tests.runs import rectangle
from tracker.raster import fill, fill_patch, label_image, trace

SIZE = (40, 30)


def test_a_rectangle_fills_its_own_area():
    patch = fill_patch([rectangle(3, 4, 10, 20)], SIZE)
    assert patch.window == (slice(4, 24), slice(3, 13))
    assert patch.mask.all()


@pytest.mark.parametrize("seed", range(20))
def test_any_rings_fill_the_centres_that_lie_inside_an_odd_number_of_them(seed):
    random = np.random.default_rng(seed)
    rings = [random.uniform(-10, 50, (random.integers(3, 12), 2)) for _ in range(random.integers(1, 4))]
    centres = np.mgrid[:30, :40][::-1].reshape(2, -1).T + 0.5
    expected = sum(points_in_poly(centres, ring).astype(int) for ring in rings) % 2
    assert np.array_equal(fill(rings, SIZE).ravel(), expected)


def test_shapes_that_share_an_edge_through_centres_share_no_pixel():
    corners = rectangle(2, 2, 21, 21)
    one, other = fill([corners[[0, 1, 2]]], SIZE), fill([corners[[2, 3, 0]]], SIZE)
    assert not (one & other).any()
    assert (one | other).sum() == 21 * 21


@pytest.mark.parametrize(
    "rings",
    [[], [np.zeros((0, 2))], [np.ones((1, 2))], [rectangle(-50, 5, 9, 9)], [rectangle(5, 1e12, 9, 9)]],
)
def test_nothing_is_filled_by_what_has_no_area_in_the_picture(rings):
    assert not fill(rings, SIZE).any()


def test_later_labels_cover_earlier_ones():
    labels = label_image([(65535, [rectangle(0, 0, 10, 10)]), (2, [rectangle(5, 0, 10, 10)])], SIZE)
    assert labels[0, [4, 5, 14, 15]].tolist() == [65535, 2, 2, 0]


@pytest.mark.parametrize("density", [0, 0.1, 0.5, 0.9, 1])
def test_tracing_is_the_reverse_of_filling(density):
    mask = np.random.default_rng(0).random((30, 40)) < density
    assert np.array_equal(fill(trace(mask), SIZE), mask)


def test_a_traced_rectangle_has_four_corners_at_its_origin():
    (ring,) = trace(np.ones((20, 10), bool), origin=(3, 4))
    assert sorted(ring.tolist()) == sorted(rectangle(3, 4, 10, 20).tolist())
