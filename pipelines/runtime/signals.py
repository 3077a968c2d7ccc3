"""Ctrl-C and SIGTERM, which must never leave a file half made."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_REPEAT_SECONDS = 2.0


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """An event that is set by SIGINT, SIGTERM or SIGHUP, as a request to finish the files and stop.

    A repeat changes nothing, because `timeout` and some wrappers deliver each signal twice.
    """
    stop = threading.Event()

    def request(*_: object) -> None:
        # On a thread, because the signal may have interrupted `stop.wait` while it held the event's lock.
        threading.Thread(target=stop.set, daemon=True).start()

    with _handled_by(request):
        yield stop


@contextmanager
def interruptible() -> Iterator[None]:
    """Each of those signals raises KeyboardInterrupt, so that drafts are removed. Repeats are ignored."""
    latest = -_REPEAT_SECONDS

    def interrupt(*_: object) -> None:
        nonlocal latest
        if time.monotonic() - latest >= _REPEAT_SECONDS:
            latest = time.monotonic()
            raise KeyboardInterrupt

    with _handled_by(interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold those signals back until the block is over."""
    caught: list[int] = []
    try:
        with _handled_by(lambda number, _: caught.append(number)):
            yield
    finally:
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def _handled_by(handler: Callable[[int, object], None]) -> Iterator[None]:
    """Only the main thread is ever interrupted. A hang-up that `nohup` ignores stays ignored."""
    numbers = _STOPS if threading.current_thread() is threading.main_thread() else []
    ignored = [n for n in numbers if n.name == "SIGHUP" and signal.getsignal(n) is signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in numbers if number not in ignored}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
