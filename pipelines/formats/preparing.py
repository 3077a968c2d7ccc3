"""Turning a correction as it was asked for into the one to save: with ids, anchored, and known to fit."""

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pipelines.errors import Failure
from pipelines.formats.anchors import anchored, on_timeline
from pipelines.formats.corrections import (
    NEW,
    Correction,
    Draw,
    Edit,
    Erase,
    Split,
    Step,
    Timed,
    edits_of,
    tracks_of,
)
from pipelines.formats.history import History
from pipelines.formats.identities import Identities
from pipelines.formats.layout import segment_folders

if TYPE_CHECKING:
    from pipelines.formats.reader import Run

SPARE_IDS = 1_000_000_000
"""Where the tracker may still hand out ids, new tracks take theirs from above this."""


def prepared(correction: Correction, run: "Run", identities: Identities) -> Correction:
    """Raises `Failure` if an edit can't be made after those before it. Changes nothing."""
    asked, edits = list(_with_ids(edits_of([correction]), run, identities)), []
    with identities.trying() as make:
        for piece in (piece for edit in asked for piece in _pieces(edit, run)):
            make(on_timeline(piece, run.segments))
            edits.append(piece)
    if not edits:
        raise Failure("there is nothing to change")
    if isinstance(correction, Step):
        return replace(correction, edits=tuple(edits))
    return edits[0] if len(edits) == 1 else Step(tuple(edits))


def _with_ids(edits: list[Edit], run: "Run", identities: Identities) -> Iterator[Edit]:
    """New tracks get free ids, and rows that are drawn for an existing one get its label."""
    given: dict[int, int] = {}
    free = _free_ids(run, identities)
    for edit in edits:
        if isinstance(edit, Draw):
            edit.check()
            if edit.track <= NEW and edit.track not in given:
                given[edit.track] = next(free)
            elif edit.track > NEW and edit.track not in identities.tracks:
                raise Failure(f"there is no track {edit.track}")
            edit = replace(edit, label=run.voted_label(edit.track) or edit.label.strip())
        edit = replace(edit, **{key: given.get(track, track) for key, track in tracks_of(edit).items()})
        yield replace(edit, into=next(free)) if isinstance(edit, Split) else edit


def _free_ids(run: "Run", identities: Identities) -> Iterator[int]:
    corrections = list(run.corrections)
    if run.manifest.live:
        root = run.segments[0].folder.resolve().parent
        for folder in {root, *segment_folders(root)} - {run.folder.resolve()}:
            history = History.load(folder)
            corrections += history.done + history.undone
    named = (track for edit in edits_of(corrections) for track in tracks_of(edit).values())
    floor = 0 if run.finished and not run.manifest.live else SPARE_IDS
    yield from count(max(identities.table.highest_stored_id, floor, *named) + 1)


def _pieces(edit: Edit, run: "Run") -> list[Edit]:
    if isinstance(edit, Erase):  # "to the end" is only as far as there is anything to erase
        held = run.boxes_of(edit.track).frame
        frames = held[(held >= edit.frame) & (held < edit.frame + edit.frames)].tolist()
        if not frames:
            raise Failure(f"track {edit.track} has nothing in those frames")
        edit = Erase(edit.track, frames[0], frames[-1] + 1 - frames[0])
    if not isinstance(edit, Timed):
        return [edit]
    for frame in edit.frame, edit.frame + getattr(edit, "frames", 1) - 1:
        run.segment_at(frame)  # refuses a frame that the run lacks
    return anchored(edit, [segment for segment in run.segments if segment.folder != run.folder])
