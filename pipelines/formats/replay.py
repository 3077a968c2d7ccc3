"""The clean pictures of a stored run, read again from its source."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from pipelines.errors import Failure
from pipelines.footage.matching import SAME_FRAME, Matcher
from pipelines.footage.picture import Picture
from pipelines.footage.timeline import Footage
from pipelines.formats.reader import Run


class Replay:
    """Making one fails at once if the run was live, or if its source has moved or changed."""

    def __init__(self, run: Run, moved_to: Sequence[Path] = ()) -> None:
        self._run = run
        sources = run.manifest.find_sources(run.folder, moved_to)
        self.footage = Footage(
            sources, run.manifest.forced_frame_rate, legacy=run.manifest.format_version == 1
        )

    def pictures(self, start: int = 0, stop: int | None = None, *, sound: bool = False) -> Generator[Picture]:
        """Exactly one picture for each frame of `run.rows(start, stop)`. It seeks to the first."""
        times = self._run.times[start:stop].tolist()
        if not times:
            return
        with closing(self.footage.pictures(times[0] - SAME_FRAME, sound=sound)) as pictures:
            matcher = Matcher(pictures)
            for time in times:
                if (picture := matcher.picture_at(time)) is None:
                    raise Failure(f"the footage of {self._run.folder} ends before its frame at {time:.2f} s")
                yield picture
