"""Single pictures from a run's videos."""

import time
from bisect import bisect_left
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby, pairwise
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from pipelines.errors import Failure
from pipelines.footage.picture import Picture
from pipelines.formats.layout import VIDEO
from pipelines.formats.manifest import Manifest
from pipelines.formats.reader import Run
from pipelines.formats.replay import Replay
from pipelines.formats.run_tags import is_own_video

_WORTH_A_SEEK = 300
"""Frames of a source, whose keyframes may be far apart."""


class Film:
    """An MP4 that has one picture for each of some `frames` of a run."""

    def __init__(self, path: Path, opened: InputContainer, frames: range) -> None:
        self.path = path
        index = opened.streams.video[0].index_entries
        self.frames = frames[: len(index)]
        """Fewer than the run has, if it was killed."""
        entries = zip(self.frames, index, strict=False)
        self._stamps = {frame: entry.timestamp for frame, entry in entries if entry.is_keyframe}
        self.keyframes = np.array(list(self._stamps), np.int64)

    def pictures(self, frames: Sequence[int]) -> Generator[tuple[int, Picture]]:
        """Those of the rising `frames` that can be decoded."""
        with suppress(av.FFmpegError), av.open(self.path.absolute()) as container:
            for keyframe, group in groupby(frames, self._keyframe_before):
                wanted = list(group)
                decoded = self._decode(container, keyframe, wanted[-1] == keyframe)
                for frame, pixels in zip(range(keyframe, wanted[-1] + 1), decoded, strict=False):
                    if frame in wanted:
                        yield frame, Picture(pixels, pixels.time or 0.0)

    def _keyframe_before(self, frame: int) -> int:
        return int(self.keyframes[np.searchsorted(self.keyframes, frame, "right") - 1])

    def _decode(self, container: InputContainer, keyframe: int, alone: bool) -> Iterator[av.VideoFrame]:
        stream, stamp = container.streams.video[0], self._stamps[keyframe]
        container.seek(stamp, stream=stream)
        for packet in container.demux(stream):
            if packet.dts is None or packet.dts >= stamp:  # the seek may land a keyframe early
                yield from packet.decode()
                if alone:
                    yield from stream.decode(None)


def annotated_film(folder: Path, manifest: Manifest, frames: range) -> Film | None:
    """That of a run folder, if it is readable and the run's own."""
    with suppress(av.FFmpegError, IndexError), av.open((folder / VIDEO).absolute()) as container:
        film = Film(folder / VIDEO, container, frames)
        return film if len(film.keyframes) and is_own_video(container, folder, manifest) else None
    return None


def annotated_films(run: Run) -> list[Film]:
    films = (
        annotated_film(one.folder, one.manifest, range(one.first_frame, one.first_frame + one.frame_count))
        for one in run.segments
    )
    return [film for film in films if film]


def film_pictures(films: list[Film], frames: list[int]) -> Generator[tuple[int, Picture]]:
    """Those of the rising `frames` that the films can give."""
    for film in films:
        if wanted := frames[bisect_left(frames, film.frames.start) : bisect_left(frames, film.frames.stop)]:
            yield from film.pictures(wanted)


def source_pictures(run: Run, frames: list[int], seconds: float) -> Generator[tuple[int, Picture]]:
    """As many of the rising `frames` as the footage, if it is still there, gives in `seconds` of CPU time."""
    deadline, wanted = time.process_time() + seconds, set(frames)
    leaps = [place for place in range(1, len(frames)) if frames[place] - frames[place - 1] > _WORTH_A_SEEK]
    with suppress(Failure):
        replay = Replay(run)
        for first, after in pairwise([0, *leaps, len(frames)] if frames else []):
            with closing(replay.pictures(frames[first], frames[after - 1] + 1)) as pictures:
                for frame, picture in enumerate(pictures, frames[first]):
                    if frame in wanted:
                        yield frame, picture
                    if time.process_time() > deadline:
                        return
