"""The hand-over between a camera, which will not wait, and the tracker, which may be slower."""

import threading
import time
from collections import deque
from dataclasses import dataclass
from typing import TypeAlias

from pipelines.footage.picture import Picture

PATIENCE = 1.0
"""Seconds that a picture may wait. A burst from the network, or a new segment, is soon caught up on."""
SHORT_PATIENCE, OVERLOAD = 0.2, 10.0
"""The same, and the seconds after a drop for which it holds: a tracker that is too slow only adds lag."""


@dataclass(frozen=True, slots=True)
class Arrival:
    """A picture, and when its last byte was received. Both times are readings of `time.monotonic`."""

    picture: Picture
    received: float


@dataclass(frozen=True, slots=True)
class Outage:
    """The connection ended, or could not be made. It will be tried again."""

    reason: str


@dataclass(frozen=True, slots=True)
class End:
    """Nothing more will come: a file is over, or trying again would not help."""

    error: Exception | None = None


News: TypeAlias = Arrival | Outage | End


class Inbox:
    """Holds news in order. Once a picture has waited too long, all pictures but the newest are dropped."""

    def __init__(self) -> None:
        self._news: deque[News] = deque(maxlen=1000)
        self._changed = threading.Condition()
        self._dropped, self._dropped_at = 0, -OVERLOAD

    def put(self, news: News) -> None:
        with self._changed:
            self._news.append(news)
            self._drop_stale()
            self._changed.notify()

    def take(self, timeout: float) -> News | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._news, timeout):
                return None
            self._drop_stale()
            return self._news.popleft()

    def count_drop(self) -> None:
        """A picture was left out before it came here."""
        with self._changed:
            self._dropped += 1

    def collect_drops(self) -> int:
        """How many pictures were dropped since the last call."""
        with self._changed:
            dropped, self._dropped = self._dropped, 0
            return dropped

    def _drop_stale(self) -> None:
        arrivals = [news for news in self._news if isinstance(news, Arrival)]
        now = time.monotonic()
        patience = SHORT_PATIENCE if now - self._dropped_at < OVERLOAD else PATIENCE
        if len(arrivals) > 1 and now - arrivals[0].received > patience:
            self._dropped_at = now
            kept = [news for news in self._news if news is arrivals[-1] or not isinstance(news, Arrival)]
            self._dropped += len(arrivals) - 1
            self._news.clear()
            self._news.extend(kept)
