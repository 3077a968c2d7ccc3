"""The main job: recorded footage in, a run folder out."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import chain, groupby, takewhile
from pathlib import Path
from typing import Any

import msgspec

from pipelines.config.counting import check_labels, make_counter
from pipelines.config.settings import Settings
from pipelines.detector.search import Function
from pipelines.drawing.diagnostics import Diagnostics
from pipelines.errors import Failure, Misuse
from pipelines.footage.files import Losses
from pipelines.footage.picture import Picture
from pipelines.footage.timeline import Footage, gap_between, up_to_gap
from pipelines.formats import layout
from pipelines.formats.folders import new_folder
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.writer import claim_run
from pipelines.runtime.progress import Progress
from pipelines.runtime.threads import Item, read_ahead
from pipelines.stream.backlog import Backlog
from pipelines.stream.detecting import Detecting
from pipelines.stream.look_ahead import open_stream
from pipelines.stream.phrases import plural
from pipelines.stream.recording import Recording, videos_of
from pipelines.stream.summary import Summary
from pipelines.stream.tracking import Result, Stream
from tracker.frame import Frame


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
    configs: Sequence[Path] = ()
    """The files that the settings came from, which stay where they are."""
    detections: Path | None = None
    function: Function | None = None
    """Either takes the place of the setting `detector.model`."""

    def __post_init__(self) -> None:
        if self.end is not None and self.end <= (self.start or 0):
            raise Misuse("--end must be later than --start")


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
    finished properly and the run is left marked as unfinished. What follows a gap in the inputs' clocks is
    tracked as if it stood alone, but for its ids and the running counts.
    """
    began = time.monotonic()
    options, stop, progress = options or TrackOptions(), stop or threading.Event(), progress or Progress(True)
    videos = videos_of(options.video, options.diagnose)
    if folder is not None:
        with claim_run(folder, videos, options.overwrite, inputs):
            pass  # refused now, rather than after the look ahead
    footage = Footage(inputs, options.fps, options.start_clock)
    make_counter(settings, footage.size)  # a line outside the picture is refused before any waiting
    detecting = Detecting(settings.detector, options.function, options.detections)
    check_labels(settings, detecting.classes)
    if options.start:
        detecting.skip(takewhile(lambda _: not stop.is_set(), footage.pictures(None, options.start)))

    def stream_from(start: float | None) -> Stream:
        ahead = None if options.online else up_to_gap(footage.pictures(start, options.end, skim=True))
        return open_stream(ahead, footage.size, settings, stop, progress)

    stream = stream_from(options.start)
    if stop.is_set():
        raise Failure("stopped before the first frame; nothing was written")

    with ExitStack() as stack:
        losses, backlog, sound = Losses(), None, False
        if options.video:
            lag = 0 if options.online else settings.hindsight.lag
            backlog = stack.enter_context(closing(Backlog(footage, lag, options.end, settings.video.sound)))
            sound = settings.video.sound and backlog.is_keeping
        reading = footage.pictures(options.start, options.end, sound=sound, losses=losses)
        prepared = (stream.prepare(picture) for picture in stack.enter_context(closing(reading)))
        pictures = _at_least_one(stack.enter_context(read_ahead(prepared)), inputs)
        summary = Summary(folder or new_folder(inputs[0].resolve().stem))
        recording = stack.enter_context(
            _recording(summary.folder, footage, stream, settings, options, detecting.record)
        )
        diagnostics = stack.enter_context(Diagnostics(summary.folder, footage.rate, settings.video))
        progress.begin("Tracking", footage.expected_frames(options.start, options.end))
        for gap, part in _parts(pictures):
            if gap is not None:
                summary.gaps.append(gap)
                _end(stream, backlog, recording, summary)
                ended, stream = stream, stream_from(gap[0])
                stream.go_on_from(ended)
                del ended
            with closing(detecting.along(part, stream.tracker)) as searched:
                for picture, frame, detections in searched:
                    if backlog is not None:
                        backlog.add(picture)
                    _record(stream.push(picture, frame, detections), backlog, recording, summary)
                    summary.damaged += picture.damaged
                    if options.diagnose:
                        diagnostics.write(stream.tracker, picture.time)
                    progress.advance()
                    if stop.is_set():
                        break
            if stop.is_set():
                break
        else:
            summary.finished = True
            progress.complete()
        _end(stream, backlog, recording, summary)

        summary.lost = losses.frames
        recording.manifest.frames_dropped, recording.manifest.frames_damaged = summary.lost, summary.damaged
        summary.remarks = _remarks(footage, losses) + detecting.remarks(
            summary.finished and options.end is None
        )
        recording.manifest.health, recording.manifest.remarks = summary.health, summary.warnings()
        recording.save_scene(stream.tracker)
        if summary.finished:
            recording.finish()

    summary.began, summary.began_from, summary.set_aside = (
        footage.began,
        footage.began_from,
        recording.set_aside,
    )
    summary.written = [*videos, layout.TRACKS, layout.EVENTS, layout.MANIFEST]
    summary.scale, summary.counts = stream.tracker.describe_scale(), stream.counter.counts
    summary.labels = stream.labels.totals
    summary.seconds_taken = time.monotonic() - began
    return summary


def _at_least_one(pictures: Iterator[Item], inputs: Sequence[Path]) -> Iterator[Item]:
    first = next(pictures, None)
    if first is None:
        raise Failure(f"{inputs[-1]}: there are no frames in the range given by --start and --end")
    return chain([first], pictures)


def _parts(
    pictures: Iterable[tuple[Picture, Frame]],
) -> Iterator[tuple[tuple[float, float] | None, Iterator[tuple[Picture, Frame]]]]:
    """The pictures between gaps, each with the time and the jump of the gap before them, if there is one."""
    before: Picture | None = None
    gap: tuple[float, float] | None = None

    def latest_gap(prepared: tuple[Picture, Frame]) -> tuple[float, float] | None:
        nonlocal before, gap
        picture, _ = prepared
        if before is not None and (jump := gap_between(before, picture)):
            gap = picture.time, jump
        before = picture
        return gap

    return groupby(pictures, latest_gap)


def _recording(
    folder: Path,
    footage: Footage,
    stream: Stream,
    settings: Settings,
    options: TrackOptions,
    detector: dict[str, Any],
) -> Recording:
    manifest = Manifest(
        sources=tuple(Source.of(part.path) for part in footage.parts),
        size=footage.size,
        frame_rate=float(footage.rate),
        forced_frame_rate=options.fps,
        start=options.start,
        end=options.end,
        start_clock=footage.began,
        start_clock_from=footage.began_from,
        online=options.online,
        settings=msgspec.to_builtins(settings) | {"detector": detector},
    )
    record = partial(
        Recording,
        folder,
        manifest,
        overwrite=options.overwrite,
        diagnose=options.diagnose,
        configs=options.configs,
    )
    if not options.video:
        return record()
    from pipelines.drawing.overlay import Overlay  # brings numba, which `open_stream` loads in the background

    overlay = Overlay(footage.size, settings.video, stream.counter)
    return record(overlay=overlay, video=(footage.shape, settings.video))


def _record(
    results: Iterable[Result], backlog: Backlog | None, recording: Recording, summary: Summary
) -> None:
    for result in results:
        recording.write(replace(result, picture=backlog.take(result.moment.time)) if backlog else result)
        summary.add(result.moment)


def _end(stream: Stream, backlog: Backlog | None, recording: Recording, summary: Summary) -> None:
    _record(stream.finish(), backlog, recording, summary)
    for event in stream.end_tracks():
        recording.write_event(event)
    summary.end_part(stream.tracker.health())


def _remarks(footage: Footage, losses: Losses) -> list[str]:
    remarks = list(dict.fromkeys(remark for part in footage.parts for remark in part.remarks))
    remarks += [f"{path} ends early: it is cut off or damaged." for path in sorted(losses.cut_short)]
    if untimed := next((part for part in footage.parts if part.rate_is_assumed), None):
        rate = f"{float(untimed.rate):.5g}"
        remarks.append(
            f"{untimed.path} has no timestamps, so {rate} fps was assumed. --fps sets another rate."
        )
    undated = [part for number, part in enumerate(footage.parts) if footage.follows_on(number)]
    if undated and (
        undated[0] is not footage.parts[0] or (footage.began is None and undated != footage.parts)
    ):
        outcome = "is taken to go on from the one before" if footage.began else "has no clock times"
        others = f", like {plural(len(undated) - 1, 'other input')}" if undated[1:] else ""
        remarks.append(f"{undated[0].path} has no start of its own{others}, so it {outcome}.")
    if any(part.size != footage.size for part in footage.parts):
        remarks.append("The inputs differ in size, so all were scaled to {}×{}.".format(*footage.size))
    return remarks
