"""The edits that carry what was changed in a file over to the run as it is now.

Review may have split, merged or swapped tracks since the export. So a row is found again by its box.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pipelines.formats.corrections import NEW, Delete, Draw, DrawnRow, Edit, Erase, Label, checked_label
from pipelines.formats.exports.receipts import ROW, rows_of
from pipelines.formats.imports.baseline import Baseline, Known
from pipelines.formats.imports.matching import Match
from pipelines.formats.imports.tracks import Shape
from pipelines.formats.reader import Run
from tracker.analytics.labels import PERSON
from tracker.results import Track


class Plan:
    def __init__(self, run: Run, baseline: Baseline, matches: list[Match]) -> None:
        self.lost: list[int] = []
        """Tracks that were edited in the file, but have been deleted in review."""
        self._run, self._scope, self._matches = run, baseline.scope, matches
        self._boxes = run.boxes()
        self._in_frame = lru_cache(maxsize=4096)(self._read_frame)
        self._owners = {known: self._find_owners(known) for known in baseline.known}
        self._new = dict(zip((match for match in matches if not match.was), count(NEW, -1), strict=False))
        self._rows: dict[int, dict[int, DrawnRow | None]] = defaultdict(dict)
        """What each track is to have in a frame. None is nothing."""
        self._labels: dict[int, str] = {}
        self._holds: dict[Match, dict[int, int]] = {match: {} for match in matches}
        """The run's track for each of the file's in each frame, once the edits are made."""

        shown_by: dict[Known, dict[int, Match]] = {known: {} for known in baseline.known}
        for match in matches:
            for frame, origin in match.origins.items():
                if origin:
                    shown_by[origin.known].setdefault(frame, match)
        for match in matches:
            if match.was:
                shown_by[match.was] |= dict.fromkeys(match.was.frames & match.origins.keys(), match)
        for known in baseline.known:
            self._hand_on(known, shown_by[known])
        for match in matches:
            self._take(match)

    def edits(self) -> list[Edit]:
        draws: list[Edit] = []
        removals: list[Edit] = []
        for track, wanted in self._rows.items():
            had = self._run.boxes_of(track).frame.tolist()
            drawn = {frame: row for frame, row in wanted.items() if row and row != self._row(track, frame)}
            for frames in _stretches(sorted(drawn)):
                draws.append(Draw(track, frames[0], tuple(drawn[frame] for frame in frames)))
            gone = [frame for frame in had if frame in wanted and wanted[frame] is None]
            if gone and gone == had and not drawn:
                removals.append(Delete(track))
            else:
                removals += (Erase(track, frames[0], len(frames)) for frames in _stretches(gone))
        there = {*self._run.track_ids, *(draw.track for draw in draws)}
        there -= {edit.track for edit in removals if isinstance(edit, Delete)}
        labels = self._labels.items()
        changed = [Label(track, label) for track, label in labels if label != self._run.label_of(track)]
        return [*draws, *(edit for edit in changed if edit.track in there), *removals]

    def rows_after(self, ids: dict[int, int]) -> NDArray[np.void]:
        """For the receipt, once the edits are made. `ids` are those that the new tracks were given."""
        rows = [np.empty(0, ROW)]
        for place, match in enumerate(self._matches):
            frames_of = defaultdict(list)
            for frame, track in self._holds[match].items():
                frames_of[ids.get(track, track)].append(frame)
            for track, frames in frames_of.items():
                boxes = self._run.boxes_of(track)
                rows.append(rows_of(boxes[np.isin(boxes.frame, frames)], place))
        joined = np.concatenate(rows)
        return joined[np.argsort(joined["frame"], kind="stable")]

    def _hand_on(self, known: Known, shown_by: dict[int, Match]) -> None:
        """Each of its rows stays, moves or goes. One that CVAT never showed does as its neighbours do."""
        shown = sorted(known.frames)
        for frame in known.rows["frame"].tolist():
            after = bisect_left(shown, frame)
            around = [frame] if frame in known.frames else shown[max(after - 1, 0) : after + 1]
            heir, *others = {shown_by.get(neighbour) for neighbour in around}
            if (owner := self._owner(known, frame)) is None:
                continue
            if others or heir is None or heir.was is not known:
                self._rows[owner].setdefault(frame, None)
            if heir and not others and (track := self._track(heir, frame)) is not None:
                self._holds[heir][frame] = track
                if heir.was is not known and (row := self._row(owner, frame)):
                    self._rows[track][frame] = row

    def _take(self, match: Match) -> None:
        is_relabelled = not match.was or match.track.label != match.was.track.label
        is_edited = is_relabelled
        for frame, origin in match.origins.items():
            is_kept = origin is not None and origin.known is match.was and origin.occluded is None
            is_edited |= not is_kept
            if (track := self._track(match, frame)) is None or frame < 0:  # its segment has expired
                continue
            self._holds[match][frame] = track
            if origin is None:
                self._rows[track][frame] = _drawn(match.track.at(frame), self._scope.size)
            elif not is_kept and (row := self._row(self._owner(origin.known, frame), frame)):
                state = (
                    row.state if origin.occluded is None else "occluded" if origin.occluded else "observed"
                )
                self._rows[track][frame] = replace(row, state=state)
        if is_relabelled:
            label = PERSON if match.track.label == self._scope.label else checked_label(match.track.label)
            self._labels |= dict.fromkeys(self._holds[match].values(), label)
        if is_edited and match.was and not self._owners[match.was][0]:
            self.lost += match.was.rows["id"][:1].tolist()

    def _track(self, match: Match, frame: int) -> int | None:
        return self._owner(match.was, frame) if match.was else self._new[match]

    def _owner(self, known: Known, frame: int) -> int | None:
        """Who now has its row in this frame, or else its nearest that is still there."""
        frames, owners = self._owners[known]
        after = bisect_left(frames, frame)
        near = range(len(frames))[max(after - 1, 0) : after + 1]
        return owners[min(near, key=lambda place: abs(frames[place] - frame))] if near else None

    def _find_owners(self, known: Known) -> tuple[list[int], list[int]]:
        """The frames of its rows that are still there, and whose they are."""
        rows, boxes = known.rows, self._boxes
        starts, stops = (np.searchsorted(boxes.frame, rows["frame"], side) for side in ("left", "right"))
        among = np.repeat(np.arange(len(rows)), stops - starts)
        beside = boxes[starts[among] + np.arange(len(among)) - np.searchsorted(among, among)]
        has_box, has_id = (beside.box == rows["box"][among]).all(axis=1), beside.id == rows["id"][among]
        owners: dict[int, int] = {}
        for found in has_box & has_id, has_box, has_id:  # the last, for a row that was redrawn in review
            if found is not has_id or not owners:
                owners = (
                    dict(zip(beside.frame[found].tolist(), beside.id[found].tolist(), strict=True)) | owners
                )
        return (frames := sorted(owners)), [owners[frame] for frame in frames]

    def _row(self, track: int | None, frame: int) -> DrawnRow | None:
        found = self._in_frame(frame).get(track) if track and track > NEW and frame >= 0 else None
        return DrawnRow.of(found) if found else None

    def _read_frame(self, frame: int) -> dict[int, Track]:
        return {track.id: track for row in self._run.rows(frame, frame + 1) for track in row.tracks}


def _drawn(shape: Shape, size: tuple[int, int]) -> DrawnRow | None:
    """A box's outline is its rectangle. A shape without size is nothing."""
    left, top, right, bottom = shape.bounds.round(2).tolist()
    if right <= left or bottom <= top:
        return None
    outline = (np.clip(shape.ring, 0, size),) if len(shape.ring) >= 3 else ()
    box = left, top, right - left, bottom - top
    return DrawnRow.of(Track(NEW, box, outline, 1.0, "occluded" if shape.occluded else "observed"))


def _stretches(frames: list[int]) -> Iterator[list[int]]:
    """Rising frames, in groups without gaps."""
    starts = [place for place, frame in enumerate(frames) if not place or frames[place - 1] != frame - 1]
    return (frames[start:stop] for start, stop in zip(starts, [*starts[1:], len(frames)], strict=False))
