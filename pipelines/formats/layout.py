"""What the files of a run folder are called, and the care taken before replacing them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pipelines.errors import Failure

MANIFEST = "run.json"
TRACKS = "tracks.jsonl"
EVENTS = "events.jsonl"
VIDEO = "annotated.mp4"
DIAGNOSTICS = "diagnostics.mp4"
RENDERED = "rendered.mp4"
SCENE_PICTURE = "scene.jpg"
CORRECTIONS = "corrections.json"
FRAME_INDEX = ".frames.index"
BOX_INDEX = ".boxes.index"
REPORT = "report.html"
CROSSINGS = "crossings.csv"
VISITS = "visits.csv"

# The manifest is removed last, so that a folder whose removal was cut short is still known as ours.
RESULTS = (
    REPORT,
    CROSSINGS,
    VISITS,
    CORRECTIONS,
    FRAME_INDEX,
    BOX_INDEX,
    SCENE_PICTURE,
    RENDERED,
    DIAGNOSTICS,
    VIDEO,
    EVENTS,
    TRACKS,
    MANIFEST,
)


def segment_folders(folder: Path) -> list[Path]:
    """The run folders directly inside a live folder, oldest first: they are named by their start."""
    return sorted(manifest.parent for manifest in folder.glob(f"*/{MANIFEST}"))


def check_free(folder: Path, overwrite: bool) -> None:
    """Refuse a place where a run can't be written without loss. Nothing is touched."""
    if folder.exists() and not folder.is_dir():
        raise Failure(f"{folder} is a file, and results need a folder")
    if not overwrite and any((folder / name).exists() for name in RESULTS):
        raise Failure(f"{folder} holds earlier results: choose another folder, or add --overwrite")


def remove_results(folder: Path) -> None:
    """Delete the files of a run, and leave whatever else is in its folder."""
    for name in RESULTS:
        (folder / name).unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk or a missing permission into a message that names `path`."""
    try:
        yield
    except OSError as error:
        raise Failure(f"can't write {path}: {error.strerror or error}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        with writing(path):
            yield draft
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
