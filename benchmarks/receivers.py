"""Stand-ins for whoever is told of alerts, on loopback, for tests and benchmarks."""

import getpass
import json
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, NamedTuple, Self

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from benchmarks.cameras import LOOPBACK, await_lines, serving


class Message(NamedTuple):
    topic: str
    """Or a webhook's path."""
    payload: bytes
    arrived: float
    """By `time.time`."""

    @property
    def json(self) -> Any:
        return json.loads(self.payload)


class Broker:
    """Mosquitto, which forgets everything when it is killed. Its port is reserved, running or not."""

    def __init__(self, scratch: Path, password: str, certificate: Path | None = None) -> None:
        """With a `certificate`, which holds its key too, it speaks only TLS."""
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind((LOOPBACK, 0))
        self.port, self.password = self._reservation.getsockname()[1], password
        self._scheme = "mqtts" if certificate else "mqtt"
        self._config, self._log, users = (scratch / f"{self.port}.{end}" for end in ("conf", "log", "users"))
        subprocess.run(["mosquitto_passwd", "-c", "-b", users, "camera", password], check=True)
        lines = [f"user {getpass.getuser()}", f"password_file {users}", f"listener {self.port} {LOOPBACK}"]
        lines += [f"{key} {certificate}" for key in ("certfile", "keyfile") if certificate]
        self._config.write_text("\n".join(lines) + "\n")
        self._process: subprocess.Popen[bytes] | None = None

    def url(self, password: str | None = None) -> str:
        return f"{self._scheme}://camera:{password or self.password}@{LOOPBACK}:{self.port}"

    def start(self) -> None:
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(["mosquitto", "-c", self._config], stderr=log)
        await_lines(self._log, " running", 1)

    def kill(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    @contextmanager
    def listening(self) -> Iterator[list[Message]]:
        """All that is published. Like Home Assistant, it keeps no session, and says when it is back."""
        messages: list[Message] = []
        client, is_listening = Client(CallbackAPIVersion.VERSION2), threading.Event()

        def greet(*_: object) -> None:
            client.publish("homeassistant/status", "online")
            is_listening.set()

        client.username_pw_set("camera", self.password)
        client.reconnect_delay_set(3, 3)  # later than the cameras
        client.on_connect, client.on_subscribe = lambda *_: client.subscribe("#", qos=1), greet
        client.on_message = lambda _, __, new: messages.append(Message(new.topic, new.payload, time.time()))
        client.connect(LOOPBACK, self.port)
        client.loop_start()
        is_listening.wait(30)
        try:
            yield messages
        finally:
            client.disconnect()
            client.loop_stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._reservation.close()


@contextmanager
def webhook(
    answer: Callable[[BaseHTTPRequestHandler], int] = lambda _: 200,
) -> Iterator[tuple[str, list[Message]]]:
    """Gives a server's address, and the posts to which `answer` has said 200."""
    messages: list[Message] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if (status := answer(self)) == 200:
                messages.append(Message(self.path, body, time.time()))
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with serving(Handler) as url:
        yield url, messages
