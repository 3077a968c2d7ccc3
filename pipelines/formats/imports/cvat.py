"""Importing a CVAT file: what differs from the export that it was made from becomes one correction."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pipelines.errors import Failure
from pipelines.formats.corrections import NEW, Delete, Draw, Edit, Erase, Step, edits_of
from pipelines.formats.exports.cvat import write_annotations
from pipelines.formats.exports.receipts import (
    Receipt,
    Scope,
    digest,
    export_names,
    footage_mark,
    load_receipt,
    save_receipt,
)
from pipelines.formats.exports.selection import Selection
from pipelines.formats.imports.annotations import Annotations, read_annotations
from pipelines.formats.imports.baseline import Baseline
from pipelines.formats.imports.elements import opened
from pipelines.formats.imports.matching import Match, match_tracks
from pipelines.formats.imports.plan import Plan
from pipelines.formats.reader import Run

_BACK = "back-"
"""Begins the name of an import's receipt, which goes on with that of its export."""
_RECOGNISED = 0.2
"""The share of unchanged shapes by which a file that has lost its attributes is known for an export's."""
_ALIKE = 0.5
"""The share of shapes that lie on the run's, at this IoU too, in a file of the same footage."""


class Imported(NamedTuple):
    edits: list[Edit]
    """As they were saved."""
    notes: list[str]


@dataclass
class _Comparison:
    baseline: Baseline
    matches: list[Match]

    @property
    def counts(self) -> tuple[int, int]:
        """Of the shapes that the file shows, and that the baseline does."""
        ours = sum(len(match.origins) for match in self.matches)
        return ours, sum(len(known.frames) for known in self.baseline.known)

    @property
    def unchanged(self) -> int:
        return sum(origin is not None for match in self.matches for origin in match.origins.values())

    @property
    def changes(self) -> int:
        kept = (
            origin.known is match.was
            and origin.occluded is None
            and match.track.label == origin.known.track.label
            for match in self.matches
            for origin in filter(None, match.origins.values())
        )
        return sum(self.counts) - 2 * sum(kept)


def import_cvat(run: Run, path: Path, whole: bool = False) -> Imported:
    """Save the file's edits, or raise `Failure` and change nothing.

    With `whole`, a file that no export of this run is known to have led to may remove tracks all the same.
    """
    state, file = run.state, read_annotations(path)
    if any(export.partition("-")[0] != footage_mark(run) for export in file.exports):
        raise _other_footage(file, run, "it was exported from another video")
    comparison, is_known = _with_its_export(file, run), True
    if comparison is None:
        comparison = _with_whole_run(file, run)
        is_known = comparison.baseline.scope.export in file.exports
    plan, scope = Plan(run, comparison.baseline, comparison.matches), comparison.baseline.scope
    edits = plan.edits()
    if not (is_known or whole) and (
        lacking := {one.track for one in edits if isinstance(one, Delete | Erase)}
    ):
        raise Failure(
            f"{path} is from no export that {run.folder} remembers, and lacks all or part of "
            f"{len(lacking):,} of its tracks. To remove those, add --whole"
        )
    notes = [f"Left out, for having no area: {count:,} of <{kind}>." for kind, count in file.skipped.items()]
    notes += [f"Track {track} was edited in CVAT, but stays deleted as in review." for track in plan.lost]
    if not edits:
        return Imported([], notes)

    before, name = set(run.track_ids), f"{_BACK}{scope.export}-{digest(state, edits)}"
    saved = edits_of([run.correct(Step(tuple(edits), "import", name), state)])
    asked = dict.fromkeys(edit.track for edit in edits if isinstance(edit, Draw) and edit.track <= NEW)
    given = dict.fromkeys(edit.track for edit in saved if edit.track not in before)
    rows = plan.rows_after(dict(zip(asked, given, strict=True)))
    rows["frame"] -= comparison.baseline.shift
    try:
        with opened(path) as annotations:
            save_receipt(run, name, scope, rows, annotations)
    except Failure:  # without it, the next import would add the same people again
        run.undo(run.state)
        raise
    return Imported(saved, notes)


def _with_its_export(file: Annotations, run: Run) -> _Comparison | None:
    """Compared with the export that it names or, if it has lost that, the one that it differs least from."""
    named = [name for name, _ in file.exports.most_common(1)]
    best = None
    for name in named or dict.fromkeys([*export_names(run), *(export for export, _ in _imports(run))]):
        if not (receipts := _lineage(run, name)):
            continue
        if misfit := _misfit(file, receipts[0].scope):
            if file.exports:
                raise _other_footage(file, run, misfit)
            continue
        one = _compare(file, Baseline(run, receipts))
        is_recognised = file.exports or one.unchanged > _RECOGNISED * min(one.counts)
        if is_recognised and (best is None or one.changes < best.changes):
            best = one
    return best


def _with_whole_run(file: Annotations, run: Run) -> _Comparison:
    """Compared with an export of everything, as it would be now."""
    run.segment_at(0)  # refuses a run without frames
    selection = Selection(run, range(run.frame_count))
    scopes = [Scope.of(selection, is_pictures) for is_pictures in (False, True)]
    scope = next((scope for scope in scopes if scope.export in file.exports), scopes[0])
    if misfit := _misfit(file, scope):
        raise _other_footage(file, run, misfit)
    with TemporaryDirectory() as scratch:
        with (path := Path(scratch, "annotations.xml")).open("w", encoding="utf-8") as text:
            rows = write_annotations(text, selection, scope, selection.rows())
        comparison = _compare(file, Baseline(run, [Receipt(scope, rows, path)]))
    names = [PurePath(source.path).name for source in run.manifest.sources]
    is_named = file.frames is not None and (file.source in names or not comparison.baseline.known)
    if not (
        is_named or scope.export in file.exports or _lying_alike(comparison) > _ALIKE * min(comparison.counts)
    ):
        raise _other_footage(file, run, "its shapes are not where the run has anyone")
    return comparison


def _imports(run: Run) -> Iterator[tuple[str, str]]:
    """The export and the receipt's name of each import that hasn't been undone."""
    for step in run.corrections:
        if isinstance(step, Step) and step.source:
            yield step.source.removeprefix(_BACK).rpartition("-")[0], step.source


def _lineage(run: Run, export: str) -> list[Receipt]:
    names = [export, *(name for source, name in _imports(run) if source == export)]
    return [receipt for name in names if (receipt := load_receipt(run, name))]


def _compare(file: Annotations, baseline: Baseline) -> _Comparison:
    window = baseline.window(file)
    baseline.cut_to(window)
    return _Comparison(baseline, match_tracks(baseline.on_timeline(file), baseline, window))


def _lying_alike(comparison: _Comparison) -> int:
    """How many of the file's shapes lie on one of the baseline's."""
    present = comparison.baseline.by_frame
    return sum(
        origin is not None
        or any(match.track.at(frame).overlap(one.track.at(frame)) >= _ALIKE for one in present.get(frame, ()))
        for match in comparison.matches
        for frame, origin in match.origins.items()
    )


def _misfit(file: Annotations, scope: Scope) -> str | None:
    if file.size and file.size != scope.size:
        return "its pictures are {}×{}, not {}×{}".format(*file.size, *scope.size)
    frames = file.frames or range(scope.length)
    if frames.start < 0 or frames.stop > scope.length or (frames != range(scope.length) and not file.is_job):
        return f"its frames are {frames.start:,} to {frames.stop - 1:,}, not 0 to {scope.length - 1:,}"
    last = max((shape.frame - shape.outside for track in file.tracks for shape in track.shapes), default=0)
    return (
        f"it has a shape in frame {last:,}, after the last, {scope.length - 1:,}"
        if last >= scope.length
        else None
    )


def _other_footage(file: Annotations, run: Run, reason: str) -> Failure:
    return Failure(f"{file.path} is not of the footage in {run.folder}, so nothing was changed: {reason}")
