"""The command against a real RTSP server."""

import json
import time
from datetime import datetime

from pipelines.formats.reader import open_run
from tests.live import PASSWORD, frame_times, whole_rows


def test_a_camera_that_is_late_then_killed_then_frozen_is_followed_throughout(rtsp, start):
    line = "lines={middle: [[128, 0], [128, 192]]}"
    source = rtsp.url(password="${DOOR}")
    live = start(
        "live", source, "--events", "--set", line, "--set", "live.stall_seconds=2", env={"DOOR": PASSWORD}
    )

    def crossings():
        return sum(live.camera()["counts"]["crossings"]["middle"].values())

    def until_lost_and_mended(times, mend):
        live.until(lambda: len(live.events("camera_lost")) == times)
        time.sleep(0.3)  # a false `camera_back` would come at once
        assert live.get("/health")[0] == 503
        mend()
        live.until(lambda: len(live.events("camera_back")) == times and live.get("/health")[0] == 200)

    until_lost_and_mended(1, rtsp.start)
    live.until(crossings)
    rtsp.kill()
    until_lost_and_mended(2, rtsp.start)
    assert crossings() >= 1
    rtsp.freeze()
    until_lost_and_mended(3, rtsp.thaw)
    assert crossings() == len(live.events("line_crossed"))
    shown = live.get("/status")[1] + live.get("/health")[1]
    assert live.stop() == 0

    [segment] = live.segments()
    assert whole_rows(segment / "events.jsonl") == live.events()
    began, ended = ([e["track"] for e in live.events(kind)] for kind in ("track_began", "track_ended"))
    assert sorted(began) == sorted(set(began)) == sorted(ended)
    run = open_run(live.folder)
    assert run.finished
    assert run.frame_count == run.manifest.frames_read == len(frame_times(segment / "annotated.mp4"))
    assert "no picture" in live.events("camera_lost")[2]["reason"]
    assert len(live.events("camera_lost")) == len(live.events("camera_back")) == 3
    last = whole_rows(segment / "tracks.jsonl")[-1]
    assert abs((datetime.fromisoformat(last["clock"]) - run.start_clock).total_seconds() - last["time"]) < 0.1
    assert b"hunter" not in live.everything_written() + shown


def test_a_wrong_password_ends_the_command_and_leaves_nothing(rtsp, start):
    rtsp.start()
    live = start("live", rtsp.url(password="hunter3"), "--quiet")
    assert live.wait() == 1
    shown = f"rtsp://***@127.0.0.1:{rtsp.port}/cam"
    assert live.log == f"Error: {shown}: the camera refused the user name or password\n"
    assert not live.folder.exists()


def test_failing_cameras_do_not_disturb_a_good_one(rtsp, start, tmp_path):
    rtsp.start()
    cameras = {
        "good": {
            "source": rtsp.url(password=PASSWORD),
            "live": {"input_options": {"user_agent": "hunter4", "mistyped": "hunter5"}},
        },
        "refused": {"source": rtsp.url(password="hunter3")},
        "absent": {"source": rtsp.url("nothing", PASSWORD)},
        "misdrawn": {"source": rtsp.url(password=PASSWORD), "lines": {"far": [[900, 0], [900, 50]]}},
    }
    (tmp_path / "cameras.yaml").write_text(json.dumps({"cameras": cameras}))
    live = start("live", tmp_path / "cameras.yaml", "--events")
    live.until(
        lambda: [live.camera(n)["state"] for n in range(4)] == ["watching", "failed", "lost", "failed"]
    )
    frames = live.camera()["frames"]
    live.until(lambda: live.camera()["frames"] > frames + 5)
    assert live.stop() == 1
    assert "refused: the camera refused the user name or password" in live.log
    assert "line 'far'" in live.log
    assert [event["camera"] for event in live.events("camera_lost")] == ["absent"]
    assert open_run(live.folder / "good").finished
    assert b"hunter" not in live.everything_written()
