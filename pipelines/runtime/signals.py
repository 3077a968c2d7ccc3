"""Ctrl-C and SIGTERM as a request to finish the files and stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """An event that is set by SIGINT or SIGTERM. Call it on the main thread.

    A repeat changes nothing, because `timeout` and some wrappers deliver each signal twice.
    """
    stop = threading.Event()

    def request(*_: object) -> None:
        # On a thread, because the signal may have interrupted `stop.wait` while it held the event's lock.
        threading.Thread(target=stop.set, daemon=True).start()

    before = {number: signal.signal(number, request) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
