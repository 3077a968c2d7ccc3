"""The tracking half of the stream, the same for files and cameras: pictures in, final results out."""

from collections import deque
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from pipelines.config.counting import make_alerts, make_counter
from pipelines.config.settings import Settings
from pipelines.footage.picture import Picture, Size
from tracker.analytics.counts import Counts
from tracker.analytics.labels import LabelVotes
from tracker.detections import Detections
from tracker.frame import Frame
from tracker.picture import Canvas
from tracker.results import Event, Moment

if TYPE_CHECKING:
    from tracker import Hindsight


@dataclass(frozen=True, slots=True)
class Result:
    """All that is known of one frame. Nothing in it changes any more, so it may go to another thread."""

    moment: Moment
    counts: Counts
    clock: datetime | None
    picture: Picture | None


class Stream:
    """The tracker, its hindsight, counting and alerts. With `keep_pictures`, each result has its picture."""

    def __init__(
        self, settings: Settings, size: Size, *, online: bool, keep_pictures: bool = True, first_id: int = 1
    ) -> None:
        self.counter = make_counter(settings, size)
        self.alerts = make_alerts(settings, self.counter)
        from tracker import Tracker  # slow to load, so only once the settings have passed

        self.tracker = Tracker(settings)
        self.labels = LabelVotes()
        self._settings, self._online = settings, online
        self.hindsight = self._hindsight(first_id)
        self._canvas = Canvas(size, settings.working_pixels)
        self._keep_pictures = keep_pictures
        self._waiting: deque[tuple[datetime | None, Picture | None]] = deque()

    def go_on_from(self, earlier: "Stream") -> None:
        """Before the first picture: take over the ids and the counts of a stream that has ended."""
        self.hindsight, self.counter = self._hindsight(earlier.hindsight.next_id), earlier.counter
        self.labels = earlier.labels

    def redraw(self, settings: Settings, time: float) -> list[Event]:
        """Online, after the picture at `time`: go on with other shapes. Returns what ends with the old ones.

        New lines or zones start the counts again, and new excluded areas the tracks.
        """
        from tracker import Tracker

        ends, size, before = [], self._canvas.size, self._settings
        if settings.exclude != before.exclude:
            ends, empty_scene = self.end_tracks(), self.tracker.background_image()
            self.tracker = Tracker(settings)
            self.tracker.update(empty_scene, time)
            self.hindsight = self._hindsight(self.hindsight.next_id)
        if (settings.lines, settings.zones) != (before.lines, before.zones):
            ends += self.counter.finish()
            self.counter = make_counter(settings, size)
        earlier, self.alerts = self.alerts, make_alerts(settings, self.counter)
        self.alerts.go_on_from(earlier)
        self._settings = settings
        return ends

    def prepare(self, picture: Picture) -> tuple[Picture, Frame]:
        """Do what can be done of `push` on any thread, and return its arguments."""
        return picture, self._canvas.fitted(picture.frame)

    def push(
        self, picture: Picture, frame: Frame | None = None, detections: Detections | None = None
    ) -> list[Result]:
        """The results that are now final, in order. Online, that is this picture's."""
        self._waiting.append((picture.clock, picture if self._keep_pictures else None))
        moments = self.hindsight.update(frame or picture.frame, picture.time, detections)
        return [self._result(moment) for moment in moments]

    def finish(self) -> list[Result]:
        """The results that hindsight still held."""
        return [self._result(moment) for moment in self.hindsight.finish()]

    def end_tracks(self) -> list[Event]:
        """After `finish`: the ends of the tracks and visits that no result was left to carry, as online."""
        ends = self.labels.close(self.hindsight.end_tracks())
        return [*ends, *self.counter.end(ends), *self.counter.finish()]

    def _hindsight(self, first_id: int) -> "Hindsight":
        from tracker import Hindsight

        return Hindsight(self.tracker, lag=0 if self._online else None, first_id=first_id)

    def _result(self, moment: Moment) -> Result:
        moment = self.alerts.update(self.counter.update(self.labels.update(moment)))
        return Result(moment, self.counter.counts, *self._waiting.popleft())
