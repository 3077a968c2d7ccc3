import random
from contextlib import suppress

import numpy as np
import pytest

from pipelines import open_run
from pipelines.errors import Failure
from pipelines.formats.corrections import Delete, Label, Merge, Split, Swap
from tests.runs import block, write_segment


@pytest.mark.parametrize("seed", range(6))
def test_the_parts_of_a_live_folder_are_corrected_as_the_whole_is(tmp_path, seed):
    for n in range(8):  # each track spans a join
        write_segment(tmp_path, n, [[block(n + 1 + frame // 5)] for frame in range(10)])
    run, chance = open_run(tmp_path), random.Random(seed)
    assert [part.frame_count for part in run.parts(range(2, 5))] == [10] * 3
    for _ in range(5):
        one, frame = chance.randint(1, 8), chance.randrange(80)
        edits = Merge(one, one + 1), Split(one + 1, 10 * one), Swap(one, one + 1, frame)
        with suppress(Failure):
            run.correct(chance.choice([*edits, Delete(one), Label(one, "staff")]))
    parts = list(run.parts())
    assert np.concatenate([part.boxes().id for part in parts]).tolist() == run.boxes().id.tolist()
    assert np.concatenate([part.times for part in parts]).tolist() == run.times.tolist()
    assert {track: label for part in parts for track, label in part.labels.items()} == run.labels
    assert not any(part.misfits for part in parts)
