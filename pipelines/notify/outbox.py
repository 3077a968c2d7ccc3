"""Alerts on their way to one receiver, which may be slow or away."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from pipelines.notify.messages import Notice

log = logging.getLogger(__name__)

MOST_WAITING = 1000
FIRST_RETRY, LONGEST_RETRY = 0.25, 10.0
MOST_REFUSALS = 5
"""Of one alert, which would otherwise hold up all that follow it."""


class UndeliveredError(Exception):
    """Says why, without the address. A refusal is an answer that trying again is unlikely to change."""

    def __init__(self, reason: str, is_refusal: bool = False) -> None:
        super().__init__(reason)
        self.is_refusal = is_refusal


class Outbox:
    """Delivers in order, from a thread of its own. When it is full, the oldest that waits is lost."""

    def __init__(self, title: str, deliver: Callable[[Notice], None]) -> None:
        self._title, self._deliver = title, deliver
        self._waiting: deque[Notice] = deque()
        """The first is being delivered."""
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._sent = self._lost = 0
        self._problem: str | None = None
        self._thread = threading.Thread(target=self._work, name="outbox", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def put(self, notice: Notice) -> None:
        """Never waits."""
        with self._changed:
            self._waiting.append(notice)
            if len(self._waiting) > MOST_WAITING:
                del self._waiting[1]
                self._lost += 1
            self._changed.notify_all()

    def report(self, problem: str | None) -> None:
        """Say what is wrong with the receiver, or that nothing is any more."""
        if problem != self._problem and not self._closed.is_set():
            log.warning("%s: %s", self._title, problem or "reached again")
        self._problem = problem

    def health(self) -> dict[str, Any]:
        with self._changed:
            waiting = len(self._waiting)
            return {"sent": self._sent, "waiting": waiting, "lost": self._lost, "problem": self._problem}

    def close(self, deadline: float) -> None:
        """What has not been delivered by this reading of `time.monotonic` is given up."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, deadline - time.monotonic())
            self._closed.set()
            self._changed.notify_all()
            if lost := self._lost + len(self._waiting):
                log.warning("%s: %d of %d alerts were not delivered", self._title, lost, lost + self._sent)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed.is_set())
                if self._closed.is_set():
                    return
                notice = self._waiting[0]
            is_delivered = self._keep_trying(notice)
            with self._changed:
                self._waiting.popleft()
                self._sent += is_delivered
                self._lost += not is_delivered
                self._changed.notify_all()

    def _keep_trying(self, notice: Notice) -> bool:
        pause, refusals = FIRST_RETRY, 0
        while True:
            began = time.monotonic()
            try:
                self._deliver(notice)
            except UndeliveredError as error:
                self.report(str(error))
                refusals += error.is_refusal
            else:
                self.report(None)
                return True
            if refusals == MOST_REFUSALS or self._closed.wait(began + pause - time.monotonic()):
                return False
            pause = min(2 * pause, LONGEST_RETRY)
