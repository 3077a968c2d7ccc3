"""What follows an alert on a camera: its snapshot, its clip, and word to whoever wants it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

import msgspec

from pipelines.drawing.overlay import Overlay
from pipelines.errors import Failure
from pipelines.formats import layout
from pipelines.formats.index import whole_lines
from pipelines.formats.ownership import adding, sealing
from pipelines.formats.rows import event_line
from pipelines.live.cameras import Camera
from pipelines.live.cuts import Cut, Cutter
from pipelines.live.tape import TICKS, Tape
from pipelines.live.views import annotated, jpeg_of
from pipelines.notify.messages import Notice
from pipelines.notify.notifier import Notifier
from pipelines.runtime.threads import Worker
from pipelines.stream.tracking import Result
from tracker.analytics.counter import Counter
from tracker.results import Event

LONGEST_CLIP = 60.0
"""Seconds after which a further alert begins a clip of its own, rather than lengthen the open one."""
_BACKLOG = 50
_SEGMENTS_SEARCHED = 300


class Alerting:
    """Alerts' files are numbered within their segment, and expire with it."""

    def __init__(
        self,
        camera: Camera,
        tape: Tape,
        cutter: Cutter,
        notifier: Notifier,
        announce: Callable[[Event, datetime], None],
    ) -> None:
        self._camera, self._tape, self._cutter = camera, tape, cutter
        self._notifier, self._announce = notifier, announce
        self._segment, self._count = Path(), 0
        self._clip: Cut | None = None
        self._clip_began = 0.0
        self._worker = Worker("alerting", _BACKLOG)

    def filed(self, alert: Event, segment: Path) -> Event:
        """The alert with its camera and the names of its files. Its clip is begun."""
        if segment != self._segment:
            self._segment, self._count, self._clip = segment, 0, None
        self._count += 1
        stem, settings, clip = f"{layout.ALERTS}/{self._count}", self._camera.settings.live, self._clip
        is_running = clip and not clip.playback.is_over and alert.time < clip.until - 1
        if clip is None or not is_running or alert.time - self._clip_began > LONGEST_CLIP:
            playback = self._tape.play(alert.time - settings.clip_before)
            self._clip = clip = self._cutter.begin(segment, f"{stem}.mp4", playback)
            self._clip_began = alert.time
        clip.until = alert.time + settings.clip_after
        filing = {
            "camera": self._camera.known_as,
            "snapshot": f"{segment.name}/{stem}.jpg",
            "clip": f"{segment.name}/{clip.name}",
        }
        clip_time = round(alert.time - clip.playback.origin / TICKS, 3)
        return replace(alert, details={**alert.details, **filing, "clip_time": clip_time})

    def pass_on(self, alert: Event, clock: datetime, result: Result, counter: Counter) -> None:
        """Nobody hears of it before its snapshot is there."""
        self._worker.do(partial(self._pass_on, alert, clock, result, counter, self._segment))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()

    def _pass_on(
        self, alert: Event, clock: datetime, result: Result, counter: Counter, segment: Path
    ) -> None:
        assert result.picture is not None
        overlay = Overlay(result.picture.size, self._camera.settings.video, counter)
        visitor = [track for track in result.moment.tracks if track.id == alert.details["track"]]
        jpeg = jpeg_of(annotated(result.picture, overlay, visitor, result.counts))
        name = str(alert.details["snapshot"]).partition("/")[2]
        with sealing(segment, name):
            try:
                if segment.is_dir():
                    adding(segment, name).write_bytes(jpeg)
            finally:  # a full disk is no reason to keep quiet
                self._notifier.send(Notice(event_line(alert, clock).rstrip(), segment / name))
                self._announce(alert, clock)


def earlier_alerts(folder: Path, most: int) -> list[dict[str, Any]]:
    """The latest that a camera's folder holds, oldest first."""

    def newest_first() -> Iterator[dict[str, Any]]:
        for place in sorted(folder.glob(f"*/{layout.ALERTS}"), reverse=True)[:_SEGMENTS_SEARCHED]:
            with suppress(Failure, msgspec.DecodeError):
                lines = [
                    line for line in whole_lines(place.with_name(layout.EVENTS)) if b'"snapshot":' in line
                ]
                yield from (msgspec.json.decode(line, type=dict) for line in reversed(lines))

    return list(islice(newest_first(), most))[::-1]
