"""Writes a run folder by appending, so that whatever stops the run leaves whole rows."""

from contextlib import ExitStack, closing, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

import msgspec

from pipelines.errors import Failure
from pipelines.formats import layout
from pipelines.formats.documents import save_document
from pipelines.formats.index import index_records
from pipelines.formats.manifest import Manifest
from pipelines.formats.rows import Line, event_line, to_write
from tracker.results import Event, Moment


class RunWriter:
    """Starts a run in `folder`, replacing an earlier one if `overwrite` allows.

        check_free(folder, overwrite)                  # early: touches nothing
        ...                                            # decode the first frame
        with RunWriter(folder, manifest, overwrite) as run:
            for moment in moments:
                run.write(moment)
            run.manifest.learned = tracker.learned()
            run.finish()

    The manifest needs the picture's size, so earlier results stay until the new input has given a frame.
    Leaving the block without `finish` saves the manifest too, with the run marked unfinished.
    """

    def __init__(self, folder: Path, manifest: Manifest, overwrite: bool = False) -> None:
        layout.check_free(folder, overwrite)
        for source in manifest.sources:
            if any(Path(source.path) == folder.resolve() / name for name in layout.RESULTS):
                raise Failure(f"{source.path} would be replaced by its own results: choose another folder")
        self.folder = folder
        self.manifest = msgspec.structs.replace(manifest, frames_read=0, finished=False)
        with layout.writing(folder), ExitStack() as files:
            folder.mkdir(parents=True, exist_ok=True)
            if overwrite:
                layout.remove_results(folder)
            self._tracks, self._events, self._boxes, self._frames = (
                files.enter_context(closing(_Appender(folder / name)))
                for name in (layout.TRACKS, layout.EVENTS, layout.BOX_INDEX, layout.FRAME_INDEX)
            )
            self.save_manifest()
            self._files = files.pop_all()

    def write(self, moment: Moment, clock: datetime | None = None) -> None:
        """Append the next frame and its events. Without `clock`, the manifest's `start_clock` gives it."""
        line = Line(
            frame=self.manifest.frames_read,
            time=round(float(moment.time), 6),
            clock=clock or self._clock_at(moment.time),
            tracks=to_write(moment.tracks),
        )
        self._tracks.append(msgspec.json.encode(line) + b"\n")
        self.manifest.frames_read += 1
        frame_record, box_records = index_records(line, self._tracks.size)
        self._boxes.append(box_records)
        self._frames.append(frame_record)
        for event in moment.events:
            self.write_event(event, clock and clock + timedelta(seconds=event.time - moment.time))

    def write_event(self, event: Event, clock: datetime | None = None) -> None:
        """Append an event that belongs to no frame, such as the loss of the camera."""
        self._events.append(event_line(event, clock or self._clock_at(event.time)))

    def save_manifest(self) -> None:
        save_document(self.folder / layout.MANIFEST, self.manifest)

    def finish(self) -> None:
        """Mark the run as finished. Call it last, when the video is closed too."""
        self._files.close()
        self.manifest.finished = True
        self.save_manifest()

    def close(self) -> None:
        """Let go of the files. A run that wasn't finished stays marked so."""
        self._files.close()
        if not self.manifest.finished:
            with suppress(Failure):  # on a full disk the first manifest stands, and says the same
                self.save_manifest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _clock_at(self, time: float) -> datetime | None:
        start = self.manifest.start_clock
        return start and start + timedelta(seconds=time)


class _Appender:
    """A new file that grows by whole records. It has no buffer for a kill to lose."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("xb", buffering=0)
        self.size = 0

    def append(self, record: bytes) -> None:
        try:
            written = 0
            while written < len(record):
                written += self._file.write(record[written:])
        except OSError:
            with layout.writing(self._path):
                self._file.truncate(self.size)
                self._file.seek(self.size)
                raise
        self.size += len(record)

    def close(self) -> None:
        self._file.close()
