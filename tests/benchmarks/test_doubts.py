import numpy as np

from benchmarks.doubts import Switch, catches, switches, tally
from pipelines.formats.corrections import Split
from pipelines.web.review.doubts import Doubt
from tests.pipelines.web.review.staged import stage, walk

PERSON = walk(1, (0, 100, 200), (10, 500, 200))
TRUTH = np.array([(frame + 1, 1, *np.add(PERSON(frame / 10).box, (1, 1, 0, 0))) for frame in range(100)])


def test_a_broken_track_is_one_switch_and_is_caught(tmp_path):
    run = stage(tmp_path, [walk(7, (0, 100, 200), (4, 260, 200)), walk(8, (5, 300, 200), (10, 500, 200))])
    assert list(switches(run.boxes(), TRUTH)) == [Switch(50, old=7, new=8)]
    assert tally(run, TRUTH)[:4] == [1, 1, 1, 1]


def test_a_closer_rival_is_no_switch_while_the_old_match_holds(tmp_path):
    run = stage(tmp_path, [walk(7, (0, 104, 200), (10, 504, 200)), walk(8, (5, 300, 200), (10, 500, 200))])
    assert list(switches(run.boxes(), TRUTH)) == []


def test_a_moment_catches_only_its_own_tracks_at_its_own_time():
    doubt, times = Doubt("gap", 50, 5.0, 50, 50, (7,), (7,), (), 1.0, Split(7, 50)), np.arange(100) / 10
    assert catches(doubt, Switch(59, 7, 8), times)
    assert not catches(doubt, Switch(59, 7, 8), times, ids=2)
    assert not catches(doubt, Switch(62, 7, 8), times)
    assert not catches(doubt, Switch(50, 8, 9), times)
