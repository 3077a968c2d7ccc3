"""One camera's connection to an MQTT broker. Each has its own, and so its own last will."""

import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from paho.mqtt.client import Client, ConnectFlags, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from pipelines.config.notify import NotifySettings
from pipelines.notify import addresses
from pipelines.notify.messages import Notice, Readings
from pipelines.notify.outbox import Outbox
from pipelines.notify.topics import OFFLINE, ONLINE, Topics

KEEP_ALIVE = 15
REJOINING = 12.0
"""Seconds that alerts wait once a broker is back. Home Assistant tries every ten, and keeps no session."""
_FAREWELL = 1.0


class Mqtt:
    def __init__(self, address: str, settings: NotifySettings, camera: str, alerts: Sequence[str]) -> None:
        self._url = url = addresses.parse(address, "mqtt", ("mqtt", "mqtts"))
        self._topics = Topics(settings, camera, alerts)
        self.outbox = Outbox(f"{camera}: MQTT broker", self._deliver)
        self._changed = threading.Condition()
        """Guards what follows. paho holds locks of its own in callbacks, so only QoS 0 is sent under it."""
        self._readings = Readings()
        self._held: dict[str, bytes] = {}
        """What the broker retains, as far as we know."""
        self._is_connected = self._was_away = False
        self._heard_from = 0.0
        """When subscribers can be taken to be listening."""
        self._acknowledged: set[int] = set()
        self._refusal: str | None = None
        self._snapshot: Path | None = None

        # With a fixed id, the broker ends a dead connection of ours before its will can contradict the new.
        self._client = client = Client(CallbackAPIVersion.VERSION2, self._topics.node)
        if url.user:
            client.username_pw_set(url.user, url.password)
        if url.scheme == "mqtts":
            client.tls_set()
        client.will_set(self._topics.availability, OFFLINE, qos=1, retain=True)
        client.reconnect_delay_set(1, 2)
        client.on_connect, client.on_message, client.on_publish = self._greet, self._hear, self._note_receipt
        client.on_connect_fail = lambda *_: self._lose(addresses.describe(sys.exception()))
        client.on_disconnect = self._note_closing

    def start(self) -> None:
        port = self._url.port or (8883 if self._url.scheme == "mqtts" else 1883)
        self._client.connect_async(str(self._url.raw_host), port, KEEP_ALIVE)
        self._client.loop_start()
        self.outbox.start()

    def tell(self, readings: Readings) -> None:
        with self._changed:
            if readings != self._readings:
                self._readings = readings
                self._bring_up_to_date()

    def close(self, deadline: float) -> None:
        """A clean goodbye cancels the will, so we say ourselves that the camera has gone."""
        self.outbox.close(deadline)
        with suppress(RuntimeError):  # there is no connection
            self._client.publish(self._topics.availability, OFFLINE, 1, True).wait_for_publish(_FAREWELL)
        self._client.disconnect()

    def _deliver(self, notice: Notice) -> None:
        """Returns once the broker has it. paho sends it again on every new connection until then."""
        with self._changed:
            while not self._is_connected or time.monotonic() < self._heard_from:
                self._changed.wait(self._heard_from - time.monotonic() if self._is_connected else None)
            self._acknowledged.clear()
            self._snapshot = notice.snapshot
        self._send_snapshot()  # first, so that an automation finds it there
        self._client.publish(self._topics.last_alert, notice.json, qos=1, retain=True)
        number = self._client.publish(self._topics.alert, notice.json, qos=1).mid
        with self._changed:
            self._changed.wait_for(lambda: number in self._acknowledged)

    def _send_snapshot(self) -> None:
        """Never retained: at the broker it would outlive `keep_days`."""
        if self._snapshot is not None:
            with suppress(OSError):
                self._client.publish(self._topics.snapshot, self._snapshot.read_bytes())

    def _bring_up_to_date(self) -> None:
        if not self._is_connected:
            return
        wanted = self._topics.retained(self._readings)
        for topic, payload in wanted.items():
            if self._held.get(topic) != payload:
                self._held[topic] = payload
                self._client.publish(topic, payload, retain=True)
        if self._readings.is_watching:  # only then is the scene known
            for topic in self._held.keys() - wanted.keys():
                del self._held[topic]
                self._client.publish(topic, b"", retain=True)

    def _greet(self, client: Client, _: object, __: ConnectFlags, answer: ReasonCode, ___: object) -> None:
        if answer.is_failure:
            self._refusal = f"it refuses us: {answer}"
            return
        self.outbox.report(None)
        birth = [self._topics.birth] if self._topics.birth else []
        with self._changed:
            self._is_connected, self._held = True, {}
            self._heard_from = time.monotonic() + REJOINING * self._was_away
            self._bring_up_to_date()
            self._changed.notify_all()
        client.subscribe([(topic, 0) for topic in (*birth, *self._topics.of_the_scene)])

    def _hear(self, _: Client, __: object, message: MQTTMessage) -> None:
        if message.topic == self._topics.birth:
            if message.payload == ONLINE and not message.retain:
                self._send_snapshot()
                with self._changed:
                    self._heard_from = 0.0
                    self._changed.notify_all()
        elif message.retain:  # from an earlier run, perhaps of a zone that is gone
            with self._changed:
                if message.topic not in self._held:
                    self._held[message.topic] = bytes(message.payload)
                    self._bring_up_to_date()

    def _note_receipt(self, _: Client, __: object, number: int, *___: object) -> None:
        with self._changed:
            self._acknowledged.add(number)
            self._changed.notify_all()

    def _note_closing(self, *_: object) -> None:
        reason, self._refusal = self._refusal or "it closed the connection", None
        self._lose(reason)

    def _lose(self, reason: str) -> None:
        with self._changed:
            self._is_connected, self._was_away = False, True
        self.outbox.report(reason)
