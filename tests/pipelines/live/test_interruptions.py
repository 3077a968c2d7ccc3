"""What signals and a full disk leave of a live recording."""

import resource
import signal

import numpy as np
import pytest

from pipelines.formats.reader import open_run
from tests.live import frame_times, live_here, whole_rows


def until_rows(live, count):
    """The segment, once it has that many."""
    [segment] = live.until(live.segments)
    live.until(lambda: (segment / "tracks.jsonl").read_bytes().count(b"\n") >= count)
    return segment


def check_what_survived(segment):
    rows, run = whole_rows(segment / "tracks.jsonl"), open_run(segment)
    assert [row["frame"] for row in rows] == list(range(run.frame_count))
    assert whole_rows(segment / "events.jsonl")[0]["kind"] == "track_began"
    assert rows[-1]["time"] - frame_times(segment / "annotated.mp4")[-1] < 2
    assert not run.finished


def test_ctrl_c_finishes_every_file_and_ends_every_track(start, clip):
    live = start("live", clip, "--events", "--no-preview")
    live.until(lambda: live.events("track_began"))
    assert live.stop(signal.SIGINT) == 0
    [segment] = live.segments()
    run = open_run(segment)
    assert run.finished
    assert run.frame_count == run.manifest.frames_read == len(frame_times(segment / "annotated.mp4")) < 40
    assert [event.kind for event in run.events()] == ["track_began", "track_ended"]


def test_a_kill_leaves_whole_rows_and_a_video_that_plays_and_a_restart_takes_new_ids(start, clip):
    live = start("live", clip, "--no-preview")
    segment = until_rows(live, 21)
    assert live.stop(signal.SIGKILL) == -signal.SIGKILL
    check_what_survived(segment)

    assert live_here(clip, "-o", live.folder, "--no-preview", "--no-video", "--duration", 2).exit_code == 0
    first, second = live.segments()
    assert open_run(second).boxes().id.min() > open_run(first).boxes().id.max()
    assert not (second / "annotated.mp4").exists()
    assert (np.diff(open_run(live.folder).times) > 0).all()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limiting another process needs Linux")
def test_a_full_disk_is_reported_and_leaves_whole_rows_and_a_video_that_plays(start, clip):
    live = start("live", clip, "--no-preview")
    segment = until_rows(live, 20)
    # Past this limit a write is cut short and then fails, as on a full disk, and it needs no privileges.
    room = max((segment / name).stat().st_size for name in ("annotated.mp4", "tracks.jsonl")) + 500
    resource.prlimit(live.process.pid, resource.RLIMIT_FSIZE, (room, room))
    assert live.wait() == 1
    assert "can't write" in live.log.splitlines()[-1]
    assert "Traceback" not in live.log
    check_what_survived(segment)
