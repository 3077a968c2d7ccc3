"""When the run doubted itself, and whatever else makes the figures less than the whole story."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np

from pipelines.errors import Failure
from pipelines.footage.wall_clock import LONGEST_JOIN
from pipelines.formats.index import whole_lines
from pipelines.formats.layout import EVENTS
from pipelines.report.findings import Findings
from pipelines.report.intervals import merged
from pipelines.report.timeline import Reel, Span, Timeline
from pipelines.report.wording import length
from pipelines.stream.phrases import plural
from tracker.arrays import Floats

_SENTENCES = {
    "camera_moving": "The camera was moving, and nobody was tracked.",
    "scene_changed": "The view changed. If the camera moved, lines and zones no longer mark the same places.",
    "crowded": "There were too many in view to follow them all.",
    "damaged": "The footage has damaged frames, where people may be missed.",
}
_LASTS = {"scene_changed": 2.0, "crowded": 60.0}
"""Seconds of doubt after each such event. While it stays crowded, the tracker says so once a minute."""
_OF_THE_SCENE = re.compile(rb'"(camera_moving|camera_steady|scene_changed|crowded)"')


class Doubt(NamedTuple):
    kind: str
    sentence: str
    spans: Floats
    """(n, 2) starts and ends, in order."""


class _Event(msgspec.Struct):
    kind: str
    time: float


def doubts_of(timeline: Timeline) -> list[Doubt]:
    found: defaultdict[str, list[Floats]] = defaultdict(list)
    sentences, is_moving, stretch = dict(_SENTENCES), False, -1
    for number, group in groupby(timeline.spans, attrgetter("reel")):
        reel, spans = timeline.reels[number], list(group)
        if len(recorded := timeline.recorded(spans)):
            sentences |= reel.manifest.doubts
        if reel.manifest.frames_damaged:
            found["damaged"].append(recorded)
        for kind in reel.manifest.doubts:
            times = np.reshape(reel.manifest.doubted(kind), (-1, 2)) + reel.time_shift
            found[kind] += [_within(span, times) for span in spans]
        events = list(_events(reel))
        for span in spans:
            is_moving &= span.stretch == stretch
            own = [(e.kind, span.start + e.time - span.time) for e in events if _holds(span, e.time)]
            is_moving, stretch = _note_events(found, own, span, is_moving), span.stretch
    cut = {kind: np.concatenate(spans).clip(*timeline.period) for kind, spans in found.items()}
    kept = {kind: merged(spans[spans[:, 0] < spans[:, 1]]) for kind, spans in cut.items()}
    return [Doubt(kind, sentences[kind], spans) for kind, spans in kept.items() if len(spans)]


def cautions(findings: Findings) -> Iterator[str]:
    timeline, calendar = findings.timeline, findings.timeline.calendar
    yield from timeline.recordings.cautions
    if not all(reel.manifest.finished for reel in timeline.reels):
        yield "Tracking had not finished when this report was made."
    if (missing := calendar.last - calendar.first - np.diff(merged(timeline.recorded())).sum()) >= 1:
        yield f"Nothing was recorded for {length(missing)} of this period."
    if any(one.end - following.start > LONGEST_JOIN for one, following in pairwise(timeline.spans)):
        yield "The clock goes back, as when files are out of order. All is counted at its own clock time."
    if findings.scenes[1:]:
        yield "Lines or zones were changed. Each part is counted with its own; the maps show the newest."
    yield from cautions_about_settings(findings)
    if timeline.misfits:
        yield f"{plural(timeline.misfits, 'correction')} could not be applied."


def cautions_about_settings(findings: Findings) -> Iterator[str]:
    reels, settings = findings.timeline.reels, findings.scenes[-1].settings
    if areas := max(len(reel.scene.excluded) for reel in reels):
        yield f"Whatever was within {plural(areas, 'area')} excluded since tracking is left out."
    if any(
        len(reel.manifest.settings.get("exclude", ())) > len(reel.scene.settings.exclude) for reel in reels
    ):
        yield "An area that is no longer excluded wasn't tracked. Track again to count there."
    for line in (line for line in settings.counting.directions if line not in findings.lines):
        yield f"Directions are named for the line '{line}', but there is no such line."


def _within(span: Span, times: Floats) -> Floats:
    """Starts and ends by a run's times, on the axis and cut to the span. Its last frame counts whole."""
    times = times[(times[:, 0] <= span.last_time + 0.001) & (times[:, 1] >= span.time)]
    ats = (span.start + times - span.time).round(3).clip(span.start, span.end)
    ats[times[:, 1] >= span.last_time - 0.001, 1] = span.end
    return ats


def _holds(span: Span, time: float) -> bool:
    return span.time - 0.001 <= time <= span.last_time + 0.001


def _note_events(
    found: dict[str, list[Floats]], events: list[tuple[str, float]], span: Span, is_moving: bool
) -> bool:
    """Returns whether the camera is still moving at the span's end."""
    since = span.start
    for kind, at in [*events, ("", span.end)]:
        if is_moving:
            found["camera_moving"].append(np.array([[since, at]]))
        if kind in _LASTS:
            found[kind].append(np.array([[at, min(at + _LASTS[kind], span.end)]]))
        since, is_moving = at, kind == "camera_moving" or (is_moving and kind != "camera_steady")
    return is_moving


def _events(reel: Reel) -> Iterator[_Event]:
    """Only those of the scene are decoded: a fortnight has millions of others."""
    path = reel.folder / EVENTS
    for line in filter(_OF_THE_SCENE.search, whole_lines(path) if path.exists() else ()):
        try:
            event = msgspec.json.decode(line, type=_Event)
        except msgspec.DecodeError as error:
            raise Failure(f"{path} is damaged: {error}") from error
        yield _Event(event.kind, event.time + reel.time_shift)
