import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

from pipelines.errors import Failure
from pipelines.formats import index, layout
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.reader import open_run
from pipelines.formats.writer import RunWriter
from tests.runs import NOON, SIZE, block, rectangle, write_run, write_segment
from tracker.results import Event, Moment

WALK = [[block(1, left=frame), block(2, left=40)] for frame in range(6)]
CAMERA = Manifest(sources=(Source("camera"),), size=SIZE)


def test_a_row_is_stored_as_documented(tmp_path):
    write_run(tmp_path, [[], [block(7, left=1.234)]], start_clock=NOON)
    assert json.loads((tmp_path / "tracks.jsonl").read_text().splitlines()[1]) == {
        "frame": 1,
        "time": 0.1,
        "clock": "2026-06-01T12:00:00.100000Z",
        "tracks": [
            {
                "id": 7,
                "box": [1.23, 4, 10, 20],
                "confidence": 0.9,
                "state": "observed",
                "label": "person",
                "outline": [[[1.2, 4], [11.2, 4], [11.2, 24], [1.2, 24]]],
            }
        ],
    }


def test_a_folder_of_format_version_1_still_opens(tmp_path):
    run = open_run(shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "run"))
    assert (run.size, run.frame_count, run.finished, run.start_clock) == (SIZE, 6, True, NOON)
    assert [[track.id for track in row.tracks] for row in run.rows()] == [[1, 2]] * 2 + [[2, 1]] * 2 + [
        [2, 5]
    ] * 2
    assert np.array_equal(next(run.rows(3)).tracks[0].outline, [rectangle(3, 4, 10, 20)])
    assert run.labels == {5: "staff"}
    assert not run.misfits
    assert [event.kind for event in run.events()] == ["track_began"]


def test_a_later_format_is_refused(tmp_path):
    (write_run(tmp_path, WALK) / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(Failure, match="needs a newer Snaketrack"):
        open_run(tmp_path)


@pytest.mark.parametrize("cut", [(0, None, 1), (2, 11, 3), (7, 8, 1), (5, 99, 4), (12, None, 1), (4, 2, 1)])
def test_rows_are_picked_like_a_slice_across_segments(tmp_path, cut):
    for second, frames in enumerate([WALK, [], WALK]):
        write_segment(tmp_path, second, frames)
    picked = [(row.frame, row.tracks[0].box[0]) for row in open_run(tmp_path).rows(*cut)]
    assert picked == [(frame, frame % 6) for frame in range(12)[slice(*cut)]]


def test_boxes_come_from_the_index_alone(tmp_path, monkeypatch):
    write_run(tmp_path, [[], [block(3, left=5), block(4, state="occluded")]])
    monkeypatch.delattr(index, "_scan")
    boxes = open_run(tmp_path).boxes()
    assert (boxes.frame.tolist(), boxes.id.tolist(), boxes.state.tolist()) == ([1, 1], [3, 4], [0, 1])
    assert boxes.feet.tolist() == [[10, 24], [5, 24]]


@pytest.mark.parametrize("name", [layout.FRAME_INDEX, layout.BOX_INDEX])
@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 30)])
def test_a_harmed_index_is_made_again(tmp_path, name, harm):
    whole = (write_run(tmp_path, WALK) / name).read_bytes()
    harm(tmp_path / name)
    assert open_run(tmp_path).boxes().id.tolist() == [1, 2] * 6
    assert (tmp_path / name).read_bytes() == whole


def test_tracks_that_were_edited_outrank_the_index(tmp_path):
    tracks = write_run(tmp_path, WALK) / "tracks.jsonl"
    os.utime(tmp_path / layout.FRAME_INDEX, (0, 0))
    tracks.write_text(tracks.read_text().replace('"id":2', '"id":9'))
    assert set(open_run(tmp_path).boxes().id) == {1, 9}


@pytest.mark.parametrize(("lost_bytes", "frames"), [(1, 6), (2, 5), (40, 5)])
def test_only_a_torn_last_line_is_ignored(tmp_path, lost_bytes, frames):
    tracks = write_run(tmp_path, WALK) / "tracks.jsonl"
    os.truncate(tracks, tracks.stat().st_size - lost_bytes)
    assert len(list(open_run(tmp_path).rows())) == frames


@pytest.mark.parametrize("third_line", [b"", b"{oops\n", b'{"frame": 2}\n', b'{"frame":2,"clock":"\xff"}\n'])
def test_damage_is_named_by_its_line(tmp_path, third_line):
    tracks = write_run(tmp_path, WALK) / "tracks.jsonl"
    lines = tracks.read_bytes().splitlines(keepends=True)
    tracks.write_bytes(b"".join([*lines[:2], third_line, *lines[3:]]))
    with pytest.raises(Failure, match=r"tracks\.jsonl is damaged in line 3"):
        open_run(tmp_path)


def test_every_row_survives_a_kill(tmp_path):
    script = f"""
import os
from tests.runs import *
def frames():
    yield from [[block(1)]] * 5
    os.kill(os.getpid(), {signal.SIGKILL:d})
import pathlib
write_run(pathlib.Path({str(tmp_path)!r}), frames())
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    run = open_run(tmp_path)
    assert (len(list(run.rows())), run.finished) == (5, False)


def test_a_full_disk_leaves_whole_rows(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(Failure, match=r"can't write .*tracks\.jsonl"):
            write_run(tmp_path, WALK)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    rows = [json.loads(line) for line in (tmp_path / "tracks.jsonl").read_text().splitlines()]
    manifest = open_run(tmp_path).manifest
    assert 0 < len(rows) == manifest.frames_read
    assert not manifest.finished


def test_a_source_is_found_beside_the_run_and_refused_once_changed(tmp_path):
    (tmp_path / "old").mkdir()
    (video := tmp_path / "old" / os.fsdecode(b"entr\xe9e.mp4")).write_text("footage")
    write_run(tmp_path / "old" / "run", WALK, sources=(Source.of(video),))
    run = open_run((tmp_path / "old").rename(tmp_path / "new") / "run")
    (moved,) = run.manifest.find_sources(run.folder)
    renamed = moved.rename(tmp_path / "renamed.mp4")
    with pytest.raises(Failure, match="moved or deleted"):
        run.manifest.find_sources(run.folder)
    assert run.manifest.find_sources(run.folder, [renamed]) == [renamed]
    video.parent.mkdir()
    video.write_text("FOOTAGE")
    with pytest.raises(Failure, match="has changed"):
        run.manifest.find_sources(run.folder)
    with pytest.raises(Failure, match="not the footage"):
        run.manifest.find_sources(run.folder, [video])


def test_a_folder_of_images_is_known_by_its_images_alone(tmp_path):
    (tmp_path / "1.bmp").write_text("light")
    source = Source.of(tmp_path)
    (tmp_path / "tracks.csv").write_text("an export")
    assert Source.of(tmp_path) == source
    (tmp_path / "1.bmp").write_text("shade")
    assert Source.of(tmp_path) != source


def test_a_live_folder_is_one_timeline_by_the_clock(tmp_path):
    write_segment(tmp_path, 0, WALK[:2])
    later = Manifest(sources=CAMERA.sources, size=SIZE, live=True)
    with RunWriter(tmp_path / "20260601T120100Z", later) as writer:
        writer.write(Moment(0, (), (Event("scene_changed", 0),)), clock=NOON + timedelta(minutes=1))
        run = open_run(tmp_path)
    assert (run.times.tolist(), run.start_clock, run.finished) == ([0, 0.1, 60], NOON, False)
    assert list(run.events()) == [Event("scene_changed", 60, {"clock": "2026-06-01T12:01:00.000+00:00"})]


def test_time_never_runs_backwards_when_the_clock_does(tmp_path):
    write_segment(tmp_path, 0, WALK * 4)
    write_segment(tmp_path, 1, WALK)
    assert np.diff(open_run(tmp_path).times).min() >= -1e-9


def test_a_segment_that_is_being_deleted_is_passed_over(tmp_path):
    (write_segment(tmp_path, 0, WALK) / "tracks.jsonl").unlink()
    write_segment(tmp_path, 1, WALK)
    assert open_run(tmp_path).frame_count == 6


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing", "doesn't exist"),
        ("runs", "separate runs"),
        ("cameras", "such as .*door"),
        ("empty", "no run.json"),
    ],
)
def test_other_folders_are_refused_with_the_reason(tmp_path, name, message):
    write_run(tmp_path / "runs" / "a", WALK)
    write_segment(tmp_path / "cameras" / "door", 0, WALK)
    (tmp_path / "empty").mkdir()
    with pytest.raises(Failure, match=message):
        open_run(tmp_path / name)
