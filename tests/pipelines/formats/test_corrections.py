import shutil
from contextlib import suppress

import numpy as np
import pytest

from pipelines.errors import Failure
from pipelines.formats.corrections import Delete, Label, Merge, Split, Swap
from pipelines.formats.preparing import SPARE_IDS
from pipelines.formats.reader import open_run
from tests.runs import block, write_run, write_segment

IDS = [[1, 2], [1, 2], [1, 2], [3, 2], [3]]
FRAMES = [[block(track) for track in ids] for ids in IDS]


def ids_in(folder):
    """The ids of each frame after opening afresh, checked to be the same in rows and in boxes."""
    run = open_run(folder)
    ids = [[track.id for track in row.tracks] for row in run.rows()]
    assert run.boxes().id.tolist() == [track for frame in ids for track in frame]
    return ids


@pytest.fixture
def run(tmp_path):
    return open_run(write_run(tmp_path, FRAMES))


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        (Merge(3, into=1), [[1, 2], [1, 2], [1, 2], [1, 2], [1]]),
        (Split(2, frame=2), [[1, 2], [1, 2], [1, 4], [3, 4], [3]]),
        (Swap(1, 2, frame=1), [[1, 2], [2, 1], [2, 1], [3, 1], [3]]),
        (Delete(2), [[1], [1], [1], [3], [3]]),
    ],
)
def test_a_correction_is_saved_at_once_and_can_be_undone(run, correction, expected):
    tracks = (run.folder / "tracks.jsonl").read_bytes()
    saved = run.correct(correction)
    assert ids_in(run.folder) == expected
    assert (run.folder / "tracks.jsonl").read_bytes() == tracks
    assert run.undo() == saved
    assert ids_in(run.folder) == IDS


@pytest.mark.parametrize(
    ("correction", "reason"),
    [
        (Merge(1, into=2), "in view together, first in frame 0 and last in frame 2"),
        (Merge(1, into=1), "with itself"),
        (Merge(1, into=9), "no track 9"),
        (Split(3, frame=3), "nothing before frame 3"),
        (Split(1, frame=3), "nothing from frame 3"),
        (Split(1, frame=-1), "no frame -1"),
        (Swap(1, 2, frame=4), "both end before frame 4"),
        (Swap(1, 1, frame=1), "with itself"),
        (Delete(-1), "no track -1"),
        (Label(1, "two\nlines"), "one line"),
    ],
)
def test_an_impossible_correction_is_refused_with_the_reason(run, correction, reason):
    with pytest.raises(Failure, match=reason):
        run.correct(correction)
    assert run.boxes().id.tolist() == [track for frame in IDS for track in frame]
    with pytest.raises(Failure, match="nothing to undo"):
        run.undo()


def test_a_lost_track_that_coasts_beside_its_successor_can_be_merged(tmp_path):
    write_run(tmp_path, [[block(1)], [block(1, state="occluded"), block(2, left=30)], [block(2, left=31)]])
    open_run(tmp_path).correct(Merge(2, into=1))
    assert ids_in(tmp_path) == [[1], [1], [1]]
    assert open_run(tmp_path).boxes().box[:, 0].tolist() == [0, 30, 31]


def test_labels_follow_splits_and_merges(run):
    for correction in [
        Label(2, " staff "),
        Split(2, frame=2),
        Label(3, "dog"),
        Merge(3, into=1),
        Label(2, ""),
    ]:
        run.correct(correction)
    assert open_run(run.folder).labels == {4: "staff", 1: "dog"}


def test_two_windows_keep_each_others_work(run):
    other = open_run(run.folder)
    run.correct(Delete(1))
    other.correct(Delete(2))
    assert ids_in(run.folder) == [[], [], [], [3], [3]]


@pytest.mark.parametrize("seed", range(5))
def test_whatever_is_accepted_keeps_ids_unique_and_replays_alike(run, seed):
    random = np.random.default_rng(seed)
    for _ in range(60):
        one, other = random.choice(run.boxes().id, 2).tolist()
        frame = int(random.integers(5))
        with suppress(Failure):
            run.correct([Merge(one, other), Split(one, frame), Swap(one, other, frame)][random.integers(3)])
    ids = ids_in(run.folder)
    assert [len(set(frame)) for frame in ids] == [len(frame) for frame in IDS]
    assert run.boxes().id.tolist() == [track for frame in ids for track in frame]


def test_a_live_folders_corrections_outlast_its_oldest_segment(tmp_path):
    oldest = write_segment(tmp_path, 0, [[block(1), block(2)]] * 2)
    write_segment(tmp_path, 1, [[block(2), block(3)]] * 3)
    run = open_run(tmp_path)
    run.correct(Delete(1))
    run.correct(Swap(2, 3, frame=3))
    shutil.rmtree(oldest)
    assert ids_in(tmp_path) == [[2, 3], [3, 2], [3, 2]]
    assert open_run(tmp_path).misfits == ["there is no track 1"]


def test_splits_in_segments_take_ids_that_nobody_else_will(tmp_path):
    for second in (1, 2):
        open_run(write_segment(tmp_path, second, [[block(second)]] * 2)).correct(Split(second, frame=1))
    assert ids_in(tmp_path) == [[1], [SPARE_IDS + 1], [2], [SPARE_IDS + 2]]
