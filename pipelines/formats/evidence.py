"""Knowing our files in a folder that has no record of them, as release 0.1 kept none.

It takes a document of ours beside them, such as run.json, and our mark in the file itself.
"""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from pipelines.errors import Failure
from pipelines.formats import layout
from pipelines.formats.documents import load_document
from pipelines.formats.manifest import Ledger, Manifest

_HEAD_BYTES = 1 << 16
_VIDEO = rb".{4}ftyp.*x264 - core .* bframes=0 .* rc=cqp"
_RUN_MARKS = {
    layout.VIDEO: _VIDEO,
    layout.DIAGNOSTICS: _VIDEO,
    layout.SCENE_PICTURE: rb"\xff\xd8",
    layout.BADGE: rb"<svg",
}
_BOM = rb"(\xef\xbb\xbf)?"
_REPORT_MARKS = {
    layout.REPORT: rb"\s*<!doctype html>.*: footfall report</title>",
    layout.CROSSINGS: _BOM + rb"time,line,track,direction(,(clock|label|speed))*\r?\n",
    layout.VISITS: _BOM + rb"zone,track,entered,left,dwell(,(clock|label|cut))*\r?\n",
    layout.COUNTS: _BOM + rb"start,end,line,direction,label,count,coverage,doubts\r?\n",
    layout.OCCUPANCY: _BOM + rb"start,end,zone,label,entries,most,mean,density,coverage,doubts\r?\n",
    layout.JOURNEYS: _BOM + rb"from,to,via,track,time,seconds(,(clock|label|metres))*\r?\n",
    layout.REPORT_SETTINGS: rb"# What `snaketrack report` was given",
}
_SCENE_MARK = rb"# Written by `snaketrack review`"
_SUMMARY_MARK = rb"file,status,([^\n]*,)?problem\r?\n"


class _Segmentation(msgspec.Struct):
    format_version: int
    method: str
    contours: list[object]
    strokes: list[object]


def recognise(folder: Path) -> dict[str, str]:
    """The work that each of our files belongs to."""
    found = _segmentations(folder)
    is_run = _loads(folder / layout.MANIFEST, Manifest)
    if is_run:
        core = [name for name in layout.CORE if (folder / name).is_file()]
        found |= dict.fromkeys([*core, *_marked(folder, _RUN_MARKS)], layout.RUN)
        found |= dict.fromkeys(_marked(folder, {layout.RENDERED: _VIDEO}), f"render {layout.RENDERED}")
    # A segment that has expired may have left earlier reports behind.
    if (
        is_run
        or is_live_folder(folder)
        or (layout.named_start(folder.name) and is_live_folder(folder.parent))
    ):
        found |= dict.fromkeys(_marked(folder, {layout.SCENE_FILE: _SCENE_MARK}), "review")
        found |= dict.fromkeys(_marked(folder, _REPORT_MARKS), "report")
        for place in folder.glob(f"{layout.EARLIER_REPORTS}/[0-9]*"):
            within = f"{layout.EARLIER_REPORTS}/{place.name}"
            found |= {f"{within}/{name}": layout.EARLIER_REPORTS for name in _marked(place, _REPORT_MARKS)}
    if (folder / ".lock").is_file():
        found |= dict.fromkeys(_marked(folder, {layout.SUMMARY: _SUMMARY_MARK}), "batch")
    return found


def is_live_folder(folder: Path) -> bool:
    """By its ledger or, if nobody has been seen yet, by a segment."""
    if _loads(folder / layout.LEDGER, Ledger):
        return True
    for place in folder.glob("[0-9]*T*Z"):
        with suppress(Failure):
            return load_document(place / layout.MANIFEST, Manifest).live
    return False


def _segmentations(folder: Path) -> dict[str, str]:
    found: dict[str, str] = {}
    for labels in folder.glob("*.labels.png"):
        stem = labels.name.removesuffix(".labels.png")
        if _loads(folder / f"{stem}.json", _Segmentation):
            marks = {"labels.png": rb"\x89PNG", "overlay.png": rb"\x89PNG", "evolution.mp4": _VIDEO}
            pictures = _marked(folder, {f"{stem}.{end}": mark for end, mark in marks.items()})
            found |= dict.fromkeys([*pictures, f"{stem}.json"], f"segment {stem}")
    return found


def _loads(path: Path, kind: type[msgspec.Struct]) -> bool:
    with suppress(Failure):
        return path.is_file() and bool(load_document(path, kind))
    return False


def _marked(folder: Path, marks: dict[str, bytes]) -> list[str]:
    names = []
    for name, mark in marks.items():
        if (folder / name).is_file():
            with suppress(OSError), (folder / name).open("rb") as file:
                names += [name] if re.match(mark, file.read(_HEAD_BYTES), re.DOTALL) else []
    return names
