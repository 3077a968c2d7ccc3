"""The track command as a process: signals, a full disk, a locked-down machine, a long run."""

import gc
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from benchmarks.scenes import Scene, crowd
from pipelines import Settings
from pipelines.cli import COMMANDS
from pipelines.config.counting import make_counter
from pipelines.drawing.overlay import Overlay
from pipelines.drawing.writer import VideoShape
from pipelines.footage.picture import Picture, planes
from pipelines.formats.manifest import Manifest
from pipelines.formats.reader import open_run
from pipelines.stream.recording import Recording
from pipelines.stream.track_files import TrackOptions, track_files
from pipelines.stream.tracking import Result
from tests.clips import numbered, read_clip, write_clip
from tracker.results import Event, Moment, Track

ROOT = Path(__file__).parents[3]
SNAKETRACK = [sys.executable, "-m", "pipelines"]

# Kernels are declared as usual, which is where a cache with no home fails, but run as plain Python.
UNCOMPILED = """
import tracker.kernel
declare = tracker.kernel.kernel
def uncompiled(function):
    function.stats = declare(function).stats
    return function
tracker.kernel.kernel = tracker.kernel.subkernel = uncompiled
from pipelines.cli import main
main()
"""


@pytest.fixture(scope="module")
def chunks(tmp_path_factory):
    """Far more footage than any test waits for."""
    folder = tmp_path_factory.mktemp("long")
    scene = Scene(crowd(3, seconds=4), size=(192, 144), seconds=4)
    path = write_clip(folder / "a.mp4", [shot.image for shot in scene] * 5, sound="aac")
    track_files([path], folder / "compiled", Settings(), TrackOptions(end=4))
    return [path] * 40


@contextmanager
def tracking(chunks, folder, **options):
    command = [*SNAKETRACK, "track", *chunks, "-o", folder, "--set", "background.look_ahead=2"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def stop_midway(chunks, folder, number):
    with tracking(chunks, folder) as process:
        rows = folder / "tracks.jsonl"
        while process.poll() is None and not (rows.exists() and rows.read_bytes().count(b"\n") > 80):
            time.sleep(0.01)
        process.send_signal(number)
        said = process.communicate(timeout=60)[1]
    return process.returncode, said


def assert_whole_but_unfinished(folder, most_missing):
    rows = [json.loads(line) for line in (folder / "tracks.jsonl").read_bytes().splitlines()]
    assert [row["frame"] for row in rows] == list(range(len(rows)))
    assert 0 <= len(rows) - len(read_clip(folder / "annotated.mp4")[0]) <= most_missing < len(rows)
    assert not open_run(folder).finished


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_request_to_stop_finishes_every_file(number, chunks, tmp_path):
    status, said = stop_midway(chunks, tmp_path, number)
    assert (status, "stopped before the end" in said) == (1, True)
    assert_whole_but_unfinished(tmp_path, most_missing=0)
    run = open_run(tmp_path)
    kinds = [event.kind for event in run.events()]
    assert kinds.count("track_began") == kinds.count("track_ended") > 0
    with av.open(tmp_path / "annotated.mp4") as container:
        assert container.streams.video[0].frames == run.manifest.frames_read == run.frame_count


def test_a_kill_leaves_whole_rows_and_a_video_that_plays(chunks, tmp_path):
    assert stop_midway(chunks, tmp_path, signal.SIGKILL)[0] == -signal.SIGKILL
    assert_whole_but_unfinished(tmp_path, most_missing=25)


def test_a_full_disk_is_named_and_leaves_whole_rows_and_a_video_that_plays(chunks, tmp_path):
    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    with tracking(chunks, tmp_path, preexec_fn=fill_up) as process:
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert said.splitlines()[-1].startswith(f"Error: can't write {tmp_path}")
    assert "Traceback" not in said
    assert_whole_but_unfinished(tmp_path, most_missing=25)


def test_it_runs_from_a_read_only_install_with_a_read_only_home(tmp_path):
    install = tmp_path / "install"
    for package in "tracker", "pipelines", "configs":
        shutil.copytree(ROOT / package, install / package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in install.rglob("__init__.py"):
        module.with_name(
            "__pycache__"
        ).touch()  # unlike a folder's permissions, a file in the way stops root too
    before = set(install.rglob("*"))
    clip = write_clip(tmp_path / "a.mp4", list(numbered(1)) * 5)
    command = [
        sys.executable,
        "-c",
        UNCOMPILED,
        "track",
        clip,
        "-o",
        tmp_path / "out",
        "--config",
        "small-video",
    ]
    result = subprocess.run(command, cwd=install, env={"HOME": os.devnull}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert open_run(tmp_path / "out").frame_count == 5
    assert set(install.rglob("*")) == before


def test_the_writers_keep_nothing_of_people_who_have_gone(tmp_path):
    size, settings = (64, 48), Settings(zones={"all": ((0, 0), (64, 0), (64, 48), (0, 48))})
    counter, ring = make_counter(settings, size), np.array([(20.0, 9), (30, 9), (25, 30)])
    overlay, video = Overlay(size, settings.video, counter), (VideoShape(size, Fraction(25)), settings.video)
    used = []

    with Recording(tmp_path, Manifest(sources=(), size=size), overlay=overlay, video=video) as out:
        for frame in range(3100):
            pixels = av.VideoFrame(*size, "yuv420p")
            planes(pixels)[0].fill(0)
            ended = Event("track_ended", frame, {"track": frame})
            moment = counter.update(Moment(frame, (Track(frame, (20, 9, 10, 21), (ring,), 1),), (ended,)))
            out.write(Result(moment, counter.counts, None, Picture(pixels, frame)))
            if frame in (1100, 3099):
                gc.collect()
                used.append(sys.getallocatedblocks())
    assert used[1] - used[0] < 1000  # of 2000 people


def test_help_lists_every_command_without_loading_anything_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pipelines", "--help"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert all(f"\n  {name} " in result.stdout for name in COMMANDS)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert not loaded & {"numpy", "av", "cv2", "numba", "yaml", "aiohttp"}
