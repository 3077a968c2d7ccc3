"""The main job: recorded footage in, a run folder out."""

import ctypes
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import av
import msgspec

from pipelines.errors import Failure
from pipelines.folders import new_folder
from pipelines.formats import layout
from pipelines.formats.manifest import Manifest, Source
from pipelines.progress import Progress
from pipelines.recording import Recording
from pipelines.settings import Settings
from pipelines.stream import Result, Stream
from pipelines.summary import Summary
from pipelines.threads import read_ahead
from pipelines.video.files import Losses
from pipelines.video.footage import Footage
from pipelines.video.overlay import Overlay
from pipelines.video.picture import Conformer, Picture
from pipelines.video.writer import VideoShape, VideoWriter
from tracker.kernel import is_compiled

if TYPE_CHECKING:
    from tracker import Tracker

FIRST_RUN = "Compiling the tracker for this computer. That takes up to half a minute, on the first run only."


@dataclass(frozen=True, slots=True, kw_only=True)
class TrackOptions:
    """The options of the `track` command."""

    video: bool = True
    online: bool = False
    fps: float | None = None
    start: float | None = None
    end: float | None = None
    start_clock: datetime | None = None
    diagnose: bool = False
    overwrite: bool = False


def track_files(
    inputs: Sequence[Path],
    folder: Path | None,
    settings: Settings,
    options: TrackOptions | None = None,
    *,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Track the inputs as one timeline into `folder`, or into a new one under runs/.

    Nothing is written or replaced until every input has given a picture. Once `stop` is set, the files are
    finished properly and the run is left marked as unfinished.
    """
    began = time.monotonic()
    options, stop, progress = options or TrackOptions(), stop or threading.Event(), progress or Progress(True)
    if folder is not None:
        layout.check_free(folder, options.overwrite)
    footage = Footage(inputs, options.fps, options.start_clock)
    stream = Stream(settings, footage.size, online=options.online, keep_pictures=options.video)
    if not is_compiled():
        progress.note(FIRST_RUN)
    if not options.online:
        _look_ahead(stream.tracker, footage, options, stop)
    if stop.is_set():
        raise Failure("stopped before the first frame; nothing was written")

    with ExitStack() as stack:
        losses, sound = Losses(), options.video and settings.video.sound
        reading = footage.pictures(options.start, options.end, sound=sound, losses=losses)
        pictures = _at_least_one(stack.enter_context(read_ahead(reading)), inputs)
        summary = Summary(folder or new_folder(inputs[0].resolve().stem))
        recording = stack.enter_context(_recording(summary.folder, footage, stream, settings, options))
        diagnostics = _Diagnostics(summary.folder, footage, settings, stack) if options.diagnose else None
        progress.begin("Tracking", footage.expected_frames(options.start, options.end))
        for picture in pictures:
            _record(stream.push(picture), recording, summary)
            summary.damaged += picture.damaged
            if diagnostics is not None:
                diagnostics.write(stream.tracker, picture.time)
            progress.advance()
            if stop.is_set():
                break
        else:
            summary.finished = True
            progress.complete()
        _record(stream.finish(), recording, summary)
        for event in stream.end_tracks():
            recording.write_event(event)

        summary.lost = losses.frames
        recording.manifest.frames_dropped, recording.manifest.frames_damaged = summary.lost, summary.damaged
        recording.save_scene(stream.tracker)
        if summary.finished:
            recording.finish()

    summary.remarks = _remarks(footage, losses)
    summary.scale, summary.counts = stream.tracker.describe_scale(), stream.counter.counts
    summary.seconds_taken = time.monotonic() - began
    return summary


def _at_least_one(pictures: Iterator[Picture], inputs: Sequence[Path]) -> Iterator[Picture]:
    first = next(pictures, None)
    if first is None:
        raise Failure(f"{inputs[-1]}: there are no frames in the range given by --start and --end")
    return chain([first], pictures)


def _look_ahead(tracker: "Tracker", footage: Footage, options: TrackOptions, stop: threading.Event) -> None:
    with read_ahead(footage.pictures(options.start, options.end, skim=True)) as pictures:
        wanted = takewhile(lambda _: not stop.is_set(), pictures)
        tracker.look_ahead((picture.time, picture.frame) for picture in wanted)
    _return_free_memory()


def _return_free_memory() -> None:
    """glibc keeps what one thread frees from the others, so the look ahead's peak would add to the run's."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _recording(
    folder: Path, footage: Footage, stream: Stream, settings: Settings, options: TrackOptions
) -> Recording:
    manifest = Manifest(
        sources=tuple(Source.of(part.path) for part in footage.parts),
        size=footage.size,
        frame_rate=float(footage.rate),
        forced_frame_rate=options.fps,
        start=options.start,
        end=options.end,
        start_clock=footage.began,
        online=options.online,
        settings=msgspec.to_builtins(settings),
    )
    if not options.video:
        return Recording(folder, manifest, overwrite=options.overwrite)
    overlay = Overlay(footage.size, settings.video, stream.counter)
    video = footage.shape, settings.video
    return Recording(folder, manifest, overlay=overlay, video=video, overwrite=options.overwrite)


def _record(results: Iterable[Result], recording: Recording, summary: Summary) -> None:
    for result in results:
        recording.write(result)
        summary.add(result.moment)


def _remarks(footage: Footage, losses: Losses) -> list[str]:
    remarks = [f"{path} ends early: it is cut off or damaged." for path in sorted(losses.cut_short)]
    if untimed := next((part for part in footage.parts if part.rate_is_assumed), None):
        rate = f"{float(untimed.rate):.5g}"
        remarks.append(
            f"{untimed.path} has no timestamps, so {rate} fps was assumed. --fps sets another rate."
        )
    if any(part.size != footage.size for part in footage.parts):
        remarks.append("The inputs differ in size, so all were scaled to {}×{}.".format(*footage.size))
    return remarks


class _Diagnostics:
    """A video of what the tracker sees at each stage."""

    def __init__(self, folder: Path, footage: Footage, settings: Settings, stack: ExitStack) -> None:
        self._path, self._rate, self._settings, self._stack = (
            folder / layout.DIAGNOSTICS,
            footage.rate,
            settings,
            stack,
        )
        self._conform = Conformer(layout.DIAGNOSTICS)
        self._writer: VideoWriter | None = None

    def write(self, tracker: "Tracker", time: float) -> None:
        from pipelines.video.diagnostics import draw_diagnostics

        picture = Picture(self._conform(av.VideoFrame.from_ndarray(draw_diagnostics(tracker), "bgr24")), time)
        if self._writer is None:
            writer = VideoWriter(self._path, VideoShape(picture.size, self._rate), self._settings.video)
            self._writer = self._stack.enter_context(writer)
        self._writer.write(picture)
