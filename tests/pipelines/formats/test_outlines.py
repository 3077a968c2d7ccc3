import json

import numpy as np
import pytest

from benchmarks.sequences import sequence
from benchmarks.storage import measure
from pipelines.formats.outlines import outline_text


@pytest.mark.parametrize(
    "ring", [[], [[1, 2]], [[1, 1], [2, 2], [3, 3], [4, 4], [5, 5]], [[0, 0], [20.1, 0], [0, 10]]]
)
def test_a_ring_with_nothing_to_spare_is_kept(ring):
    assert json.loads(outline_text([np.array(ring, float).reshape(-1, 2)])) == [ring]


def test_tracks_take_half_the_bytes_and_keep_their_shapes(data):
    size, ious = measure(sequence("tud-stadtmitte").video)
    assert size <= 475
    assert ious.mean() >= 0.97
