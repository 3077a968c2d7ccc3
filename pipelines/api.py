"""`snaketrack track`, as one call from Python."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from os import PathLike
from typing import TypeAlias, TypeVar

import click

from pipelines.config.arguments import as_override, parse_clock, parse_path, parse_rate, parse_time
from pipelines.config.loading import load_settings
from pipelines.detector.search import Function
from pipelines.errors import Misuse
from pipelines.formats.reader import Run, open_run
from pipelines.runtime.progress import Progress
from pipelines.stream.track_files import TrackOptions, track_files

Place: TypeAlias = str | PathLike[str]
Value = TypeVar("Value")


def track(
    source: Place | Iterable[Place],
    output: Place | None = None,
    *,
    detector: Place | Function | None = None,
    detections: Place | None = None,
    refine: str | None = None,
    online: bool = False,
    no_video: bool = False,
    fps: float | str | None = None,
    start: float | str | timedelta | None = None,
    end: float | str | timedelta | None = None,
    start_clock: datetime | str | None = None,
    diagnose: bool = False,
    config: Place | Iterable[Place] = (),
    set: Mapping[str, object] | str | Iterable[str] = (),
    overwrite: bool = False,
    quiet: bool = False,
) -> Run:
    """Track everyone in recorded footage, and return the run as `open_run` does.

    The keywords are the options of `snaketrack track`. Progress and the summary go to stderr.

    Args:
        source: A video file or a folder of numbered images. Several are one timeline.
        output: The run's folder. By default, a new one under runs/.
        detector: A YOLO model's file, or a function from a BGR image to what `Detections.of` takes.
            It is called on another thread, for some frames only, and may be given a part of one.
        config: Presets or YAML files.
        set: Settings, as `{"video.quality": 30}` or `["video.quality=30"]`.

    Raises:
        pipelines.errors.Failure: with the line that the command would show.
    """
    if not (inputs := [parse_path(place) for place in _several(source)]):
        raise Misuse("source: there is no footage to track")
    if detector is not None and detections is not None:
        raise Misuse("give either detector or detections, not both")
    if isinstance(set, Mapping):
        overrides = [as_override(key, value) for key, value in set.items()]
    else:
        overrides = [set] if isinstance(set, str) else list(set)
    if refine is not None:
        overrides.append(as_override("refine", refine))
    if detector is not None and not callable(detector):
        overrides.append(as_override("detector.model", parse_path(detector)))
    configs = [parse_path(place) for place in _several(config)]
    settings = load_settings(*map(str, configs), overrides=overrides)
    options = TrackOptions(
        video=not no_video,
        online=online,
        fps=_parsed("fps", parse_rate, fps),
        start=_parsed("start", parse_time, start),
        end=_parsed("end", parse_time, end),
        start_clock=_parsed("start_clock", parse_clock, start_clock),
        diagnose=diagnose,
        overwrite=overwrite,
        configs=configs,
        detections=None if detections is None else parse_path(detections),
        function=detector if callable(detector) else None,
    )
    folder = None if output is None else parse_path(output)
    with Progress(quiet) as progress:
        summary = track_files(inputs, folder, settings, options, progress=progress)
    for line in [f"Note: {note}" for note in summary.notes()] if quiet else summary.lines():
        click.echo(line, err=True)
    return open_run(summary.folder)


def _several(places: Place | Iterable[Place]) -> Iterable[Place]:
    return [places] if isinstance(places, str | PathLike) else places


def _parsed(name: str, parse: Callable[[object], Value], value: object) -> Value | None:
    try:
        return None if value is None else parse(value)
    except ValueError as error:
        raise Misuse(f"{name}: {error}") from None
