"""Accuracy on real footage may not drop. These go through the commands, with default settings."""

import pytest

from benchmarks.accuracy import score
from benchmarks.sequences import sequence

pytestmark = pytest.mark.usefixtures("data", "peers")


def test_pets_keeps_its_score():
    scores = score(sequence("pets09-s2l1"))
    assert scores["HOTA"] >= 72
    assert scores["MOTA"] >= 91
    assert scores["IDF1"] >= 94
