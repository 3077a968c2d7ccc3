"""Events on standard output, a JSON line each."""

import os
import sys
import threading
from contextlib import suppress
from datetime import datetime
from queue import Full, Queue
from typing import Self

from pipelines.formats.rows import event_line
from tracker.results import Event

_BACKLOG = 10_000
_LAST_CHANCE = 2.0


class EventPrinter:
    """A reader that stops reading misses lines, and never holds up a camera. One that leaves sets `stop`."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._lines: Queue[bytes] = Queue(_BACKLOG)
        self._thread = threading.Thread(target=self._print, name="printer", daemon=True)

    def __call__(self, event: Event, clock: datetime) -> None:
        with suppress(Full):
            self._lines.put_nowait(event_line(event, clock))

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Full):
            self._lines.put_nowait(b"")
        self._thread.join(_LAST_CHANCE)

    def _print(self) -> None:
        try:
            while line := self._lines.get():
                # Unbuffered: Python aborts at exit if a blocked thread holds the lock of sys.stdout.
                os.write(sys.stdout.fileno(), line)
        except OSError:
            self._stop.set()
