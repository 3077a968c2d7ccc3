"""`live.record=original`: the camera's own stream, from which each row's picture can be had again."""

import subprocess
import threading
import time
from itertools import count, islice

import av
import cv2
import numpy as np
import pytest

from benchmarks.cameras import RtspServer, http_camera
from pipelines.errors import Failure
from pipelines.formats.reader import open_run
from pipelines.formats.replay import Replay
from pipelines.live.cameras import load_cameras
from pipelines.live.cuts import Cut
from pipelines.live.feeds import feed_for
from pipelines.live.session import watch
from pipelines.live.tape import Tape
from pipelines.live.taping import Copier
from pipelines.live.watcher import Outputs, Watcher
from tests.commands import snaketrack
from tests.live import frame_times, needs, wait_for

H264 = "-c:v libx264 -g 7 -bf 0"
ENCODINGS = {
    "h264": H264,
    "h264 with reordering": "-c:v libx264 -g 7 -bf 3 -b_strategy 0",
    "hevc": "-c:v libx265 -x265-params keyint=7:log-level=none",
}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def counting_clip(path, encoding, size="160x120"):
    """Every picture differs from the next."""
    needs("mediamtx", "ffmpeg")
    source = ["-f", "lavfi", "-i", f"testsrc2=size={size}:rate=20:duration=7", "-pix_fmt", "yuv420p"]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *source, *encoding.split(), path], check=True)
    return path


def record(source, folder, meanwhile=None):
    """The run, and the pictures that the tracker was given."""
    [camera] = load_cameras(str(source), overrides=["live.record=original", "live.segment_seconds=1"])
    stop, seen = threading.Event(), []
    watcher = Watcher(camera, feed_for(camera.source, camera.settings), Outputs(folder), stop)
    note = watcher.monitor.note_result
    watcher.monitor.note_result = lambda latest, lag: seen.append(latest.result.picture) or note(latest, lag)
    running = threading.Thread(target=watch, args=([watcher], stop))
    running.start()
    try:
        for step in (*(meanwhile or ()), lambda: None):
            enough = len(seen) + 25
            wait_for(lambda enough=enough: len(seen) > enough or watcher.monitor.state == "failed")
            step()
    finally:
        stop.set()
        running.join()
    assert watcher.monitor.state == "ended"
    return open_run(folder), seen


def worst_difference(run, seen):
    pairs = zip(Replay(run).pictures(), seen, strict=True)
    return max(cv2.absdiff(again.frame.y, once.frame.y).mean() for again, once in pairs)


@pytest.mark.parametrize("kind", ENCODINGS)
def test_every_row_has_its_very_picture_again_across_segments(tmp_path, kind):
    with RtspServer(counting_clip(tmp_path / "clip.mp4", ENCODINGS[kind]), tmp_path) as server:
        server.start()
        run, seen = record(server.url(), tmp_path / "out")
    assert len(run.segments) > 1
    assert worst_difference(run, seen) == 0
    second = run.segments[1]
    assert worst_difference(open_run(second.folder), seen[second.first_frame :][: second.frame_count]) == 0
    with av.open(second.folder / "original.mp4") as video:
        assert video.streams.video[0].codec_context.name == kind[:4]
    assert not (second.folder / "annotated.mp4").exists()


def test_a_cut_may_end_on_any_picture_of_a_reordered_stream(tmp_path):
    tape, start = Tape(60), time.monotonic() - 30
    with av.open(counting_clip(tmp_path / "clip.mp4", ENCODINGS["h264 with reordering"])) as clip:
        copier = Copier(tape, clip.streams.video[0])
        for packet in islice(clip.demux(), 30):
            copier.expect(packet)
            for decoded in packet.decode():
                copier.place(decoded.pts, start + decoded.time)
    for last in range(8, 16):
        cut = Cut(tmp_path, f"{last}.mp4", tape.play(start))
        cut.until = start + last / 20
        cut.write()
        assert frame_times(tmp_path / cut.name)[: last + 1] == pytest.approx(
            np.arange(last + 1) / 20, abs=1e-4
        )


def test_a_camera_that_comes_back_with_another_encoding_is_still_recorded(tmp_path):
    clip = counting_clip(tmp_path / "clip.mp4", H264)
    with RtspServer(clip, tmp_path) as server:

        def restart(encoding):
            server.kill()
            counting_clip(clip, encoding)
            server.start()

        server.start()
        steps = [lambda: restart(H264), lambda: restart(f"{ENCODINGS['hevc']}:bframes=0")]
        run, seen = record(server.url(), tmp_path / "out", steps)
    assert worst_difference(run, seen) == 0


def test_mjpeg_is_encoded_clean_and_can_be_rendered_and_exported(tmp_path):
    def pictures():
        for number in count():
            jpeg = cv2.imencode(".jpg", np.full((49, 65, 3), number * 16 % 250, np.uint8))[1].tobytes()
            yield b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (
                len(jpeg),
                jpeg,
            )
            time.sleep(0.05)

    with http_camera("multipart/x-mixed-replace; boundary=frame", pictures) as url:
        run, seen = record(url, tmp_path / "out")
    assert worst_difference(run, seen) < 3
    *_, last = run.parts()  # as the report takes its photographs
    assert worst_difference(last, seen[-last.frame_count :]) < 3
    snaketrack("render", run.folder, "--blur")
    assert len(frame_times(run.folder / "rendered.mp4")) == run.frame_count
    snaketrack("export", run.folder, "--format", "coco", "--images", "-o", tmp_path / "coco")
    assert len(list((tmp_path / "coco").rglob("*.jpg"))) == run.frame_count

    (run.segments[1].folder / "original.mp4").unlink()
    with pytest.raises(Failure, match=r"original\.mp4: No such file"):
        list(Replay(run).pictures())


def test_the_original_can_be_rendered_after_a_kill(clip, start):
    live = start("live", clip, "--set", "live.record=original", "--events")
    live.until(lambda: live.events("track_began") and live.camera()["frames"] > 20)
    live.process.kill()
    live.wait()
    snaketrack("render", live.folder)
    assert len(frame_times(live.folder / "rendered.mp4")) == open_run(live.folder).frame_count
