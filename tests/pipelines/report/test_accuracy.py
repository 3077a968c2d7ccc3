import pytest

from benchmarks import metres
from benchmarks.counting import score
from benchmarks.sequences import sequence


def test_crossings_on_pets_are_within_5_percent_of_the_labels(data, tmp_path):
    labelled, _, off, _ = score(sequence("pets09-s2l1"), tmp_path)
    assert labelled > 250
    assert off <= 0.05 * labelled


def test_rendered_walkers_are_measured_in_metres_and_pedpy_agrees(peers, tmp_path):
    errors = metres.measure(metres.CAMERAS["eye level"], tmp_path, size=(384, 288))
    assert errors.position < 0.25
    assert errors.worst_speed < 0.05
    assert errors.pedpy == pytest.approx(0, abs=0.005)
