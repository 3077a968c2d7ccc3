"""All the receivers of one camera. With none in the settings, nothing is sent, and no library is loaded."""

from typing import Any, Protocol

from pipelines.config.settings import Settings
from pipelines.notify.messages import Notice, Readings
from pipelines.notify.outbox import Outbox


class Receiver(Protocol):
    outbox: Outbox

    def start(self) -> None: ...
    def tell(self, readings: Readings) -> None: ...
    def close(self, deadline: float) -> None: ...


class Notifier:
    """Making one checks the addresses. Only `close` ever waits."""

    def __init__(self, settings: Settings, camera: str) -> None:
        self._receivers: dict[str, Receiver] = {}
        if webhook := settings.notify.webhook:
            from pipelines.notify.webhook import Webhook

            self._receivers["webhook"] = Webhook(webhook, camera)
        if broker := settings.notify.mqtt:
            from pipelines.notify.mqtt import Mqtt

            self._receivers["mqtt"] = Mqtt(broker, settings.notify, camera, list(settings.alerts))

    def start(self) -> None:
        for receiver in self._receivers.values():
            receiver.start()

    def send(self, notice: Notice) -> None:
        for receiver in self._receivers.values():
            receiver.outbox.put(notice)

    def tell(self, readings: Readings) -> None:
        for receiver in self._receivers.values():
            receiver.tell(readings)

    def health(self) -> dict[str, dict[str, Any]]:
        return {name: receiver.outbox.health() for name, receiver in self._receivers.items()}

    def close(self, deadline: float) -> None:
        for receiver in self._receivers.values():
            receiver.close(deadline)
