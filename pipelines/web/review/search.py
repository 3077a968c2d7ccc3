"""The search of the footage for motion that no track explains, on a thread of its own."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import numpy as np

from pipelines.errors import Failure, explain
from pipelines.web.review.trails import Trails

if TYPE_CHECKING:
    from pipelines.web.review.reel import Reel
    from tracker.following.unexplained import Stretch


class MotionSearch:
    def __init__(self) -> None:
        self.found: list[Stretch] = []
        """It only grows. The numbers are frames."""
        self.share = 0.0
        """Of the footage that has been searched."""
        self.problem: str | None = None
        self._thread: threading.Thread | None = None
        self._may_go, self._is_closed = threading.Event(), False
        self._may_go.set()

    def start(self, reel: Callable[[], "Reel"], trails: Trails, **changes: object) -> None:
        """Unless it has started already. `changes` are to the settings that the run was made with."""
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, args=(reel, trails, changes), daemon=True)
            self._thread.start()

    @contextmanager
    def resting(self) -> Iterator[None]:
        """Leave the processor to work that the user is waiting for."""
        self._may_go.clear()
        try:
            yield
        finally:
            self._may_go.set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def close(self) -> None:
        self._is_closed = True
        self._may_go.set()
        self.wait()

    def _run(self, reel: Callable[[], "Reel"], trails: Trails, changes: dict[str, object]) -> None:
        try:
            self._search(reel(), trails, changes)
        except (Failure, OSError) as error:
            self.problem = error.message if isinstance(error, Failure) else explain(error)
        finally:
            self.share = 1.0

    def _search(self, reel: "Reel", trails: Trails, changes: dict[str, object]) -> None:
        from tracker.following.unexplained import LOOK_EVERY, Search

        run, start = reel.run, reel.first
        while start < run.frame_count and not self._is_closed:
            whole = reel.onward(start, forward=True)
            seconds = float(np.ptp(run.times[whole.start : whole.stop]))
            frames = whole[:: max(round(LOOK_EVERY * len(whole) / (seconds or 1)), 1)]
            search = Search(stage := reel.stage(start, **changes))
            with closing(reel.shots(frames, stage, trails)) as shots:
                for frame, shot in zip(frames, shots, strict=False):
                    self._may_go.wait()
                    if self._is_closed:
                        return
                    self.found += search.add(frame, shot)
                    self.share = frame / run.frame_count
            self.found += search.close()
            start = whole.stop
