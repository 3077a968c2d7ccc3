"""Against Mosquitto. What is asked of discovery is from Home Assistant's docs of its MQTT platforms."""

import json
import re
import time
from contextlib import contextmanager
from datetime import UTC, datetime

import jinja2
import pytest

from benchmarks.cameras import self_signed
from benchmarks.receivers import Broker
from pipelines.config.notify import NotifySettings
from pipelines.notify.messages import Notice, Readings
from pipelines.notify.mqtt import Mqtt
from pipelines.notify.topics import Topics
from tests.live import PASSWORD, needs, wait_for
from tracker.analytics.counts import LabelCounts

SINCE = datetime(2030, 1, 2, tzinfo=UTC)
NAMES = ["porch", "a b", "a-b", "a/b", "+#", "玄関", "{{ 1/0 }}"]
COMMON = {
    "name",
    "unique_id",
    "device",
    "origin",
    "availability_topic",
    "icon",
    "qos",
    "json_attributes_topic",
}
OPTIONS = {
    "sensor": (
        {"state_topic"},
        {"value_template", "state_class", "unit_of_measurement", "last_reset_value_template"},
    ),
    "binary_sensor": ({"state_topic"}, {"value_template", "device_class"}),
    "event": ({"state_topic", "event_types"}, {"value_template"}),
    "image": ({"image_topic"}, set()),
}
"""For each platform, those that it requires and others that it has."""


def readings(*names):
    crossings = {name: {name: 3, "out": 4} for name in names}
    return Readings(True, 2, LabelCounts(crossings, dict.fromkeys(names, 5), dict.fromkeys(names, 1)), SINCE)


@pytest.fixture
def broker(tmp_path):
    needs("mosquitto")
    with Broker(tmp_path, PASSWORD) as broker:
        broker.start()
        yield broker


@contextmanager
def connected(address):
    receiver = Mqtt(address, NotifySettings(), "door", ["came-in"])
    receiver.start()
    yield receiver
    receiver.close(time.monotonic())


def retained(broker, until):
    """What a new subscriber is given, once that is as `until` wants it."""

    def look():
        with broker.listening() as heard:
            wait_for(lambda: any(message.topic == "homeassistant/status" for message in heard))
        held = {message.topic: message.payload for message in heard}
        return until(held) and held

    return wait_for(look)


def test_discovery_is_as_home_assistant_documents_it_whatever_the_names():
    topics = Topics(NotifySettings(), "Front door", NAMES)
    messages = topics.retained(readings(*NAMES))
    alert = json.dumps({"alert": NAMES[-1], "track": 1}).encode()
    payloads = messages | {topics.alert: alert, topics.last_alert: alert}
    templates, states, ids = jinja2.Environment(undefined=jinja2.StrictUndefined), {}, set()
    templates.filters["to_json"] = json.dumps
    assert not any(re.search(r"[+#\s]|//", topic) for topic in payloads)
    for topic in (topic for topic in messages if topic.startswith("homeassistant/")):
        platform = re.fullmatch(r"homeassistant/(\w+)/[a-zA-Z0-9_-]+/[a-zA-Z0-9_-]+/config", topic)[1]
        entity, (required, optional) = json.loads(messages[topic]), OPTIONS[platform]
        assert required <= entity.keys() <= required | optional | COMMON
        assert entity["device"]["identifiers"] == [topics.node]
        assert ("last_reset_value_template" in entity) == (entity.get("state_class") == "total")
        ids.add((platform, entity["unique_id"]))
        if payload := payloads.get(entity.get("state_topic")):
            template = templates.from_string(entity.get("value_template", "{{ value }}"))
            states[entity["name"]] = template.render(value=payload.decode(), value_json=json.loads(payload))
    assert len(ids) == 4 + 4 * len(NAMES)
    assert json.loads(states.pop("Alert")) == {"event_type": NAMES[-1], "alert": NAMES[-1], "track": 1}
    expected = {"People": "2", "Last alert": NAMES[-1]}
    for name in NAMES:
        expected |= {
            f"{name} people": "1",
            f"{name} occupancy": "ON",
            f"{name} {name}": "3",
            f"{name} out": "4",
        }
    assert states == expected


def test_without_a_discovery_prefix_home_assistant_is_told_nothing():
    topics = Topics(NotifySettings(topic="site/cameras", discovery=False), "door", ["came-in"])
    assert all(topic.startswith("site/cameras/door/") for topic in topics.retained(readings("porch")))


def test_a_zone_that_is_gone_is_taken_back_even_after_a_restart(broker):
    with connected(broker.url()) as receiver:
        receiver.tell(readings("porch", "yard", "drive"))
        retained(broker, lambda held: "snaketrack/door/zone/yard" in held)
        receiver.tell(readings("porch", "drive"))
        retained(broker, lambda held: not any("yard" in topic for topic in held))
    assert retained(broker, bool)["snaketrack/door/availability"] == b"offline"
    with connected(broker.url()) as receiver:
        receiver.tell(readings("porch"))
        held = retained(broker, lambda held: not any("drive" in topic for topic in held))
    assert "homeassistant/binary_sensor/snaketrack_door/zone_porch/config" in held


def test_the_snapshot_is_not_left_at_the_broker_but_sent_again_while_it_is_kept(broker, tmp_path):
    (snapshot := tmp_path / "1.jpg").write_bytes(b"picture")
    with connected(broker.url()) as receiver:
        receiver.outbox.put(Notice(b"{}", snapshot))
        wait_for(lambda: receiver.outbox.health()["sent"])
        with broker.listening() as heard:
            wait_for(lambda: b"picture" in [message.payload for message in heard])
        snapshot.unlink()
        held = retained(broker, lambda held: "snaketrack/door/last_alert" in held)
    assert "snaketrack/door/snapshot" not in held


def test_a_wrong_password_is_said_to_be(broker, caplog):
    with connected(broker.url("hunter3")) as receiver:
        assert wait_for(lambda: receiver.outbox.health()["problem"]) == "it refuses us: Not authorized"
    assert "hunter" not in caplog.text


def test_tls_is_checked(tmp_path, monkeypatch):
    needs("mosquitto", "openssl")
    with Broker(tmp_path, PASSWORD, certificate := self_signed(tmp_path)) as broker:
        broker.start()
        with connected(broker.url()) as receiver:
            assert "certificate is not trusted" in wait_for(lambda: receiver.outbox.health()["problem"])
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with connected(broker.url()) as receiver:
            receiver.outbox.put(Notice(b"{}", tmp_path / "none.jpg"))
            wait_for(lambda: receiver.outbox.health()["sent"])
