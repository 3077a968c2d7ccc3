"""Where alerts are sent."""

from typing import Annotated, TypeAlias

import msgspec

from tracker.options import Options

Topic: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"^[\w-]+(/[\w-]+)*\Z", max_length=200)]


class NotifySettings(Options, frozen=True):
    """Whom `live` tells of its alerts. In an address, ${NAME} is an environment variable."""

    webhook: str | None = None
    """An http:// or https:// address, to which each alert is posted as JSON."""
    mqtt: str | None = None
    """A broker, as mqtt://user:password@host:port, or mqtts:// for TLS."""
    topic: Topic = "snaketrack"
    """What every camera's MQTT topics begin with."""
    discovery: Topic | bool = True
    """Whether Home Assistant is told of each camera, or its discovery prefix if that isn't homeassistant."""
