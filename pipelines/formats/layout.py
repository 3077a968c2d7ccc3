"""What the files of a run folder are called."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from pipelines.errors import Failure

MANIFEST = "run.json"
TRACKS = "tracks.jsonl"
EVENTS = "events.jsonl"
VIDEO = "annotated.mp4"
ORIGINAL = "original.mp4"
ALERTS = "alerts"
DIAGNOSTICS = "diagnostics.mp4"
RENDERED = "rendered.mp4"
SCENE_PICTURE = "scene.jpg"
CORRECTIONS = "corrections.json"
FRAME_INDEX = ".frames.index"
BOX_INDEX = ".boxes.index"
BADGE = ".run.svg"
REPORT = "report.html"
CROSSINGS = "crossings.csv"
VISITS = "visits.csv"
COUNTS = "counts.csv"
OCCUPANCY = "occupancy.csv"
JOURNEYS = "journeys.csv"
REPORT_SETTINGS = "report.yaml"
SCENE_FILE = "scene.yaml"
LIVE_SCENE = "live-scene.yaml"
EARLIER_REPORTS = "earlier-reports"
EARLIER_RUNS = "earlier-runs"
EARLIER_SCENES = "earlier-scenes"
LEDGER = "live.json"
SUMMARY = "summary.csv"

SEGMENT_NAME = "%Y%m%dT%H%M%SZ"

RUN = "run"
"""The work of `track`, and of `batch` and `live` in each of their run folders."""

CORE = (CORRECTIONS, FRAME_INDEX, BOX_INDEX, EVENTS, TRACKS, MANIFEST)
"""Beside run.json these are the run itself, whatever has been done to them."""
_REPORTED = (REPORT, CROSSINGS, VISITS, COUNTS, OCCUPANCY, JOURNEYS, REPORT_SETTINGS)
DERIVED = (*_REPORTED, RENDERED)
"""What other commands make of a run. It is outdated by a new one."""
WRITERS = {
    **dict.fromkeys((*CORE, VIDEO, ORIGINAL, DIAGNOSTICS, SCENE_PICTURE, BADGE), RUN),
    **dict.fromkeys(_REPORTED, "report"),
    RENDERED: "render",
    SCENE_FILE: "review",
    LIVE_SCENE: "live",
    LEDGER: "live",
}
"""In a run folder or a live folder, the only kind of work that may take each name."""


def segment_folders(folder: Path) -> list[Path]:
    """The run folders directly inside a live folder. Their names don't give their order in time."""
    return sorted(manifest.parent for manifest in folder.glob(f"*/{MANIFEST}"))


def named_start(name: str) -> datetime | None:
    """The time that a segment's name stands for, or None if it is no such name."""
    try:
        return datetime.strptime(name, SEGMENT_NAME).replace(tzinfo=UTC)
    except ValueError:
        return None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk or a missing permission into a message that names `path`."""
    try:
        yield
    except OSError as error:
        raise Failure(f"can't write {path}: {error.strerror or error}") from error


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Give a hidden name beside `path`. Whatever is still there afterwards is deleted."""
    draft = path.with_name(f".snaketrack-{uuid.uuid4().hex[:16]}.draft")
    try:
        with writing(path):
            yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft, which takes the place of `path` only once it is whole. `path` must be ours already."""
    with drafting(path) as draft:
        yield draft
        draft.replace(path)
