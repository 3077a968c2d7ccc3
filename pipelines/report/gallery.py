"""The tracks that the page shows one by one: all of them, or else an even sample."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipelines.formats.reader import Boxes, Run
from pipelines.report.findings import Findings
from pipelines.report.rows import Rows
from pipelines.report.thumbnails import Studio, thumbnails
from pipelines.report.timeline import Reel
from tracker.analytics.labels import PERSON
from tracker.arrays import Bytes

MOST_SHOWN, SAMPLE = 2000, 48
"""Beyond the first, a page would be too large to send, and nobody would look through it."""

_MOST_LARGE = 500
_MOST_HOURS = 5
"""Of the budgets for decoding."""
_MOST_MARKS = 30


class Portrait(NamedTuple):
    track: int
    label: str
    at: float
    seconds: float
    reel: int
    time: float
    picture: Bytes
    photographed_in: Reel | None
    marks: list[list[float]]
    """Where it is in its reel's video: seconds, then the middle of the box's top as shares of the picture."""


def sample(tracks: Rows) -> Rows:
    count = len(tracks) if len(tracks) <= MOST_SHOWN else SAMPLE
    return tracks[np.linspace(0, len(tracks) - 1, count).round().astype(int)]


def portraits(findings: Findings, scene: Bytes, photos: bool) -> list[Portrait]:
    """In the order of arrival."""
    tracks, reels = findings.tracks, findings.timeline.reels
    is_person = tracks.label == PERSON
    shown = [*sample(tracks[is_person]), *sample(tracks[~is_person])]
    studio = Studio(scene, (112, 168) if len(shown) <= _MOST_LARGE else (56, 84), photos)
    hours = float(np.clip(findings.durations.sum() / 3600, 1, _MOST_HOURS))
    by_folder = defaultdict(list)
    for row in shown:
        by_folder[reels[row.pictured].folder].append(row)
    made: list[Portrait] = []
    for run in (run for _, runs in findings.timeline.runs() for run in runs):
        if rows := [row for segment in run.segments for row in by_folder.get(segment.folder, ())]:
            made += _portraits_in(run, rows, reels, studio, hours * len(rows) / len(shown))
    return sorted(made, key=lambda portrait: (portrait.at, portrait.track))


def _portraits_in(
    run: Run, rows: list[np.record], reels: list[Reel], studio: Studio, hours: float
) -> Iterator[Portrait]:
    by_id = {
        int(row["track"]): row
        for row in sorted(rows, key=lambda row: (row["label"] != PERSON, -row["seconds"]))
    }
    boxes, reel_in = run.boxes(), {reel.folder: reel for reel in reels}
    boxes = boxes[np.isin(boxes.id, list(by_id))]
    places = boxes.by_track()
    sitters = {track: boxes[places[track]] for track in by_id if track in places}
    for track, frame, picture in thumbnails(run, sitters, studio, hours):
        row, origin = by_id[track], None if frame is None else reel_in.get(run.segment_at(frame).folder)
        facts = row["label"], float(row["at"]), float(row["seconds"]), int(row["reel"]), float(row["time"])
        yield Portrait(track, *facts, picture, origin, _marks(run, sitters[track], reels[row["reel"]]))


def _marks(run: Run, boxes: Boxes, reel: Reel) -> list[list[float]]:
    boxes = boxes[np.unique(np.linspace(0, len(boxes) - 1, _MOST_MARKS).round().astype(int))]
    heads = (boxes.box[:, :2] + boxes.box[:, 2:] * (0.5, 0)) / reel.manifest.size
    marks: list[list[float]] = np.column_stack([run.times[boxes.frame] - reel.start, heads]).round(3).tolist()
    return marks
