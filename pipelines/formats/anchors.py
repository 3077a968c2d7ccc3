"""Where a correction's frames count. A live folder's count within a segment, since older ones get deleted."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from pipelines.formats.corrections import Draw, Edit, Erase, Timed
from pipelines.formats.layout import named_start
from pipelines.formats.segment import Segment, given_name


def anchored(edit: Timed, segments: Sequence[Segment]) -> list[Edit]:
    """An edit on a live folder's timeline as it is saved: one for each of its segments. A run has none."""
    pieces: list[Edit] = []
    for segment in segments:
        piece = _within(replace(edit, frame=edit.frame - segment.first_frame), segment.frame_count)
        if piece.frames if isinstance(piece, Draw | Erase) else 0 <= piece.frame < segment.frame_count:
            pieces.append(replace(piece, segment=segment.folder.name, began=segment.began))
    return pieces or [replace(edit, segment=None, began=None)]


def on_timeline(edit: Edit, segments: Sequence[Segment]) -> Edit:
    """A saved edit with its frames counted as these segments count them, and without any that they lack."""
    if not isinstance(edit, Timed):
        return edit
    first, frames = segments[0].first_frame, sum(part.frame_count for part in segments)
    if edit.segment is not None:
        began = _start_of(edit.segment, segments) if edit.began is None else edit.began
        first += sum(part.frame_count for part in segments if part.began < began)
        frames = sum(part.frame_count for part in segments if part.began == began)
    edit = _within(edit, frames)
    return replace(edit, frame=first + edit.frame * bool(frames), segment=None, began=None)


def _within(edit: Timed, frames: int) -> Timed:
    """A stretch, cut to so many frames from 0."""
    if not isinstance(edit, Draw | Erase):
        return edit
    start = max(edit.frame, 0)
    stop = max(min(edit.frame + edit.frames, frames), start)
    if isinstance(edit, Erase):
        return replace(edit, frame=start, frames=stop - start)
    return replace(edit, frame=start, rows=edit.rows[start - edit.frame : stop - edit.frame])


def _start_of(name: str, segments: Sequence[Segment]) -> float:
    """Of the segment that has or had this name, even if it has expired."""
    for part in segments:
        if name in (part.folder.name, given_name(part.folder, part.manifest)):
            return part.began
    named = named_start(name)
    return named.timestamp() if named else -math.inf
