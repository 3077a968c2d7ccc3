"""Segmenting picture files, one after another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from pipelines.config.settings import Settings
from pipelines.errors import Failure
from pipelines.formats.folders import new_folder
from pipelines.formats.layout import check_free, replacing, writing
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
            self._check_free(self.output, paths, stems)
        start = _read_mask(self.mask) if self.mask else None
        for path, stem in zip(paths, stems, strict=True):
            try:
                yield path, self._segment_file(path, stem, start)
            except Failure as failure:
                yield path, failure

    @cached_property
    def folder(self) -> Path:
        """Made when first needed, so that a run with nothing to show leaves nothing."""
        if self.output is None:
            return new_folder("segment")
        with writing(self.output):
            self.output.mkdir(parents=True, exist_ok=True)
        return self.output

    def _check_free(self, folder: Path, paths: Iterable[Path], stems: Iterable[str]) -> None:
        check_free(folder, overwrite=True)
        inputs = {path.resolve() for path in (*paths, self.mask) if path}
        for earlier in (path for stem in stems for path in Outputs.named(folder, stem) if path.exists()):
            if earlier.resolve() in inputs:
                raise Failure(f"{earlier} is an input, and a result would replace it: choose another folder")
            if not self.overwrite:
                raise Failure(f"{earlier} is an earlier result: choose another folder, or add --overwrite")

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

        if self.evolution:
            with (
                replacing(Outputs.named(self.folder, stem).evolution) as draft,
                self._video(draft, picture) as video,
            ):
                found = find(video.show)
                video.conclude(found)
        else:
            found = find(None)
            Outputs.named(self.folder, stem).evolution.unlink(missing_ok=True)  # of the result being replaced
        write_results(Outputs.named(self.folder, stem), path, picture, found, self.method, self.settings)
        return len(found.contours)

    def _video(self, path: Path, picture: Bytes) -> EvolutionVideo:
        closed = self.method != "contours" or self.settings.segment.closed
        return EvolutionVideo(path, picture, closed, self.settings.video)


def _read_mask(path: Path) -> Flags:
    """Whatever is neither black nor transparent. A shape painted black on transparency counts too."""
    pixels = np.atleast_3d(read_still(path).pixels)
    is_cut_out = pixels.shape[2] == 4 and not pixels[..., 3].all()
    return np.asarray((pixels[..., 3:] if is_cut_out else pixels[..., :3]).any(axis=2))
