import cv2
import numpy as np
import pytest

from benchmarks.stills import match_objects
from tracker.contours.cold_start import find_contours
from tracker.contours.settings import SegmentSettings


def discs(*circles, size=(200, 140), ground=40):
    """Each circle is x, y, radius and shade."""
    picture = np.full(size[::-1], ground, np.uint8)
    for x, y, radius, shade in circles:
        cv2.circle(picture, (x, y), radius, shade, cv2.FILLED)
    return picture


def find(picture, **settings):
    return find_contours(picture, SegmentSettings(**settings))


def awkward_shapes():
    truth = np.zeros((240, 320), np.uint8)
    angles = np.arange(10) * np.pi / 5
    star = np.column_stack([np.cos(angles), np.sin(angles)]) * np.tile([50, 20], 5)[:, None] + 65
    cv2.fillPoly(truth, [star.astype(np.int32)], 1)
    cv2.ellipse(truth, (200, 60), (38, 38), 0, -30, 220, 2, 16)
    cv2.rectangle(truth, (90, 140), (170, 190), 3, cv2.FILLED)
    cv2.line(truth, (100, 222), (260, 205), 4, 8)
    cv2.circle(truth, (315, 140), 35, 5, cv2.FILLED)
    cv2.circle(truth, (4, 235), 45, 6, cv2.FILLED)
    return truth


@pytest.mark.parametrize(
    ("colours", "noise"),
    [
        ([60] + [170] * 6, 0),
        ([200] + [100] * 6, 25),
        ([128, 20, 240, 60, 200, 0, 255], 4),
        (
            [
                (128, 128, 128),
                (60, 128, 196),
                (196, 128, 60),
                (128, 60, 196),
                (0, 0, 0),
                (40, 200, 40),
                (0, 0, 255),
            ],
            4,
        ),
    ],
    ids=["clean", "noisy", "both polarities", "colour"],
)
def test_defaults_outline_any_shape(colours, noise):
    truth = awkward_shapes()
    picture = np.random.default_rng(0).normal(np.array(colours)[truth], noise).clip(0, 255).astype(np.uint8)
    labels = find(picture).labels
    assert match_objects(labels, truth) == (6, 6, 6)
    assert np.sum((labels > 0) != (truth > 0)) < 0.06 * np.count_nonzero(truth)


@pytest.mark.parametrize("work_size", [1024, 100])
def test_an_outline_is_where_the_edge_is(work_size):
    (contour,) = find(discs((90, 70, 40, 200)), work_size=work_size).contours
    assert np.linalg.norm(contour.outline[0] - (90.5, 70.5), axis=1) == pytest.approx(40, abs=0.8)
    assert contour.outline[0].mean(axis=0) == pytest.approx((90.5, 70.5), abs=0.2)


@pytest.mark.parametrize(
    "picture",
    [
        discs(),
        np.zeros((1, 1), np.uint8),
        np.tile(np.array([0, 0, 0, 255, 255], np.uint8), (1, 40)),
        np.tile(np.arange(200, dtype=np.uint8) // 9, (100, 1)),
        np.repeat([[0] * 50 + [255] * 50], 80, axis=0).astype(np.uint8),
        np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8),
    ],
    ids=["blank", "one pixel", "one row", "ramp", "step", "noise"],
)
@pytest.mark.parametrize("settings", [{}, {"shape": "ellipse"}, {"stroke_length": None, "spares": "circles"}])
def test_nothing_is_found_in_nothing(picture, settings):
    found = find(picture, **settings)
    assert found.contours == ()
    assert found.labels.shape == picture.shape[:2]
    assert not found.labels.any()


@pytest.mark.parametrize("shape", ["free", "ellipse", "circle"])
def test_touching_discs_are_parted(shape):
    labels = find(discs((70, 70, 30, 200), (122, 70, 30, 200)), shape=shape).labels
    assert labels.max() == 2
    assert labels[70, 45] == labels[70, 93] != labels[70, 99] == labels[70, 147]


@pytest.mark.parametrize(("polarity", "found"), [("bright", [True, False]), ("dark", [False, True])])
def test_polarity_chooses_the_objects(polarity, found):
    labels = find(discs((50, 70, 25, 220), (140, 70, 25, 30), ground=128), polarity=polarity).labels
    assert list(labels[70, [50, 140]] > 0) == found


@pytest.mark.parametrize(
    ("nested", "shade", "label"), [("all", 160, 2), ("clear", 160, 1), ("clear", 40, 2), ("none", 40, 1)]
)
def test_inner_objects_cover_outer_ones(nested, shade, label):
    labels = find(discs((100, 70, 55, 220), (100, 70, 18, shade)), nested=nested).labels
    assert (labels[70, 100], labels[70, 60]) == (label, 1)


def test_an_open_contour_follows_a_line():
    y, x = np.mgrid[:120, :240]
    (contour,) = find(np.uint8(200) * (y > 60 + 20 * np.sin(x / 30)), closed=False).contours
    x, y = contour.outline[0].T - 0.5
    assert not contour.closed
    assert np.ptp(x) > 225
    assert y == pytest.approx(60 + 20 * np.sin(x / 30), abs=1)


def test_interaction_repels_or_attracts():
    picture = discs((66, 70, 30, 200), (134, 70, 30, 200))

    def gap(interaction):
        rings = [c.outline[0] for c in find(picture, interaction=interaction, interaction_range=6).contours]
        left, right = sorted(rings, key=np.mean)
        return right[:, 0].min() - left[:, 0].max()

    assert gap(-0.1) + 0.3 < gap(0) < gap(0.1) - 0.3


def test_the_user_may_size_and_count_the_circles():
    stages = []
    settings = SegmentSettings(circles=7, radius=24, work_size=100)
    assert len(find_contours(discs((90, 70, 30, 200)), settings, watch=stages.append).contours) == 1
    assert [np.ptp(ring[:, 0]) for ring in stages[0]] == pytest.approx([48] * 7)


def test_each_strokes_probabilities_sum_to_one():
    found = find(discs((70, 70, 30, 200), (122, 70, 30, 200), (20, 20, 2, 200)))
    assert [sum(s.weights.values()) + s.outlier for s in found.strokes] == pytest.approx(
        [1] * len(found.strokes)
    )
    shares = [np.mean([s.weights.get(c.id, 0) for s in found.strokes]) for c in found.contours]
    assert [c.proportion for c in found.contours] == pytest.approx(shares, abs=1e-3)


def test_one_seed_gives_one_result():
    picture = awkward_shapes() * 40
    first, second = (find_contours(picture, SegmentSettings(), seed=5) for _ in range(2))
    assert all(
        np.array_equal(a.outline[0], b.outline[0])
        for a, b in zip(first.contours, second.contours, strict=True)
    )
