"""One run's place in a data set for training: what its pictures are called, and which part each is in."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from pipelines.formats.exports.receipts import digest
from pipelines.formats.exports.selection import Selection
from pipelines.formats.segment import Segment, given_name

TRAIN, VAL = "", "val/"
"""The folders of the parts. The validation part is laid out as the rest is, one folder down."""

_LONGEST_STEM = 60


class Example(NamedTuple):
    frame: int
    part: str
    stem: str

    @property
    def image(self) -> str:
        return f"{self.part}images/{self.stem}.jpg"


@dataclass
class Member:
    selection: Selection

    @property
    def source(self) -> str:
        """The same for the same footage, even if that has been renamed or tracked again."""
        return _mark(self.selection.run.segment_at(self.selection.frames[0]))

    @cached_property
    def examples(self) -> list[Example]:
        """The validation part is the last frames: neighbours are too alike to be dealt out at random."""
        selection, frames = self.selection, self.selection.frames
        held_out = max(round(selection.val * len(frames)), selection.val > 0)
        if selection.val < 1:
            held_out = min(held_out, len(frames) - 1)
        examples = []
        for segment in selection.run.segments:
            prefix, first = "", 0
            if selection.add or selection.val:
                prefix, first = f"{_name(segment)}-{_mark(segment)}_", segment.first_frame
            for frame in range(segment.first_frame, segment.first_frame + segment.frame_count):
                if frame in frames:
                    part = TRAIN if frames.index(frame) < len(frames) - held_out else VAL
                    examples.append(Example(frame, part, f"{prefix}{frame - first + 1:06d}"))
        return examples


def extended(classes: list[str], selection: Selection) -> dict[str, int]:
    """The numbers of a data set's classes, from 0, and after them of those that the run brings."""
    names = [*classes, *(label for label in selection.classes if label not in classes)]
    return {label: names.index(label) for label in names}


def _mark(segment: Segment) -> str:
    """Many cameras call their files alike."""
    manifest = segment.manifest
    if fingerprints := [source.fingerprint for source in manifest.sources if source.fingerprint]:
        return digest(fingerprints, manifest.start, manifest.end)
    return digest(manifest.identity, segment.began)


def _name(segment: Segment) -> str:
    manifest = segment.manifest
    name = given_name(segment.folder, manifest) if manifest.live else PurePath(manifest.sources[0].path).stem
    return re.sub(r"[^\w-]+", "_", name).encode()[:_LONGEST_STEM].decode(errors="ignore")
