"""How few corrections a careful user needs: python -m benchmarks.careful_user [SEQUENCE]...

The user sees what the labels say, and makes the page's own requests, one for each key press or drag. They
mend the largest mistake first. What a merge, split, swap, cut or deletion will do they can foresee. What
following will do they can't: they draw a labelled box and look, and if that made things worse they undo it.
Every request counts as a correction, undoing and refusals too. The scores are TrackEval's, of `export
--format mot`.
"""

from collections.abc import Iterator
from contextlib import closing
from itertools import combinations, islice, pairwise
from pathlib import Path
from urllib.error import HTTPError

import click
import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.data import MissingError
from benchmarks.reviewing import LEAST_IOU, Truth, tracked, visiting
from benchmarks.sequences import Scores, Sequence, sequence
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, run
from pipelines.formats.boxes import DELETED
from pipelines.formats.corrections import Delete, Erase, Merge, Split, Swap
from pipelines.formats.reader import open_run
from pipelines.web.review.gestures import Add, Change, Place
from tracker.arrays import Indices

CHECKPOINTS = {"tud-stadtmitte": (0, 6, 12, 25), "adl-rundle-6": (0, 12, 25, 60)}
NEAR = 0.25
"""The IoU from which a track is seen to be meant for a person."""
HOPE = 0.6
"""The share of a missed stretch that following is expected to mend."""
SHORTEST = 5
"""Frames. A shorter mistake isn't worth a correction."""


class View:
    """The tracks as they stand, against the truth."""

    def __init__(self, folder: Path, truth: Truth) -> None:
        self._found, self._truth = open_run(folder).boxes(), truth
        ours, theirs, overlaps = truth.pairs(self._found)
        self._close = ours[overlaps >= LEAST_IOU], theirs[overlaps >= LEAST_IOU]
        self._matched = _one_to_one(*self._close, overlaps[overlaps >= LEAST_IOU])
        self._meant = _one_to_one(ours[overlaps > NEAR], theirs[overlaps > NEAR], overlaps[overlaps > NEAR])
        self.merit = self._merit(self._found.id)

    def changes(self) -> list[Change]:
        """All that promise a gain, the greatest first."""
        gains = [(self._merit(ids) - self.merit, change) for change, ids in self._renamings()]
        gains += self._followings()
        return [change for gain, change in sorted(gains, key=lambda one: -one[0]) if gain > 0]

    def _merit(self, ids: Indices) -> float:
        """About MOTA plus IDF1, were the boxes to have these ids."""
        labelled, claimed = len(self._truth.person), np.count_nonzero(ids != DELETED)
        ours, theirs = (rows[ids[self._matched[0]] != DELETED] for rows in self._matched)
        order = np.lexsort((theirs, self._truth.person[theirs]))
        switches = (np.diff(ids[ours][order]) != 0) & (np.diff(self._truth.person[theirs][order]) == 0)
        mota = (2 * len(ours) - claimed - switches.sum()) / labelled
        return float(mota + 2 * sum(self._shared(ids).values()) / (labelled + claimed))

    def _shared(self, ids: Indices) -> dict[tuple[int, int], int]:
        """The frames of each person and the one track that IDF1 takes for theirs."""
        ours, theirs = (rows[ids[self._close[0]] != DELETED] for rows in self._close)
        counts = np.zeros((self._truth.person.max() + 1, ids.max() + 2), int)
        np.add.at(counts, (self._truth.person[theirs], ids[ours]), 1)
        pairs = zip(*linear_sum_assignment(counts, maximize=True), strict=True)
        return {
            (int(person), int(track)): counts[person, track]
            for person, track in pairs
            if counts[person, track]
        }

    def _renamings(self) -> Iterator[tuple[Change, Indices]]:
        found, ids, frames = self._found, self._found.id, self._found.frame
        person = np.zeros(len(found), int)
        person[self._matched[0]] = self._truth.person[self._matched[1]]
        tracks = found.by_track()
        for track, rows in tracks.items():
            yield Delete(track), np.where(ids == track, DELETED, ids)
            for frame in frames[rows[1:][np.diff(person[rows]) != 0]].tolist():
                is_later = frames >= frame
                rest = (ids == track) & is_later
                yield Split(track, frame), np.where(rest, ids.max() + 1, ids)
                yield Erase(track, frame, int(frames.max()) + 1), np.where(rest, DELETED, ids)
                yield Erase(track, 0, frame), np.where((ids == track) & ~is_later, DELETED, ids)
                for other in set(ids[frames == frame].tolist()) - {track}:
                    swapped = np.where(rest, other, np.where((ids == other) & is_later, track, ids))
                    yield Swap(track, other, frame), swapped
        for into, track in combinations(tracks, 2):
            if not np.intersect1d(frames[tracks[into]], frames[tracks[track]]).size:
                yield Merge(track, into), np.where(ids == track, into, ids)

    def _followings(self) -> Iterator[tuple[float, Change]]:
        """A box in each stretch in which someone is missed: for the track that is meant for them, if any."""
        truth, found = self._truth, self._found
        meant = np.zeros(len(truth.person), int)
        meant[self._meant[1]] = found.id[self._meant[0]]
        is_missed = ~np.isin(np.arange(len(meant)), self._matched[1])
        own = dict(self._shared(found.id).keys())
        for person in np.unique(truth.person).tolist():
            rows = np.flatnonzero(truth.person == person)
            for stretch in _stretches(rows, is_missed[rows]):
                # Where they come or go hidden, the page bridges from a box there to their track.
                outer = [(end, stretch) for end in rows[[0, -1]] if end in stretch and person in own]
                for row, part in (
                    *outer,
                    *((truth.clearest(one), one) for one in (stretch, *np.array_split(stretch, 2))),
                ):
                    frame, box = int(truth.frame[row]), tuple(truth.box[row].tolist())
                    track = self._track_for(person, own.get(person), frame, int(meant[row]))
                    gain = HOPE * len(part) * (3 if meant[row] == track else 2) / len(meant)
                    yield gain, Place(track, frame, box) if track else Add(frame, box)

    def _track_for(self, person: int, own: int | None, frame: int, meant: int) -> int | None:
        """Their own track, unless that is on someone else in this frame."""
        ours, theirs = self._matched
        is_taken = (self._found.id[ours] == own) & (self._found.frame[ours] == frame)
        return own if own and not (self._truth.person[theirs[is_taken]] != person).any() else meant or None


def _one_to_one(ours: Indices, theirs: Indices, overlaps: np.ndarray) -> tuple[Indices, Indices]:
    """Of pairs of rows, the closest first."""
    kept, ours_taken, theirs_taken = [], set(), set()
    for place in np.argsort(-overlaps).tolist():
        if ours[place] not in ours_taken and theirs[place] not in theirs_taken:
            kept.append(place)
            ours_taken.add(ours[place])
            theirs_taken.add(theirs[place])
    return ours[kept], theirs[kept]


def _stretches(rows: Indices, is_wanted: np.ndarray) -> list[Indices]:
    bounds = [0, *(np.flatnonzero(np.diff(is_wanted)) + 1), len(rows)]
    return [
        rows[start:stop] for start, stop in pairwise(bounds) if is_wanted[start] and stop - start >= SHORTEST
    ]


def corrections(folder: Path, truth: Truth) -> Iterator[str]:
    """Make one correction after another, and say what each was."""
    tried: set[Change] = set()
    with visiting(folder) as visitor:
        view = View(folder, truth)
        while change := next((one for one in view.changes() if one not in tried), None):
            tried.add(change)
            try:
                text = visitor.correct(change)["text"]
            except HTTPError as refusal:
                text = f"Refused: {refusal.read().decode()}"
            yield text
            if (after := View(folder, truth)).merit < view.merit:
                yield f"Undo: {visitor.undo()['text']}"
            else:
                view = after


def scores(clip: Sequence, folder: Path) -> Scores:
    result = folder.with_name("mot.txt")
    run([*SNAKETRACK, "export", folder, "--format", "mot", "--only", "person", "-o", result, "--overwrite"])
    return clip.judge(result)


def _rows(name: str) -> Iterator[list[str]]:
    clip, made = sequence(name), 0
    with tracked(clip) as folder, closing(corrections(folder, Truth.of(clip))) as user:
        for checkpoint in CHECKPOINTS.get(name, (0, 12, 25)):
            for text in islice(user, checkpoint - made):
                made += 1
                click.echo(f"{name} {made}: {text}", err=True)
            found = scores(clip, folder)
            yield [name, str(made), *(f"{found[key]:.1f}" for key in ("MOTA", "IDF1", "HOTA"))]


@click.command()
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    """Correct each sequence from its labels, and score it on the way."""
    try:
        rows = [row for name in names or CHECKPOINTS for row in _rows(name)]
    except MissingError as error:
        raise click.ClickException(str(error)) from None
    print(table(["Sequence", "Corrections", "MOTA", "IDF1", "HOTA"], rows))


if __name__ == "__main__":
    main()
