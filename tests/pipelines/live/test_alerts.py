"""From a camera on a real RTSP server to a real broker and a webhook."""

import json
import signal
from datetime import datetime

import av
import cv2
import numpy as np
import pytest

from benchmarks.receivers import Broker, webhook
from pipelines.config.live import LiveSettings
from pipelines.formats.reader import open_run
from pipelines.live.folder import LiveFolder
from tests.commands import json_lines, snaketrack
from tests.live import PASSWORD, frame_times, live_here, needs

RULES = """
lines: {gate: [[128, 0], [128, 192]]}
counting: {directions: {gate: {right: in, left: out}}}
zones: {porch: [[150, 0], [256, 0], [256, 192], [150, 192]]}
alerts:
  came-in: {line: gate, direction: in}
  went-out: {line: gate, direction: left}
"""


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.yaml").write_text(RULES)
    return tmp_path / "rules.yaml"


@pytest.fixture
def broker(tmp_path):
    needs("mosquitto")
    with Broker(tmp_path, PASSWORD) as broker:
        broker.start()
        yield broker


def on(messages, topic):
    return [message for message in messages if message.topic == f"snaketrack/out/{topic}"]


def test_alerts_and_availability_reach_the_receivers_through_every_outage(rtsp, broker, rules, start):
    rtsp.start()
    with broker.listening() as heard, webhook() as (hook, posts):
        notify = [f"notify.mqtt={broker.url('${SECRET}')}", f"notify.webhook={hook}/api/webhook/hunter5"]
        options = ["--config", rules, "--events", *(word for text in notify for word in ("--set", text))]
        live = start("live", rtsp.url(password=PASSWORD), *options, env={"SECRET": PASSWORD})

        def until_availability(word):
            live.until(lambda: [message.payload for message in on(heard, "availability")][-1:] == [word])

        def mqtt_health():
            return json.loads(live.get("/health")[1])["cameras"][0]["notify"]["mqtt"]

        live.until(lambda: on(heard, "alert") and posts and live.events("alert"))
        alert = live.events("alert")[0]
        assert alert.keys() >= {"alert", "camera", "clock", "track", "label", "box", "snapshot", "clip"}
        for message in (on(heard, "alert")[0], posts[0]):
            assert message.json == alert
            assert message.arrived - datetime.fromisoformat(alert["clock"]).timestamp() < 1
        assert on(heard, "snapshot")[0].payload == (live.folder / alert["snapshot"]).read_bytes()
        live.until(lambda: any(message.json["count"] for message in on(heard, "line/gate/in")))
        live.until(lambda: b"1" in [message.payload for message in on(heard, "zone/porch")])

        broker.kill()
        live.until(lambda: mqtt_health()["waiting"] and mqtt_health()["problem"])
        broker.start()
        rtsp.kill()
        until_availability(b"offline")
        live.until(lambda: not mqtt_health()["waiting"])
        raised = {alert["snapshot"] for alert in live.events("alert")}
        live.until(lambda: {message.json["snapshot"] for message in on(heard, "alert")} == raised)
        assert mqtt_health() == {"sent": len(raised), "waiting": 0, "lost": 0, "problem": None}
        assert (live.camera()["people"], live.camera()["counts"]["occupancy"]) == (0, {"porch": 0})

        rtsp.start()
        until_availability(b"online")
        shown = live.get("/status")[1] + live.get("/health")[1]
        live.stop(signal.SIGKILL)
        live.process.poll = lambda: None  # the will comes after its death
        until_availability(b"offline")
    assert b"hunter" not in live.everything_written() + shown + b"".join(m.payload for m in heard)


def test_an_alert_has_a_snapshot_and_a_clip_that_expire_with_its_segment(clip, rules, tmp_path):
    folder, after = tmp_path / "door", "live.clip_after=0.5"
    assert live_here(clip, "-o", folder, "--config", rules, "--no-video", "--set", after).exit_code == 0
    [events] = folder.glob("*/events.jsonl")
    [alert] = [event for event in json_lines(events) if event["kind"] == "alert"]
    assert (alert["alert"], alert["camera"], alert["direction"]) == ("came-in", "door", "in")
    assert cv2.imread(str(folder / alert["snapshot"])).shape == (192, 256, 3)
    times = frame_times(folder / alert["clip"])
    assert times[-1] - times[0] == pytest.approx(alert["time"] + 0.5, abs=0.15)
    assert alert["clip_time"] == pytest.approx(alert["time"], abs=0.01)
    with av.open(folder / alert["clip"]) as kept, av.open(clip) as source:
        pairs = zip(kept.decode(), source.decode(), strict=False)
        assert max(np.abs(a.to_ndarray().astype(int) - b.to_ndarray()).mean() for a, b in pairs) < 3
    assert [event.details["box"] for event in open_run(folder).events() if event.kind == "alert"] == [
        alert["box"]
    ]

    LiveFolder(folder, LiveSettings(keep_days=1e-9)).prune()
    assert not events.parent.exists()


def test_the_same_rules_work_on_a_file_and_nothing_is_sent_or_given_away(clip, rules, tmp_path):
    with webhook() as (hook, posts):
        secret = f"notify={{webhook: '{hook}/hunter5', mqtt: 'mqtt://me:hunter6@localhost:9'}}"
        said = snaketrack("track", clip, "-o", tmp_path / "run", "--config", rules, "--set", secret)
    alerts = [event for event in json_lines(tmp_path / "run/events.jsonl") if event["kind"] == "alert"]
    assert [(alert["alert"], alert["label"]) for alert in alerts] == [("came-in", "person")]
    assert alerts[0]["time"] == pytest.approx(2.1, abs=0.3)
    assert "Alert came-in: 1 time" in said
    assert "hunter" not in (tmp_path / "run/run.json").read_text()
    assert not posts
    refusal = snaketrack("track", clip, "-o", tmp_path / "no", "--set", "alerts.it.zone=porch", status=2)
    assert "alert 'it' needs a zone called 'porch'" in refusal


@pytest.mark.parametrize(
    "setting", ["webhook=hunter2", "webhook=ftp://a:hunter2@localhost", "mqtt=mqtt://a:hunter2@"]
)
def test_a_wrong_address_is_refused_without_being_repeated(clip, tmp_path, setting):
    refusal = live_here(clip, "-o", tmp_path / "out", "--set", f"notify.{setting}")
    assert refusal.exit_code == 2
    assert "must be an address like" in refusal.output
    assert "hunter" not in refusal.output


@pytest.mark.parametrize("command", ["track", "live"])
def test_a_rule_for_a_label_that_no_track_can_have_is_refused(clip, rules, tmp_path, command):
    wrong = "--config", rules, "--set", "alerts.came-in.label=car"
    said = snaketrack(command, clip, "-o", tmp_path / "out", *wrong, status=2)
    assert "no track will have the label 'car'. There are person, vehicle, other." in said
    assert not (tmp_path / "out").exists()
