import json
import random
import shutil
from contextlib import suppress

import numpy as np
import pytest
from msgspec.structs import replace

from pipelines.errors import Failure
from pipelines.formats.corrections import NEW, Delete, Draw, DrawnRow, Erase, Label, Merge, Split, Step, Swap
from pipelines.formats.preparing import SPARE_IDS
from pipelines.formats.reader import StaleError, open_run
from tests.runs import block, write_run, write_segment


def draw(track, frame, frames, left=50, top=0):
    return Draw.of(track, frame, [block(0, left=left, top=top)] * frames)


def seen(run):
    """Each frame's ids and left edges, checked to be the same in every way of reading them."""
    rows = [[(track.id, track.box[0]) for track in row.tracks] for row in run.rows()]
    boxes = run.boxes()
    assert list(zip(boxes.id.tolist(), boxes.box[:, 0].tolist(), strict=True)) == [
        one for row in rows for one in row
    ]
    assert boxes.frame.tolist() == [frame for frame, row in enumerate(rows) for _ in row]
    assert run.track_ids == sorted(set(boxes.id.tolist()))
    for track in run.track_ids:
        assert np.array_equal(run.boxes_of(track).box, boxes.box[boxes.id == track])
    return rows


@pytest.fixture
def run(tmp_path):
    return open_run(write_run(tmp_path, [[block(1, left=10, top=5)]] * 3 + [[]]))


def test_someone_is_added_behind_or_in_front_by_their_feet(run):
    tracks = (run.folder / "tracks.jsonl").read_bytes()
    assert run.correct(draw(NEW, 1, 3)).track == 2
    run.correct(draw(NEW, 2, 1, left=30, top=9))
    assert seen(open_run(run.folder)) == [
        [(1, 10)],
        [(2, 50), (1, 10)],
        [(2, 50), (1, 10), (3, 30)],
        [(2, 50)],
    ]
    (row,) = open_run(run.folder).rows(3)
    assert np.array_equal(row.tracks[0].outline, block(0, left=50, top=0).outline)
    assert (run.folder / "tracks.jsonl").read_bytes() == tracks


def test_a_step_is_undone_and_redone_as_one_even_after_reopening(run):
    before = seen(run)
    run.correct(Step((draw(1, 1, 1), Erase(1, 2, 99), draw(NEW, 3, 1), Label(NEW, "dog"))))
    after = seen(run)
    assert (after, run.labels, run.touched) == ([[(1, 10)], [(1, 50)], [], [(2, 50)]], {2: "dog"}, {1, 2})
    run.undo()
    assert (seen(run), run.labels) == (before, {})
    open_run(run.folder).redo()
    assert seen(open_run(run.folder)) == after


@pytest.mark.parametrize(
    ("correction", "reason"),
    [
        (draw(1, 3, 2), "no frame 4"),
        (draw(7, 0, 1), "no track 7"),
        (draw(NEW, 0, 0), "nothing to draw"),
        (Draw(1, 0, (DrawnRow((0, 0, float("nan"), 5)),)), "no size"),
        (Draw(1, 0, (DrawnRow((0, 0, 5, 5), ("1,2;3",)),)), "damaged"),
        (Erase(1, 3, 1), "nothing in those frames"),
        (Step(()), "nothing to change"),
        (Step((draw(NEW, 0, 2), Merge(NEW, 1))), "in view together"),
    ],
)
def test_what_cannot_be_drawn_changes_nothing(run, correction, reason):
    before = seen(run), run.state
    with pytest.raises(Failure, match=reason):
        run.correct(correction)
    assert (seen(run), run.state) == before
    assert not (run.folder / "corrections.json").exists()


def test_each_edit_of_a_step_sees_what_those_before_it_did(run):
    run.correct(Step((draw(NEW, 3, 1), Merge(NEW, 1), Erase(1, 2, 99))))
    assert seen(run) == [[(1, 10)], [(1, 10)], [], []]


def test_a_redrawn_track_keeps_the_trackers_label(tmp_path):
    run = open_run(write_run(tmp_path, [[replace(block(1), label="vehicle")]] * 2))
    run.correct(draw(1, 0, 2))
    assert run.labels == open_run(tmp_path).labels == {1: "vehicle"}


def test_a_change_made_on_a_state_that_has_passed_is_refused(run):
    other, stale = open_run(run.folder), run.state
    run.correct(draw(NEW, 0, 2), stale)
    for change in other.undo, other.redo, lambda state: other.correct(Delete(1), state):
        with pytest.raises(StaleError):
            change(stale)
    assert (other.state, seen(other), other.touched) == (run.state, seen(run), {2})


def test_only_a_file_that_release_0_1_cannot_read_has_a_new_version(run):
    for correction, version in (Label(1, "staff"), 1), (Erase(1, 0, 1), 2):
        run.correct(correction)
        assert json.loads((run.folder / "corrections.json").read_text())["format_version"] == version


def test_what_is_drawn_in_a_live_folder_outlasts_its_oldest_segment(tmp_path):
    segments = [write_segment(tmp_path, n, [[]] * 2) for n in range(3)]
    open_run(segments[2]).correct(draw(NEW, 1, 1, left=20))
    open_run(tmp_path).correct(draw(NEW, 1, 3))
    shutil.rmtree(segments[0])
    run = open_run(tmp_path)
    assert seen(run) == [[(SPARE_IDS + 2, 50)]] * 2 + [[], [(SPARE_IDS + 1, 20)]]
    assert not run.misfits


@pytest.mark.parametrize("seed", range(8))
def test_any_history_reads_alike_at_once_afresh_and_in_parts(tmp_path, seed):
    for n in range(5):
        frames = [[replace(block(n + 1 + frame // 3, top=4), label="ab"[frame % 2])] for frame in range(6)]
        write_segment(tmp_path, n, frames)
    open_run(sorted(tmp_path.iterdir())[2]).correct(draw(3, 2, 3))
    run, chance, states = open_run(tmp_path), random.Random(seed), {}
    for _ in range(25):
        one, other, frame = *chance.choices(run.track_ids, k=2), chance.randrange(30)
        drawn = draw(chance.choice([one, NEW]), frame, chance.randint(1, 8), chance.randrange(50), frame % 9)
        edits = [
            drawn,
            drawn,
            Erase(one, frame, 7),
            Merge(one, other),
            Split(one, frame),
            Swap(one, other, frame),
        ]
        edits += [Label(one, "staff"), Step((drawn, Delete(other)))]
        with suppress(Failure):
            chance.choice([run.undo, run.redo, *[lambda edit=edit: run.correct(edit) for edit in edits]])()
        now = seen(run), run.labels
        assert states.setdefault(repr(run.corrections), now) == now
    afresh, parts = open_run(tmp_path), list(run.parts())
    assert (seen(afresh), afresh.labels, afresh.state) == (*now, run.state)
    assert [row for part in parts for row in seen(part)] == now[0]
    assert not any(part.misfits for part in parts)
