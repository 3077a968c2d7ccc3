"""Floors under the review's benchmarks, on a small part of each."""

from contextlib import closing
from itertools import islice

import pytest

from benchmarks import add_back, careful_user
from benchmarks.reviewing import Truth, tracked
from benchmarks.sequences import sequence

pytestmark = pytest.mark.usefixtures("data")


def test_one_box_brings_back_people_who_cross_others_on_pets():
    clip = sequence("pets09-s2l1")
    with tracked(clip) as folder:
        outcomes = list(add_back.add_back(folder, Truth.of(clip), people=[7, 10, 16, 18]))
    assert add_back.coverage(outcomes) >= 0.9
    assert sum(one.covered for one in outcomes) >= 0.9 * sum(one.added for one in outcomes)


@pytest.mark.usefixtures("peers")
def test_a_few_corrections_mend_much_of_tud():
    clip = sequence("tud-stadtmitte")
    with tracked(clip) as folder, closing(careful_user.corrections(folder, Truth.of(clip))) as user:
        assert len(list(islice(user, 12))) == 12
        scores = careful_user.scores(clip, folder)
    assert min(scores["MOTA"], scores["IDF1"]) >= 80
