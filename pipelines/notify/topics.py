"""One camera's MQTT topics, and the messages by which Home Assistant discovers them.

Each value has a topic of its own, so that no name of the user's is ever part of a template.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from pipelines.config.notify import NotifySettings
from pipelines.notify.messages import Readings

ONLINE, OFFLINE = b"online", b"offline"

_Entity = tuple[str, str, dict[str, Any]]
"""A platform of Home Assistant's, a key among the camera's entities, and a configuration."""


def slug(name: str) -> str:
    """Safe in a topic and as an id. A name that has to be changed gains a digest, so that no two meet."""
    if re.fullmatch(r"[A-Za-z0-9-]{1,60}", name):
        return name
    plain = "-".join(re.findall(r"[A-Za-z0-9]+", name))[:60]
    return f"{plain}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}".lstrip("-")


class Topics:
    def __init__(self, settings: NotifySettings, camera: str, alerts: Sequence[str]) -> None:
        self._camera, self._alerts = camera, list(alerts)
        self._discovery = "homeassistant" if settings.discovery is True else settings.discovery or None
        self._base = base = f"{settings.topic}/{slug(camera)}"
        self.node = f"{slug(settings.topic)}_{slug(camera)}"
        """The camera's id, at the broker and in Home Assistant."""
        self.availability, self.snapshot = f"{base}/availability", f"{base}/snapshot"
        self.alert, self.last_alert = f"{base}/alert", f"{base}/last_alert"
        self.birth = self._discovery and f"{self._discovery}/status"
        """Where Home Assistant says that it is listening."""
        self.of_the_scene = [f"{base}/zone/#", f"{base}/line/#"]
        """Filters for the retained topics that come and go with lines, zones and rules."""
        if self._discovery:
            self.of_the_scene.append(f"{self._discovery}/+/{self.node}/+/config")

    def retained(self, readings: Readings) -> dict[str, bytes]:
        """What the broker should hold, in the order in which to send it."""
        messages = dict(self._configurations(readings)) if self._discovery else {}
        if readings.is_watching and readings.counts:
            messages[f"{self._base}/people"] = b"%d" % readings.people
            for zone, people in readings.counts.occupancy.items():
                messages[self._zone(zone)] = b"%d" % people
            for line, ways in readings.counts.crossings.items():
                for way, count in ways.items():
                    messages[self._way(line, way)] = msgspec.json.encode(
                        {"count": count, "since": readings.since}
                    )
        return messages | {self.availability: ONLINE if readings.is_watching else OFFLINE}

    def _zone(self, name: str) -> str:
        return f"{self._base}/zone/{slug(name)}"

    def _way(self, line: str, direction: str) -> str:
        return f"{self._base}/line/{slug(line)}/{slug(direction)}"

    def _configurations(self, readings: Readings) -> Iterator[tuple[str, bytes]]:
        device = {"identifiers": [self.node], "name": self._camera, "manufacturer": "Snaketrack"}
        shared = {"device": device, "origin": {"name": "Snaketrack"}}
        # An alert stays true when the camera is lost. Were it unavailable, its return would look like news.
        present = (
            (platform, key, own | {"availability_topic": self.availability})
            for platform, key, own in self._figures(readings)
        )
        for platform, key, own in (*present, *self._alert_entities()):
            configuration = own | shared | {"unique_id": f"{self.node}_{key}"}
            yield f"{self._discovery}/{platform}/{self.node}/{key}/config", msgspec.json.encode(configuration)

    def _figures(self, readings: Readings) -> Iterator[_Entity]:
        people = {"state_class": "measurement", "unit_of_measurement": "people", "icon": "mdi:account"}
        yield "sensor", "people", people | {"name": "People", "state_topic": f"{self._base}/people"}
        if readings.counts is None:
            return
        occupied = {"device_class": "occupancy", "value_template": "{{ 'ON' if value | int(0) else 'OFF' }}"}
        for zone in readings.counts.occupancy:
            key, topic = f"zone_{slug(zone)}", {"state_topic": self._zone(zone)}
            yield "sensor", key, people | topic | {"name": f"{zone} people"}
            yield "binary_sensor", key, occupied | topic | {"name": f"{zone} occupancy"}
        # Not `total_increasing`: a count falls when a track turns out to be no person.
        total = people | {
            "state_class": "total",
            "value_template": "{{ value_json.count }}",
            "last_reset_value_template": "{{ value_json.since }}",
        }
        for line, ways in readings.counts.crossings.items():
            for way in ways:
                own = {"name": f"{line} {way}", "state_topic": self._way(line, way)}
                yield "sensor", f"line_{slug(line)}_{slug(way)}", total | own

    def _alert_entities(self) -> Iterator[_Entity]:
        if not self._alerts:
            return
        event = {
            "name": "Alert",
            "state_topic": self.alert,
            "qos": 1,
            "event_types": self._alerts,
            "value_template": "{{ dict(value_json, event_type=value_json.alert) | to_json }}",
        }
        last = {
            "name": "Last alert",
            "icon": "mdi:bell",
            "state_topic": self.last_alert,
            "value_template": "{{ value_json.alert }}",
            "json_attributes_topic": self.last_alert,
        }
        yield "event", "alert", event
        yield "sensor", "last_alert", last
        yield "image", "snapshot", {"name": "Snapshot", "image_topic": self.snapshot}
