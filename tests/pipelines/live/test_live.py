"""`snaketrack live` on a replayed file."""

import json
import subprocess
import threading
import time
from datetime import UTC, datetime

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.cameras import http_camera
from pipelines.cli import main
from pipelines.errors import Failure
from pipelines.formats.reader import open_run
from pipelines.live.cameras import load_cameras
from pipelines.live.feeds import feed_for
from pipelines.live.inbox import Outage
from pipelines.live.session import watch
from pipelines.live.watcher import Outputs, Watcher
from pipelines.stream.tracking import Stream
from tests.live import frame_times, live_here, wait_for, whole_rows


def watcher_of(source, folder, stop, *overrides):
    [camera] = load_cameras(str(source), overrides=overrides)
    return Watcher(camera, feed_for(camera.source, camera.settings), Outputs(folder), stop)


def test_a_replay_is_recorded_in_segments_that_can_be_exported(clip, start, tmp_path):
    began = datetime.now(UTC)
    live = start("live", clip, "--events", "--set", "live.segment_seconds=1.5")
    assert live.wait() == 0
    segments = live.segments()
    assert len(segments) >= 3
    manifests = [json.loads((segment / "run.json").read_text()) for segment in segments]
    assert sum(manifest["frames_read"] + manifest["frames_dropped"] for manifest in manifests) == 40
    for segment, manifest in zip(segments, manifests, strict=True):
        rows = whole_rows(segment / "tracks.jsonl")
        assert manifest["finished"]
        assert segment.name == f"{datetime.fromisoformat(rows[0]['clock']).astimezone(UTC):%Y%m%dT%H%M%SZ}"
        assert frame_times(segment / "annotated.mp4") == pytest.approx([r["time"] for r in rows], abs=0.002)
        assert (segment / "scene.jpg").exists()
    events = [event for segment in segments for event in whole_rows(segment / "events.jsonl")]
    assert events == live.events()
    assert [(e["kind"], e["track"]) for e in events] == [("track_began", 1), ("track_ended", 1)]
    assert 0 <= events[1]["time"] - events[1]["last_seen"] < 3
    assert all(began < datetime.fromisoformat(event["clock"]) < datetime.now(UTC) for event in events)

    runner, folder = CliRunner(), str(live.folder)
    assert (
        runner.invoke(main, ["export", folder, "--format", "mot", "-o", f"{tmp_path}/mot.txt"]).exit_code == 0
    )
    assert set(np.loadtxt(tmp_path / "mot.txt", delimiter=",")[:, 1]) == {1}
    refusal = runner.invoke(main, ["export", folder, "--format", "yolo", "-o", f"{tmp_path}/yolo"])
    assert refusal.exit_code == 1
    assert "clean pictures weren't kept" in refusal.stderr


def test_a_slow_tracker_drops_frames_and_keeps_real_time(clip, tmp_path, monkeypatch):
    push = Stream.push

    def slowly(stream, picture, **more):
        if picture.clock:
            time.sleep(0.4)
        return push(stream, picture, **more)

    monkeypatch.setattr(Stream, "push", slowly)
    stop = threading.Event()
    watcher = watcher_of(clip, tmp_path, stop)
    watch([watcher], stop, duration=3)
    run = open_run(tmp_path)
    assert run.manifest.frames_dropped == watcher.monitor.dropped > watcher.monitor.frames
    assert (np.diff(run.times)[4:] > 0.25).all()
    assert run.times[-1] > 2


def test_the_cap_is_kept_while_recording(clip, tmp_path):
    stop = threading.Event()
    watcher = watcher_of(clip, tmp_path, stop, "live.segment_seconds=1", "live.keep_gigabytes=1e-9")
    watch([watcher], stop, duration=1.6)
    [newest] = open_run(tmp_path).segments
    assert 0 < newest.frame_count < watcher.monitor.frames


def test_a_long_outage_finishes_the_segment_on_time(clip, tmp_path):
    stop = threading.Event()
    watcher = watcher_of(clip, tmp_path, stop, "live.segment_seconds=1", "live.stall_seconds=0.5")
    running = threading.Thread(target=watch, args=([watcher], stop))
    running.start()
    try:
        wait_for(lambda: watcher.monitor.tracks)
        put = watcher.feed.inbox.put
        watcher.feed.inbox.put = lambda _: None
        put(Outage("unplugged"))
        wait_for(lambda: watcher.monitor.state == "lost")
        wait_for(lambda: open_run(tmp_path).finished)
        watcher.feed.inbox.put = put
        wait_for(lambda: watcher.monitor.state != "lost")
    finally:
        stop.set()
        running.join()
    events = [(event.kind, event.details.get("track")) for event in open_run(tmp_path).events()]
    assert events[:4] == [
        ("track_began", 1),
        ("camera_lost", None),
        ("camera_back", None),
        ("track_ended", 1),
    ]
    assert len(set(events)) == len(events)


def test_a_traceback_does_not_show_the_password(tmp_path, monkeypatch, caplog):
    def fail(source, _):
        raise RuntimeError(f"cannot open {source.address}")

    monkeypatch.setattr("pipelines.live.connection.connect", fail)
    stop = threading.Event()
    with http_camera("text/plain", list) as url, pytest.raises(Failure, match="RuntimeError") as caught:
        watch([watcher_of(url.replace("//", "//admin:hunter2@"), tmp_path, stop)], stop)
    assert "cannot open http://***@" in caplog.text
    assert "hunter2" not in caplog.text + caught.value.message


def test_a_camera_that_never_comes_is_a_failure_once_the_time_is_up(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    stop = threading.Event()
    with http_camera("text/plain", list, 404) as url, pytest.raises(Failure, match="404 Not Found"):
        watch([watcher_of(url, tmp_path, stop)], stop, duration=0.3)


def test_a_second_source_is_refused_without_being_repeated(clip, tmp_path):
    with http_camera("text/plain", list) as url:
        refusal = live_here(clip, url.replace("//", "//admin:hunter2@"), "-o", tmp_path)
    assert refusal.exit_code == 2
    assert "hunter2" not in refusal.output


def test_events_piped_to_a_reader_that_leaves_end_the_run_cleanly(clip, start):
    live = start("live", clip, "--events", stdout=subprocess.PIPE)
    live.process.stdout.close()
    assert live.wait() == 0
    run = open_run(live.folder)
    assert run.finished
    assert run.times[-1] < 3.5
