"""The clean pictures of a stored run, read again from its source."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from pipelines.errors import Failure
from pipelines.footage.matching import SAME_FRAME, Matcher
from pipelines.footage.picture import Picture
from pipelines.footage.placed import Place, Placed
from pipelines.footage.timeline import Footage
from pipelines.formats.layout import ORIGINAL
from pipelines.formats.reader import Run


class Replay:
    """Making one fails at once if a camera's stream wasn't kept, or if the source has moved or changed."""

    def __init__(self, run: Run, moved_to: Sequence[Path] = ()) -> None:
        self._run = run
        sources = _originals(run) if run.manifest.live else run.manifest.find_sources(run.folder, moved_to)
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


def _originals(run: Run) -> Placed:
    """Each segment's own stream, where the run's times have that segment."""
    places = {}
    for segment in run.segments:
        if (lead := segment.manifest.original_lead) is None:
            raise Failure(
                f"{segment.folder} was recorded live, and the camera's clean pictures weren't kept, "
                "as they are with live.record=original"
            )
        if segment.manifest.size != run.size:
            raise Failure(f"the segments of {run.folder} differ in size: name one, such as {segment.folder}")
        places[segment.folder / ORIGINAL] = Place(segment.time_shift, lead)
    return Placed(places, run.size)
