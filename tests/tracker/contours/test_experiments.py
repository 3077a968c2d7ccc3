"""The paper's experiments on rendered pictures, and the least scores that we accept on real ones."""

import numpy as np
import pytest

from benchmarks.cold_start import count_errors, subtracted_frames
from benchmarks.experiments import EXPERIMENTS, SEEDS
from benchmarks.stills import match_objects, score
from pipelines.config.loading import load_settings


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_papers_method_finds_every_object_on_19_of_20_seeds(name):
    experiment = EXPERIMENTS[name]
    right = 0
    for seed in SEEDS:
        found = experiment.run(seed, "paper")
        matched = match_objects(found.labels, experiment.render(seed).truth).matched
        right += matched == len(found.contours) == experiment.objects
    assert right >= 19


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_so_do_the_defaults(name):
    experiment = EXPERIMENTS[name]
    assert [len(experiment.run(seed).contours) for seed in range(3)] == [experiment.objects] * 3


def test_the_evolution_starts_from_all_the_circles():
    stages = []
    EXPERIMENTS["rods"].run(0, "paper", watch=stages.append)
    assert (len(stages[0]), len(stages[-1])) == (100, 21)
    assert all(np.linalg.norm(ring - ring.mean(axis=0), axis=1).std() < 1e-6 for ring in stages[0])


def test_specks_are_outliers_and_cells_are_not():
    found = EXPERIMENTS["cells"].run(0, "paper")
    specks = [stroke.outlier for stroke in found.strokes if np.ptp(stroke.points, axis=0).max() < 10]
    cells = [max(stroke.weights.values()) for stroke in found.strokes if len(stroke.points) > 60]
    assert len(specks) >= 20
    assert len(cells) == 27
    assert min(specks + cells) > 0.99


def test_each_disk_lies_in_its_own_halo():
    contours = EXPERIMENTS["halos"].run(0, "paper").contours
    assert [contour.parent for contour in contours[:6]] == [None] * 6
    assert sorted(contour.parent for contour in contours[6:]) == [1, 2, 3, 4, 5, 6]


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(("kind", "least"), [("nuclei", 0.86), ("blood", 0.96), ("bacteria", 0.97)])
def test_real_pictures(kind, least):
    assert score(kind, load_settings(kind).segment)[0] >= least


@pytest.mark.usefixtures("data")
def test_real_plates():
    assert score("plates", load_settings("plates").segment)[0] <= 0.2


def test_a_cold_start_counts_people_who_stand_apart(data):
    frames = [
        frame for frame in subtracted_frames(data / "tracking" / "pets09-s2l1") if frame.clearance >= 20
    ][::3]
    assert len(frames) >= 10
    assert np.mean(count_errors(frames, "silhouettes") == 0) >= 0.8
