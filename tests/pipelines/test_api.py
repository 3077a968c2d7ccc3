"""`pipelines.track`, and detections on their way from each command to the tracker."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

import pipelines
from pipelines.errors import Failure
from pipelines.stream.tracking import Stream
from tests.clips import numbered, write_clip
from tests.commands import snaketrack, walk
from tracker import Tracker


@pytest.fixture(autouse=True)
def door(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "door.mp4", walk())


@pytest.fixture
def pushed(monkeypatch):
    """The tracker, time and detections of each frame."""
    calls, push = [], Stream.push

    def spy(stream, picture, frame, detections):
        calls.append((stream.tracker, picture.time, detections))
        return push(stream, picture, frame, detections)

    monkeypatch.setattr(Stream, "push", spy)
    return calls


@pytest.fixture
def model(data):
    return data / "detectors" / "yolov8n_int8.tflite"


def test_the_call_does_what_the_command_does_on_any_thread(model):
    options = "--start", "0:00.5", "--end", 3, "--fps", "20/2", "--start-clock", "2026-03-14 09:30"
    gate = "--set", "lines.gate=[[64, 0], [64, 96]]"
    snaketrack("track", "door.mp4", "-o", "command", "--no-video", "--detector", model, *options, *gate)
    keywords = {"start": timedelta(seconds=0.5), "end": 3, "fps": 10, "start_clock": "2026-03-14 09:30"}
    keywords |= {"set": {"lines.gate": np.array([(64, 0), (64, 96)])}, "detector": model, "no_video": True}
    with ThreadPoolExecutor() as pool:
        run = pool.submit(pipelines.track, Path("door.mp4"), "call", **keywords).result()
    assert any(row.tracks for row in run.rows())
    assert run.manifest.settings == pipelines.open_run("command").manifest.settings
    assert run.manifest.settings["detector"]["used"]["path"] == str(model)
    for name in ("tracks.jsonl", "events.jsonl"):
        assert Path("call", name).read_bytes() == Path("command", name).read_bytes()


def test_by_default_it_makes_a_folder_and_leaves_the_process_alone(capsys):
    handler = signal.getsignal(signal.SIGINT)
    run = pipelines.track("door.mp4", quiet=True)
    assert run.frame_count == 40
    assert len(list(Path("runs").glob("*/annotated.mp4"))) == 1
    assert signal.getsignal(signal.SIGINT) is handler
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"source": "missing.mp4"}, "No such file"),
        ({"source": []}, "no footage"),
        ({"start": -1}, "start: -1 is not a time"),
        ({"start": 2, "end": 1}, "later"),
        ({"fps": 0}, "fps: 0 is not a rate"),
        ({"refine": "particle"}, "Did you mean particles"),
        ({"set": "sed=1"}, "Did you mean seed"),
        ({"detector": "best.pt"}, "yolo export"),
        ({"detections": "det.txt"}, "det.txt: No such file"),
        ({"detector": print, "detections": "det.txt"}, "not both"),
    ],
)
def test_a_mistake_is_told_before_anything_is_written(keywords, cause):
    with pytest.raises(Failure, match=cause):
        pipelines.track(**{"source": "door.mp4", "output": "run"} | keywords)
    assert not Path("run").exists()


def test_after_a_gap_the_new_tracker_plans_the_looks(pushed, monkeypatch):
    parts = [Path("20260314_093000.mp4"), Path("20260314_103000.mp4")]
    for part in parts:
        write_clip(part, numbered(10))
    planned = []
    monkeypatch.setattr(Tracker, "plan_look", lambda *asked: planned.append(asked) or (8, 4, 40, 60))
    run = pipelines.track(parts, detector=lambda image: ([[0, 0, *image.shape[1::-1]]],), no_video=True)
    assert planned == [(tracker, time) for tracker, time, _ in pushed]
    assert (len(planned), len({tracker for tracker, _ in planned})) == (20, 2)
    assert all(found.boxes.tolist() == [[8, 4, 40, 60]] for *_, found in pushed)
    assert run.manifest.settings["detector"]["used"]["kind"] == "function"


def test_a_files_frames_count_from_the_start_of_the_first_input(pushed):
    write_clip(Path("uneven.mp4"), numbered(6), times=[0, 0.1, 0.15, 0.2, 0.7, 0.8])
    write_clip(Path("next.mp4"), numbered(3))
    Path("det.txt").write_text("".join(f"{n},-1,{n + 1},1,9,9,1\n" for n in (1, 5, 7, 9, 12)))
    said = snaketrack("track", "uneven.mp4", "next.mp4", "--start", 0.5, "--detections", "det.txt")
    assert [found and found.boxes[0, 0] for *_, found in pushed] == [5, None, 7, None, 9]
    assert "goes on to frame 12, but the footage has 9" in said


@pytest.mark.parametrize("name", ["#1: [a], 'b' \"c\" \\ é😀.tflite", "~caf\udce9.tflite"])
def test_a_model_may_have_any_name(model, name):
    shutil.copy(model, name)
    snaketrack("track", "door.mp4", "--end", 0.5, "--no-video", "-o", "run", "--detector", name)
    assert pipelines.open_run("run").manifest.settings["detector"]["model"] == name
    snaketrack("report", "run")


def test_a_batch_knows_its_model_by_content(model):
    Path("archive").mkdir()
    write_clip(Path("archive/a.mp4"), numbered(3))

    def batch(*options, status=0):
        return snaketrack("batch", "archive", "-o", "out", "--no-video", *options, status=status)

    assert "No such file" in batch("--detector", "mine.tflite", status=1)
    assert not Path("out").exists()
    shutil.copyfile(model, "mine.tflite")
    assert "1 tracked" in batch()
    assert "1 tracked" in batch("--detector", model)
    assert "1 skipped" in batch("--detector", "mine.tflite")
    shutil.copyfile(model.with_name("yolo26n_int8.tflite"), "mine.tflite")
    assert "1 tracked" in batch("--detector", "mine.tflite")
    assert "1 tracked" in batch()


def test_a_model_in_a_settings_file_is_found_from_that_file(model):
    Path("site").mkdir()
    shutil.copy(model, "site/mine.tflite")
    Path("site/scene.yaml").write_text("detector:\n  model: mine.tflite\n")
    run = pipelines.track("door.mp4", config="site/scene.yaml", end=0.5, no_video=True)
    assert run.manifest.settings["detector"]["used"]["path"] == str(Path("site/mine.tflite").resolve())
