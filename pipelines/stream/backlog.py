"""The pictures that wait for hindsight before they can be drawn on, within a budget of memory."""

from collections import deque
from contextlib import ExitStack

from pipelines.errors import Failure
from pipelines.footage.matching import SAME_FRAME, Matcher
from pipelines.footage.picture import Picture
from pipelines.footage.timeline import Footage
from pipelines.runtime.threads import read_ahead

BUDGET = 150e6
"""Bytes of pictures, waiting or in flight."""
IN_FLIGHT = 28
"""Pictures in the decoder, the encoder and the queues between them."""


class Backlog:
    """Keeps the pictures while they fit. Once they don't, it reads the footage again, behind the tracker."""

    def __init__(self, footage: Footage, lag: float, end: float | None, sound: bool) -> None:
        self._footage, self._end, self._sound = footage, end, sound
        self._room = max(BUDGET / (1.5 * footage.size[0] * footage.size[1]) - IN_FLIGHT, 2)
        self.is_keeping = lag * footage.rate + 2 <= self._room
        """It may cease to, where frames come faster than the footage says."""
        self._kept: deque[Picture] = deque()
        self._matcher: Matcher | None = None
        self._reading = ExitStack()

    def add(self, picture: Picture) -> None:
        if self.is_keeping and len(self._kept) + 1 > self._room:
            self.is_keeping = False
            self._kept.clear()
        if self.is_keeping:
            self._kept.append(picture)

    def take(self, time: float) -> Picture:
        """The oldest picture that was added and not yet taken, which has this time."""
        if self.is_keeping:
            return self._kept.popleft()
        if self._matcher is None:
            pictures = self._footage.pictures(time - SAME_FRAME, self._end, sound=self._sound)
            self._matcher = Matcher(self._reading.enter_context(read_ahead(pictures)))
        if (picture := self._matcher.picture_at(time)) is None:
            raise Failure(f"the footage has changed while it was tracked: it now ends before {time:.2f} s")
        return picture

    def close(self) -> None:
        self._reading.close()
