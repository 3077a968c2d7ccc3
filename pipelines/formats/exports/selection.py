"""The part of a run that is exported, and the user's choices about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from pipelines.errors import Failure
from pipelines.formats.exports import DEFAULT_LABEL, DEFAULT_MEAN_IOU
from pipelines.formats.exports.metres import measure
from pipelines.formats.reader import Boxes, Run
from pipelines.formats.rows import Row
from pipelines.formats.survey_settings import Given
from pipelines.runtime.progress import Progress
from tracker.analytics.labels import PERSON, in_order
from tracker.arrays import Floats, Indices
from tracker.results import LABELS


def pick_frames(run: Run, first: int = 0, last: int | None = None, stride: int = 1) -> range:
    """Every `stride`th frame from `first` to `last`, which may lie past the end."""
    run.segment_at(first)  # refuses a frame that the run lacks
    return range(run.frame_count)[first : None if last is None else last + 1 : stride]


@dataclass
class Selection:
    run: Run
    frames: range
    label: str = DEFAULT_LABEL
    """The class of the people who weren't labelled in review."""
    images: bool | None = None
    """Whether to write the source's pictures. None leaves it to the format."""
    moved_to: Sequence[Path] = ()
    mean_iou: float = DEFAULT_MEAN_IOU
    quiet: bool = True
    only: Sequence[str] = ()
    """The labels to export, as the run or as the export has them. With none, all are."""
    given: Given = field(default_factory=Given)
    """The settings that may give the `ground`."""
    val: float = 0.0
    """The share of the frames that a training set holds out for validation."""
    add: bool = False
    """Whether a training set joins the one that is there."""
    notes: list[str] = field(default_factory=list)
    """What the export has to tell the user."""

    def __post_init__(self) -> None:
        """A label that the tracker never gives and no track has is refused, as it may be a slip."""
        for label in (label for label, classes in self._chosen.items() if not classes):
            present = ", ".join(map(repr, in_order(name for name, _ in self._kinds)))
            there_is = f"its labels are {present}" if present else "it has no tracks"
            if label not in (*LABELS, self.label):
                raise Failure(f"no track in {self.run.folder} is labelled {label!r}: {there_is}")
            self.notes.append(f"No track in {self.run.folder} is labelled {label!r}: {there_is}.")

    def rows(self) -> Iterator[Row]:
        with Progress(self.quiet) as progress:
            progress.begin("Exporting", len(self.frames))
            for row in self.run.rows(self.frames.start, self.frames.stop, self.frames.step):
                tracks = tuple(track for track in row.tracks if self._is_chosen(track.id))
                yield replace(row, tracks=tracks)
                progress.advance()

    @cached_property
    def boxes(self) -> Boxes:
        return self.run.boxes()[self._places]

    @cached_property
    def metres(self) -> Floats | None:
        """X, Y and the speed of each of `boxes`. Speeds are from every frame, even those left out."""
        metres = measure(self.run, self.given.after_report(self.run.folder))
        return None if metres is None else metres[self._places]

    def box_batches(self, length: int = 10_000) -> Iterator[Boxes]:
        """The boxes in pieces that are cheap to turn into Python's numbers."""
        return (self.boxes[start : start + length] for start in range(0, len(self.boxes), length))

    @cached_property
    def track_ids(self) -> list[int]:
        ids: list[int] = np.unique(self.boxes.id).tolist()
        return ids

    @cached_property
    def size(self) -> tuple[int, int]:
        first = self.run.segment_at(self.frames[0])
        for segment in self.run.segments:
            is_selected = segment.frame_count and self.frames[0] < segment.first_frame <= self.frames[-1]
            if is_selected and segment.manifest.size != first.manifest.size:
                raise Failure(
                    f"the picture's size changes at frame {segment.first_frame}, in {segment.folder}: "
                    "export each side of it with --first and --last"
                )
        return first.manifest.size

    @cached_property
    def classes(self) -> dict[str, int]:
        """Each label's number, from 0. They are those of the whole run, so that its parts agree."""
        labels = [] if self.only else [self.label, *sorted(self.run.labels.values())]
        for label, classes in self._chosen.items():  # in the user's order, so that several runs agree too
            labels += classes or [self.label if label == PERSON else label]
        return {label: number for number, label in enumerate(dict.fromkeys(labels))}

    @property
    def has_footage(self) -> bool:
        return all(segment.manifest.has_footage for segment in self.run.segments)

    @cached_property
    def is_whole_video(self) -> bool:
        """Whether a tool that is given the source, and reads it plainly, will have just the run's frames."""
        manifest = self.run.manifest
        is_cut = manifest.live or manifest.start or manifest.end is not None or not manifest.finished
        if len(manifest.sources) != 1 or is_cut or manifest.frames_dropped or manifest.frames_damaged:
            return False
        try:
            (source,) = manifest.find_sources(self.run.folder, self.moved_to)
        except Failure:
            if self.moved_to:
                raise
            (missing,) = manifest.sources
            if missing.fingerprint and not Path(missing.path).suffix:  # a folder of images
                return False
            self.notes.append("The footage isn't at hand, so its frames weren't compared with the run's.")
            return True
        from pipelines.formats.exports.plain_reading import plain_frame_count  # loads the codecs

        return plain_frame_count(source, legacy=manifest.format_version == 1) == self.run.frame_count

    def label_of(self, track: int) -> str:
        return self.run.labels.get(track, self.label)

    @cached_property
    def _places(self) -> slice | Indices:
        """Of the chosen boxes among the run's."""
        boxes, frames = self.run.boxes(), self.frames
        within = slice(*np.searchsorted(boxes.frame, [frames.start, frames.stop]))
        if not self.only and frames.step == 1:
            return within
        boxes = boxes[within]
        is_chosen = np.isin(boxes.id, list(filter(self._is_chosen, np.unique(boxes.id).tolist())))
        places: Indices = np.flatnonzero(is_chosen & ((boxes.frame - frames.start) % frames.step == 0))
        return places + int(within.start)

    def _is_chosen(self, track: int) -> bool:
        return not self.only or self.run.label_of(track) in self.only or self.label_of(track) in self.only

    @cached_property
    def _kinds(self) -> set[tuple[str, str]]:
        """What the whole run's tracks are labelled, in the run and in the export."""
        ids = np.unique(self.run.boxes().id).tolist()
        return {(self.run.label_of(track), self.label_of(track)) for track in ids}

    @cached_property
    def _chosen(self) -> dict[str, list[str]]:
        """The classes that each of `only` picks."""
        return {label: sorted({kind[1] for kind in self._kinds if label in kind}) for label in self.only}
