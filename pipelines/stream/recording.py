"""The writing half of the stream: results into a run folder, and pictures to a thread of their own."""

import operator
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

import cv2
from msgspec.structs import replace

from pipelines.config.secrets import without_secrets
from pipelines.config.video import VideoSettings
from pipelines.drawing.writer import VideoShape, VideoWriter
from pipelines.footage.picture import Picture, duplicate
from pipelines.formats import layout
from pipelines.formats.manifest import Manifest
from pipelines.formats.run_tags import video_tag
from pipelines.formats.writer import RunWriter
from pipelines.runtime.threads import QUEUE_LENGTH, Worker
from pipelines.stream.tracking import Result
from tracker.results import Event

if TYPE_CHECKING:
    from pipelines.drawing.overlay import Overlay
    from tracker import Tracker

_LIVE_BACKLOG = 8


def videos_of(video: bool, diagnose: bool = False) -> list[str]:
    return [layout.VIDEO] * video + [layout.DIAGNOSTICS] * diagnose


class Recording:
    """One run folder being written: a whole run of files, or one segment of a camera.

    Leaving the block finishes every file, but only `finish` marks the run as finished.
    A failure to write is raised by the next call.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        *,
        overlay: "Overlay | None" = None,
        video: tuple[VideoShape, VideoSettings] | None = None,
        overwrite: bool = False,
        diagnose: bool = False,
        configs: Iterable[Path] = (),
    ) -> None:
        """Each picture is drawn on by `overlay`, and encoded if there is a `video`.

        With `diagnose`, the caller writes the diagnostic video. `configs` are the run's settings files.
        """
        self.folder = folder
        self._overlay = overlay
        manifest = replace(manifest, settings=without_secrets(manifest.settings))
        with ExitStack() as opened:
            videos = videos_of(video is not None, diagnose)
            self._run = opened.enter_context(RunWriter(folder, manifest, overwrite, videos, configs))
            self._writing = opened.enter_context(ExitStack())
            path, tag = folder / layout.VIDEO, video_tag(self._run.manifest)
            self._video = video and self._writing.enter_context(VideoWriter(path, *video, tag))
            # Rows and drawing hold the GIL, so a thread gains them nothing. But a camera can't wait for them.
            worker = Worker("writer", _LIVE_BACKLOG if manifest.live else QUEUE_LENGTH)
            self._worker = self._writing.enter_context(worker)
            self._do: Callable[[Callable[[], object]], object] = worker.do if manifest.live else operator.call
            self._opened = opened.pop_all()
        self.manifest = self._run.manifest
        """The caller counts dropped and damaged frames here."""
        self.set_aside = self._run.set_aside

    def write(self, result: Result) -> None:
        """A camera's picture stays clean, since others look at it too. Any other is drawn on."""
        self._do(partial(self._write, result))

    def write_event(self, event: Event, clock: datetime | None = None) -> None:
        """Record an event that belongs to no frame."""
        self._do(partial(self._run.write_event, event, clock))

    def save_scene(self, tracker: "Tracker") -> None:
        """Keep what the tracker has learned so far, and its picture of the empty scene."""
        self.manifest.learned = tracker.learned()
        image = tracker.background_image()

        def save() -> None:
            with layout.replacing(self.folder / layout.SCENE_PICTURE) as draft:
                draft.write_bytes(cv2.imencode(".jpg", image)[1].tobytes())
            self._run.save_manifest()

        self._do(save)

    def finish(self) -> None:
        """Wait for all to be written, and mark the run as finished."""
        self._writing.close()
        self._run.finish()

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, failure: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._opened.__exit__(kind, failure, trace)

    def _write(self, result: Result) -> None:
        self._run.write(result.moment, result.clock)
        if self._video is None or (picture := result.picture) is None:
            return
        if self.manifest.live:
            picture = Picture(duplicate(picture.pixels), picture.time)
        if self._overlay is not None:
            self._overlay.draw(picture, result.moment.tracks, result.counts)
        if self.manifest.live:  # this is the writer's thread already
            self._video.write(picture)
        else:
            self._worker.do(partial(self._video.write, picture))
