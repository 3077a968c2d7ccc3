"""Segmenting picture files, one after another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from pipelines.config.settings import Settings
from pipelines.errors import Failure
from pipelines.formats.folders import new_folder
from pipelines.formats.layout import writing
from pipelines.formats.ownership import Claim, Record
from pipelines.runtime.progress import Progress
from pipelines.stills.evolution import EvolutionVideo
from pipelines.stills.outputs import Outputs, distinct_stems, write_results
from pipelines.stills.reading import read_still
from tracker.arrays import Bytes, Flags
from tracker.contours.cold_start import Watcher
from tracker.picture_results import Segmentation
from tracker.segmentation import Method, segment, to_eight_bits


@dataclass(frozen=True)
class Job:
    """What is the same for every picture."""

    settings: Settings
    method: Method
    output: Path | None
    mask: Path | None
    evolution: bool
    overwrite: bool
    progress: Progress

    def run(self, paths: Sequence[Path]) -> Iterator[tuple[Path, int | Failure]]:
        """For each picture its number of objects, or why it could not be done."""
        stems = distinct_stems(paths)
        if self.output:
            record, inputs = Record(self.output), [path for path in (*paths, self.mask) if path]
            record.spare_inputs((name for stem in stems for name in Outputs.names(stem)), inputs)
            for stem in stems:
                record.check(f"segment {stem}", self._names(stem), overwrite=self.overwrite)
        start = _read_mask(self.mask) if self.mask else None
        for path, stem in zip(paths, stems, strict=True):
            try:
                yield path, self._segment_file(path, stem, start)
            except Failure as failure:
                yield path, failure

    @cached_property
    def folder(self) -> Path:
        """Made when first needed, so that a run with nothing to show leaves nothing."""
        return self.output or new_folder("segment")

    def _names(self, stem: str) -> list[str]:
        return [name for name in Outputs.names(stem) if self.evolution or not name.endswith(".mp4")]

    def _segment_file(self, path: Path, stem: str, start: Flags | None) -> int:
        still = read_still(path)
        if still.has_more_pages:
            self.progress.note(f"{path} has several pages; only the first is segmented")
        if stem != path.stem:
            self.progress.note(f"{path} shares its name with another picture; its results are called {stem}")
        picture = to_eight_bits(still.pixels)

        def find(watch: Watcher | None) -> Segmentation:
            try:
                return segment(picture, self.settings, method=self.method, start=start, watch=watch)
            except ValueError as error:
                raise Failure(f"{path}: {error}") from error

        found = None if self.evolution else find(None)
        claim = Claim(self.folder, f"segment {stem}", self._names(stem), overwrite=self.overwrite)
        with claim, writing(self.folder):
            drafts = Outputs(*(claim.drafts / name for name in Outputs.names(stem)))
            if found is None:
                with self._video(drafts.evolution, picture) as video:
                    found = find(video.show)
                    video.conclude(found)
            write_results(drafts, path, picture, found, self.method, self.settings)
            claim.publish()
        return len(found.contours)

    def _video(self, path: Path, picture: Bytes) -> EvolutionVideo:
        closed = self.method != "contours" or self.settings.segment.closed
        return EvolutionVideo(path, picture, closed, self.settings.video)


def _read_mask(path: Path) -> Flags:
    """Whatever is neither black nor transparent. A shape painted black on transparency counts too."""
    pixels = np.atleast_3d(read_still(path).pixels)
    is_cut_out = pixels.shape[2] == 4 and not pixels[..., 3].all()
    return np.asarray((pixels[..., 3:] if is_cut_out else pixels[..., :3]).any(axis=2))
