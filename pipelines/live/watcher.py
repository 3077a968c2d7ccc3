"""One camera's thread: pictures from its feed, through the stream, into its segments."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from pipelines.config.counting import check_labels
from pipelines.detector.search import Detector
from pipelines.detector.threads import CameraDetector
from pipelines.errors import Failure, explain
from pipelines.footage.picture import Picture
from pipelines.footage.wall_clock import later
from pipelines.formats import layout
from pipelines.live.alerting import Alerting, earlier_alerts
from pipelines.live.cameras import Camera
from pipelines.live.cuts import Cutter
from pipelines.live.feeds import Feed
from pipelines.live.folder import LiveFolder
from pipelines.live.inbox import Arrival, End, Outage
from pipelines.live.monitor import RECENT_ALERTS, Latest, Monitor
from pipelines.live.scene import KeptScene, Scene
from pipelines.live.segments import Segments
from pipelines.live.timing import wall_clock
from pipelines.notify.notifier import Notifier
from pipelines.stream.health import RecentHealth
from pipelines.stream.tracking import Result, Stream
from tracker.results import Event

log = logging.getLogger(__name__)

_TICK = 0.1
_LAST_PACKETS = 0.5
"""Seconds for the feed to end, and put on the tape what it still held."""
_DOUBTS_EVERY = 5.0
"""Seconds. The first look waits as long, since a tracker that has just begun has seen no ground yet."""


@dataclass(frozen=True, slots=True)
class Outputs:
    """Where the results go. A camera with a name has a folder of that name inside `folder`."""

    folder: Path
    announce: Callable[[Event, datetime], None] | None = None


class Watcher(threading.Thread):
    """Runs until `stop` is set or its source ends. Whatever goes wrong stops here, and shows in `monitor`."""

    def __init__(self, camera: Camera, feed: Feed, outputs: Outputs, stop: threading.Event) -> None:
        super().__init__(name="watcher")
        self.camera, self.feed = camera, feed
        self.monitor = Monitor(camera.title, camera.settings.live.stall_seconds)
        self.notifier = Notifier(camera.settings, camera.known_as)
        self.folder = outputs.folder / (camera.name or "")
        self.scene: KeptScene | None = None
        """Known once the first picture has given its size."""
        self.settled = threading.Event()
        """Set when the source and the folder have been tried."""
        detector = Detector.open(camera.settings.detector)
        check_labels(camera.settings, detector.classes if detector else None)
        self._detector = CameraDetector(detector)
        self._outputs, self._stopping = outputs, stop
        self._stream: Stream | None = None
        self._lost_since: float | None = None
        self._doubts_due = self._latest = 0.0

    def run(self) -> None:
        try:
            self._record()
            self.monitor.state = "ended"
        except Exception as error:
            self.monitor.state, self.monitor.problem = "failed", self._explain(error)
            if self.camera.name:  # a lone camera's failure is the command's last word
                log.error("%s: given up: %s", self.camera.name, self.monitor.problem)
        finally:
            self.feed.stop()
            self.settled.set()

    def _record(self) -> None:
        self.feed.start()
        while not self.feed.tried.wait(_TICK):
            if self._stopping.is_set():
                return
        if self.feed.error:
            raise self.feed.error
        camera, feed, self._health = self.camera, self.feed, RecentHealth()
        with (
            LiveFolder(self.folder, camera.settings.live) as self._folder,
            Cutter() as self._cutter,
            Segments(camera, self._folder, feed, self._cutter, self._health) as self._segments,
            Alerting(camera, feed.tape, self._cutter, self.notifier, self._announce) as self._alerting,
        ):
            self.monitor.alerts.extend(earlier_alerts(self.folder, RECENT_ALERTS))
            self._newest = self._folder.newest()
            self.settled.set()
            self._follow_feed()
            self._end_tracks()
            self._segments.end()
            self._segments.tidy()
            feed.stop()
            feed.join(_LAST_PACKETS)

    def _follow_feed(self) -> None:
        stall_seconds = self.camera.settings.live.stall_seconds
        while not self._stopping.is_set():
            match self.feed.inbox.take(_TICK):
                case Arrival() as arrival:
                    self._track(arrival)
                case Outage(reason):
                    self._lose(reason)
                case End(error):
                    if error:
                        raise error
                    return
                case None if self._lost_since is None and self.feed.silence > stall_seconds:
                    self._lose(f"no picture for {stall_seconds:g} s")
            if self._lost_since is not None and self._segments.is_over(time.monotonic()):
                self._segments.end()
            self._segments.tidy()
            self._cutter.keep_up()

    def _track(self, arrival: Arrival) -> None:
        picture = arrival.picture
        clock = picture.clock or wall_clock(picture.time)
        stream = self._stream or self._begin(picture, clock)
        if self.scene is not None and self.scene.current is not self._in_force:
            self._redraw(stream, self.scene.current, clock)
        [result] = stream.push(picture, detections=self._detector.poll(picture, stream.tracker))
        self._folder.use_ids_below(stream.hindsight.next_id)
        self._health.add(stream.tracker, picture.time)

        if self._segments.is_over(picture.time):
            self._segments.end()
        if not self._segments.is_open:
            self._segments.begin(stream, self._in_force, picture, clock)
        if self._lost_since is not None:
            back = max(picture.time, self._lost_since)  # a picture that was held up is older than the loss
            away, self._lost_since = back - self._lost_since, None
            log.warning("%s: camera back", self.camera.title)
            self._write_event(Event("camera_back", back, {"away": round(away, 3)}))
        self._write(result, stream, clock, picture.damaged)

        if picture.time >= self._doubts_due:
            self._doubts_due = picture.time + _DOUBTS_EVERY
            self.monitor.doubts = self._health.report()["doubts"]
        dropped, self._latest = self.feed.inbox.collect_drops(), picture.time
        self._segments.count_drops(dropped)
        self.monitor.dropped += dropped
        latest = Latest(result, stream.counter, self._counting_since)
        self.monitor.note_result(latest, lag=time.monotonic() - arrival.received)

    def _begin(self, first: Picture, clock: datetime) -> Stream:
        self.scene = KeptScene(self.folder, self.camera.settings, first.size, self._newest)
        self._in_force, self._counting_since = self.scene.current, clock
        self._stream = Stream(self._in_force.settings, first.size, online=True, first_id=self._folder.next_id)
        self._doubts_due = first.time + _DOUBTS_EVERY
        drawn = f", with the shapes in {self.folder / layout.LIVE_SCENE}" if self.scene.is_drawn else ""
        log.info("%s: watching at %d×%d%s", self.camera.title, *first.size, drawn)
        self._warn_of_idle_rules(self._in_force.idle_rules)
        return self._stream

    def _redraw(self, stream: Stream, scene: Scene, clock: datetime) -> None:
        """A segment has one scene, by which it is counted ever after."""
        counter = stream.counter
        for event in stream.redraw(scene.settings, self._latest):
            self._write_event(event)
        self._segments.end()
        self._warn_of_idle_rules(rule for rule in scene.idle_rules if rule not in self._in_force.idle_rules)
        self._in_force = scene
        if stream.counter is not counter:
            self._counting_since = clock

    def _warn_of_idle_rules(self, reasons: Iterable[str]) -> None:
        for reason in reasons:
            log.warning("%s: %s. It is silent until that is drawn", self.camera.title, reason)

    def _write(self, result: Result, stream: Stream, clock: datetime, is_damaged: bool) -> None:
        if events := result.moment.events:
            file, segment = self._alerting.filed, self._segments.path
            events = tuple(file(event, segment) if event.kind == "alert" else event for event in events)
            result = replace(result, moment=replace(result.moment, events=events))
        for written, event in zip(self._segments.write(result, is_damaged), events, strict=True):
            if event.kind == "alert":
                self._alerting.pass_on(written, clock, result, stream.counter)
            else:
                self._announce(written, later(clock, event.time - result.moment.time))

    def _lose(self, reason: str) -> None:
        if reason != self.monitor.problem:
            log.warning("%s: camera lost: %s; trying again", self.camera.title, reason)
        self.monitor.state, self.monitor.problem = "lost", reason
        if self._lost_since is None:
            self._lost_since = time.monotonic()
            self._write_event(Event("camera_lost", self._lost_since, {"reason": reason}))

    def _end_tracks(self) -> None:
        """No picture follows in which those still in view could be seen to leave."""
        if self._stream is not None:
            for event in self._stream.end_tracks():
                self._write_event(replace(event, time=time.monotonic()))

    def _write_event(self, event: Event) -> None:
        clock = wall_clock(event.time)
        self._announce(self._segments.write_event(event, clock), clock)

    def _announce(self, event: Event, clock: datetime) -> None:
        self.monitor.note_event(event, clock)
        if self._outputs.announce:
            camera = {"camera": self.camera.name} if self.camera.name else {}
            self._outputs.announce(replace(event, details={**event.details, **camera}), clock)

    def _explain(self, error: Exception) -> str:
        scrub = self.camera.source.scrub
        if isinstance(error, Failure):
            return error.message
        if isinstance(error, OSError):
            return scrub(explain(error))
        log.error("%s", scrub("".join(traceback.format_exception(error))))
        return f"an unexpected {type(error).__name__}"
