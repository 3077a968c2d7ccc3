"""The track command, in this process. What needs a process of its own is in test_track_running.py."""

import json
from fractions import Fraction
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.scenes import Scene, Walker
from pipelines.cli import main
from pipelines.formats.reader import open_run
from pipelines.stream.summary import Summary
from tests.clips import loudness, numbered, read_clip, write_clip, zero_packets
from tracker.results import Event, Moment


def snaketrack(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def track(*arguments):
    """Tracks into `out` beside the first input."""
    folder = arguments[0].parent / "out"
    result = snaketrack("track", *arguments, "-o", folder)
    assert result.exit_code == 0, result.output
    return open_run(folder), result.stdout


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    walkers = [Walker((0, -0.05, 0.55), (5, 0.95, 0.55)), Walker((0, 1.05, 0.9), (5, 0.1, 0.9))]
    images = [shot.image for shot in Scene(walkers, size=(320, 240), seconds=5)]
    path = write_clip(tmp_path_factory.mktemp("plain") / "plain.mp4", images)
    run, said = track(path, "--set", "lines.gate=[[160, 0], [160, 240]]")
    return SimpleNamespace(images=images, path=path, run=run, said=said)


def assert_same_tracks(run, expected):
    """Near enough: the same number of people, and nearly every expected box has one in its place."""
    ours, theirs = run.boxes(), expected.boxes()
    assert len(set(ours.id)) == len(set(theirs.id))
    centres = [boxes.box[:, :2] + boxes.box[:, 2:] / 2 for boxes in (ours, theirs)]
    near = np.linalg.norm(centres[0][:, None] - centres[1], axis=2) < 0.15 * theirs.box[:, 3]
    assert (near & (ours.frame[:, None] == theirs.frame)).any(axis=0).mean() > 0.85


def test_a_run_has_a_row_and_a_drawn_picture_for_every_frame(plain):
    times, images = read_clip(plain.run.folder / "annotated.mp4")
    assert times == plain.run.times.tolist() == pytest.approx(np.arange(50) / 10)
    assert plain.run.finished
    assert plain.run.manifest.learned
    assert cv2.imread(str(plain.run.folder / "scene.jpg")).shape == (240, 320, 3)
    row = next(plain.run.rows(15))
    assert len(row.tracks) == 2
    for person in row.tracks:
        columns, rows = np.minimum(person.outline[0], (319, 239)).astype(int).T
        assert cv2.absdiff(images[15], plain.images[15])[rows, columns].mean() > 25


def test_the_summary_gives_the_counts_and_the_place(plain):
    assert "2 tracks in 50 frames" in plain.said
    assert "Line gate: 1 " in plain.said
    assert str(plain.run.folder) in plain.said
    assert sum(event.kind == "line_crossed" for event in plain.run.events()) == 2


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("raw.h264", {}),
        ("ten-bit.mp4", {"pixels": "yuv420p10le"}),
        ("interlaced.mp4", {"options": {"flags": "+ilme+ildct"}}),
        ("g711.mov", {"sound": "pcm_mulaw"}),
    ],
)
def test_other_encodings_give_the_same_tracks(name, how, plain, tmp_path):
    run, said = track(write_clip(tmp_path / name, plain.images, **how))
    assert_same_tracks(run, plain.run)
    assert ("10 fps was assumed" in said) == (name == "raw.h264")
    assert "sound" not in how or all(loudness(run.folder / "annotated.mp4"))


def test_rotated_footage_of_odd_size_is_tracked_upright(plain, tmp_path):
    lying = [np.rot90(image[:-1, :-1], -1).copy() for image in plain.images]
    run, _ = track(write_clip(tmp_path / "a.mp4", lying, rotation=90, pixels="yuv444p"))
    assert run.size == (319, 239)
    assert read_clip(run.folder / "annotated.mp4")[1][0].shape == (240, 320, 3)
    assert_same_tracks(run, plain.run)


def test_ids_carry_across_chunks_even_of_another_size(plain, tmp_path):
    smaller = [cv2.resize(image, (240, 180), interpolation=cv2.INTER_AREA) for image in plain.images[25:]]
    chunks = write_clip(tmp_path / "1.ts", plain.images[:25]), write_clip(tmp_path / "2.ts", smaller)
    run, said = track(*chunks, "--no-video")
    assert run.times == pytest.approx(plain.run.times)
    assert_same_tracks(run, plain.run)
    assert "scaled to 320×240" in said
    assert not (run.folder / "annotated.mp4").exists()


def test_damage_is_told_and_makes_no_tracks(plain, tmp_path):
    path = write_clip(tmp_path / "a.mp4", plain.images, options={"bf": "0", "sc_threshold": "0"})
    run, said = track(zero_packets(path, [22, 23]))
    assert "2 frames lost, and 6 smeared" in said
    assert (run.frame_count, run.manifest.frames_dropped, run.manifest.frames_damaged) == (48, 2, 6)
    assert len(set(run.boxes().id)) == 2
    assert not [event for event in run.events() if event.kind == "track_began" and 2.15 < event.time < 2.95]


def test_online_every_track_and_visit_ends_too(plain, tmp_path):
    path = write_clip(tmp_path / "a.mp4", plain.images[:30])
    run, _ = track(path, "--online", "--set", "zones.all=[[0, 0], [320, 0], [320, 240], [0, 240]]")
    kinds = [event.kind for event in run.events()]
    assert kinds.count("track_began") == kinds.count("track_ended") > 0
    assert kinds.count("zone_entered") == kinds.count("zone_left") > 0


def test_a_range_keeps_the_sources_times_and_clock(tmp_path):
    path = write_clip(tmp_path / "a.mp4", numbered(130), rate=2)
    run, _ = track(
        path, "--start", "1:00", "--end", "62", "--online", "--start-clock", "2026-03-14 09:30+01:00"
    )
    assert run.times.tolist() == [60, 60.5, 61, 61.5]
    assert next(run.rows()).clock.isoformat() == "2026-03-14T09:31:00+01:00"
    assert read_clip(run.folder / "annotated.mp4")[0] == [0, 0.5, 1, 1.5]


def test_diagnostics_have_a_picture_for_every_frame(tmp_path):
    run, _ = track(write_clip(tmp_path / "a.mp4", numbered(5)), "--diagnose", "--fps", "30000/1001")
    times, _ = read_clip(run.folder / "diagnostics.mp4")
    assert times == pytest.approx([float(n * Fraction(1001, 30000)) for n in range(5)])


def test_the_demo_makes_a_new_folder_beside_earlier_ones(tmp_path, monkeypatch):
    (tmp_path / "runs/sample").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    assert snaketrack("demo").exit_code == 0
    assert len(set(open_run("runs/sample-2").boxes().id)) > 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.mp4", None, "No such file"),
        ("empty.mp4", b"", "the file is empty"),
        ("no-index.mp4", "half", "its index is missing"),
        ("notes.txt", b"Some words.\n" * 500, "no video"),
        (
            "sound-only.au",
            b".snd\0\0\0\x18\xff\xff\xff\xff\0\0\0\1\0\0\x1f\x40\0\0\0\1" + bytes(999),
            "no video",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_input_gets_one_line_and_changes_nothing(name, content, cause, plain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if content is not None:
        (tmp_path / name).write_bytes(plain.path.read_bytes()[:20_000] if content == "half" else content)
    before = {path: path.read_bytes() for path in plain.run.folder.iterdir()}
    for where in [], ["-o", plain.run.folder, "--overwrite"]:
        result = snaketrack("track", plain.path, name, *where)
        (line,) = result.output.splitlines()
        assert result.exit_code == 1
        assert name in line
        assert cause in line
    assert not (tmp_path / "runs").exists()
    assert {path: path.read_bytes() for path in plain.run.folder.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--start", "9"], 1, "no frames in the range"),
        (["--set", "lines.far=[[900, 0], [900, 9]]"], 1, "line 'far'"),
        (["--start", "3", "--end", "2"], 2, "--end must be later"),
        (["--start", "1h"], 2, "not a time"),
        (["--fps", "nan"], 2, "not a rate"),
        (["--set", "refin=snake"], 2, "Did you mean refine"),
    ],
)
def test_wrong_options_are_refused_before_anything_is_written(arguments, status, message, plain, tmp_path):
    result = snaketrack("track", plain.path, "-o", tmp_path / "out", *arguments)
    assert (result.exit_code, message in result.stderr) == (status, True)
    assert not (tmp_path / "out").exists()


def test_earlier_results_are_replaced_only_on_request(tmp_path):
    path = write_clip(tmp_path / "a.mp4", numbered(5))
    folder = track(path)[0].folder
    (folder / "notes.txt").write_text("mine")
    assert "--overwrite" in snaketrack("track", path, "-o", folder).stderr
    assert track(path, "--overwrite", "--no-video", "--end", "0.2", "--quiet")[1] == ""
    assert json.loads((folder / "run.json").read_bytes())["frames_read"] == 2
    assert not (folder / "annotated.mp4").exists()
    assert (folder / "notes.txt").exists()


def test_the_user_is_warned_of_a_moving_camera_and_of_crowds(tmp_path):
    summary = Summary(tmp_path)
    for kind, time in ("camera_moving", 65.25), ("crowded", 3700), ("camera_moving", 3800):
        summary.add(Moment(time, (), (Event(kind, time),)))
    moving, crowded = summary.warnings()
    assert "moved 2 times, first at 1:05.2" in moving
    assert "limit at 1:01:40.0" in crowded
