"""The work on one gesture, which another thread can watch and stop."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing


class Job:
    def __init__(self) -> None:
        self.is_stopped = False
        self.span: tuple[int, int] | None = None
        """The first and last frame that it has come to."""

    def work_through(self, ways: Sequence[Generator[int]]) -> None:
        """Each way gives the frame that it has just done. They take turns, so that a stop favours none."""
        with ExitStack() as stack:
            going = [stack.enter_context(closing(way)) for way in ways]
            while going and not (self.is_stopped and self.span):
                for way in list(going):
                    if (frame := next(way, None)) is None:
                        going.remove(way)
                    else:
                        first, last = self.span or (frame, frame)
                        self.span = min(first, frame), max(last, frame)
