import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import psutil
import pytest
from click.testing import CliRunner

from benchmarks.scenes import Scene, Walker
from pipelines.batch.archive import survey
from pipelines.batch.local import Processes
from pipelines.cli import main
from pipelines.formats.corrections import Label
from pipelines.formats.ownership import RECORD
from pipelines.formats.reader import open_run
from tests.commands import table
from tests.live import wait_for

DOOR = ("--set", "lines.door=[[96, 0], [96, 144]]")
BAD = "=bad.mp4"


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Two recordings of one name, in which someone walks right and left, and a broken one."""
    top = tmp_path_factory.mktemp("clips")
    for name, (start, end) in {"east": (-0.1, 1.1), "west": (1.1, -0.1)}.items():
        (top / name).mkdir()
        walker = Walker((1, start, 0.8), (7, end, 0.8))
        Scene([walker], size=(192, 144), fps=10, seconds=8).write(top / name / "door.mp4")
    (top / BAD).write_bytes(b"not a video")
    (top / "notes.txt").touch()
    return top


@pytest.fixture(scope="module")
def first_run(clips, tmp_path_factory):
    output = tmp_path_factory.mktemp("first")
    return output, batch(clips, output, *DOOR, status=1)


@pytest.fixture
def without_workers(monkeypatch):
    """Do the jobs in this process, where the tracker is already loaded."""
    monkeypatch.setattr(Processes, "each", lambda _, work, jobs, stop: ((job, work(job)) for job in jobs))


@pytest.fixture
def again(clips, first_run, without_workers, tmp_path):
    """Copies of the good recordings and of their results."""
    top = shutil.copytree(clips, tmp_path / "clips", ignore=shutil.ignore_patterns(BAD))
    return top, shutil.copytree(first_run[0], tmp_path / "results")


@pytest.fixture(scope="module")
def long_clips(clips, tmp_path_factory):
    """Long enough to be caught in the middle."""
    top = tmp_path_factory.mktemp("long")
    for name in ("east", "west"):
        looping = ["-stream_loop", "4", "-i", clips / name / "door.mp4", "-c", "copy"]
        subprocess.run(["ffmpeg", "-v", "error", *looping, top / f"{name}.mp4"], check=True)
    return top


def batch(top, output, *arguments, status=0):
    command = ["batch", str(top), "-o", str(output), *arguments]
    result = CliRunner().invoke(main, command, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@contextmanager
def started(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    with psutil.Popen(
        command, stderr=subprocess.PIPE if "pipelines" in command else None, text=True
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def one_in_mid_file(processes):
    """A process that has written some rows of a run, and has more to write."""
    for process in processes:
        if any(file.path.endswith("tracks.jsonl") and file.position for file in process.open_files()):
            return process
    return None


def results_in(output):
    paths = [output / "summary.csv", *output.rglob("*.jsonl")]
    return {path.relative_to(output): path.read_bytes() for path in paths}


def test_a_bad_file_is_named_and_the_rest_are_done(first_run):
    output, said = first_run
    assert f"Failed: {BAD}: " in said
    assert "1 other file (.txt)" in said
    bad, east, west = table(output / "summary.csv")
    assert (bad["file"], bad["status"], bool(bad["problem"])) == (f"'{BAD}", "failed", True)
    columns = "file", "status", "frames", "line door right", "line door left"
    assert [east[column] for column in columns] == ["east/door.mp4", "done", "80", "1", "0"]
    assert [west[column] for column in columns] == ["west/door.mp4", "done", "80", "0", "1"]
    assert {path.name for path in output.iterdir()} - {RECORD} == {"east", "west", "summary.csv"}
    assert open_run(output / "west" / "door.mp4").finished


def test_a_second_run_skips_what_is_finished_whatever_is_set_for_other_commands(again, first_run):
    top, output = again
    written = (output / "east" / "door.mp4" / "tracks.jsonl").stat().st_mtime_ns
    assert "2 skipped" in batch(top, output, *DOOR, "--set", "live.keep_days=3", "--set", "segment.blur=2")
    assert (output / "east" / "door.mp4" / "tracks.jsonl").stat().st_mtime_ns == written
    assert table(output / "summary.csv") == table(first_run[0] / "summary.csv")[1:]


def test_a_second_run_does_what_is_changed_or_unfinished(again):
    top, output = again
    shutil.copy(top / "west" / "door.mp4", top / "east" / "door.mp4")
    manifest = output / "west" / "door.mp4" / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"finished": False}))
    assert "2 tracked" in batch(top, output, *DOOR)
    assert [row["line door left"] for row in table(output / "summary.csv")] == ["1", "1"]


def test_new_settings_are_a_change_but_corrections_are_not_thrown_away(again):
    top, output = again
    corrected = open_run(output / "east" / "door.mp4")
    corrected.correct(Label(int(corrected.boxes().id[0]), "staff"))
    said = batch(top, output, status=1)
    assert "1 failed, 1 tracked" in said
    assert "has corrections" in said
    assert list(open_run(corrected.folder).labels.values()) == ["staff"]


def test_the_survey_leaves_out_results_hidden_files_and_circles(tmp_path):
    names = "a.MP4 a.avi ._a.avi .trash/b.mp4 out/c.mp4 old/run.json old/annotated.mp4 old/d.mkv"
    for name in names.split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "old" / "up").symlink_to(tmp_path)
    found = survey(tmp_path, tmp_path / "out").recordings
    assert list(map(str, found)) == ["a.MP4", "a.avi", "old/d.mkv"]


def test_what_cannot_be_a_batch_is_refused_and_nothing_is_written(clips, tmp_path):
    output = tmp_path / "results"
    assert "doesn't exist" in batch(tmp_path / "missing", output, status=1)
    assert "no recordings" in batch(tmp_path, output, status=1)
    assert "a folder of their own" in batch(clips, clips, status=2)
    assert "--workers" in batch(clips, output, "--workers", "2", "--scheduler", "", status=2)
    assert not output.exists()


def test_a_process_that_dies_takes_only_its_own_job_with_it():
    stop = threading.Event()
    with closing(Processes(1)) as processes:
        assert list(processes.each(os._exit, [1, 2], stop)) == [(1, None), (2, None)]
        assert list(processes.each(abs, [-1, -2], stop)) == [(-1, 1), (-2, 2)]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_a_stopped_batch_leaves_no_worker_and_no_half_made_run(long_clips, tmp_path, number):
    with started("pipelines", "batch", long_clips, "-o", tmp_path, "--workers", 1) as command:
        worker = wait_for(lambda: one_in_mid_file(command.children()))
        assert "another snaketrack command" in batch(long_clips, tmp_path, status=1)
        command.send_signal(number)
        _, said = command.communicate()  # returns once the workers, too, have let go of the pipe
    assert "Traceback" not in said
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert not (tmp_path / "west.mp4").exists() or not (tmp_path / "east.mp4").exists()
    if number == signal.SIGTERM:
        assert command.returncode == 1
        assert "unfinished" in [row["status"] for row in table(tmp_path / "summary.csv")]


@pytest.mark.usefixtures("without_workers")
def test_a_cluster_that_loses_a_worker_mid_file_gives_the_results_of_a_local_run(long_clips, tmp_path):
    options = (*DOOR, "--no-video")
    batch(long_clips, tmp_path / "local", *options)
    contact = tmp_path / "scheduler.json"
    private = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    worker = "distributed.cli.dask_worker", "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path
    joining = *worker, "--scheduler-file", contact, *private
    with (
        started("distributed.cli.dask_scheduler", "--scheduler-file", contact, *private, "--port", 0),
        started(*joining) as first,
        started(*joining) as second,
    ):
        address = json.loads(wait_for(lambda: contact.exists() and contact.read_text()))["address"]
        job = "batch", long_clips, "-o", tmp_path / "cluster", "--scheduler", address, *options
        with started("pipelines", *job) as command:
            wait_for(lambda: one_in_mid_file([first, second])).kill()
            _, said = command.communicate(timeout=240)
    assert command.returncode == 0, said
    assert len(results_in(tmp_path / "local")) == 5
    assert results_in(tmp_path / "cluster") == results_in(tmp_path / "local")
