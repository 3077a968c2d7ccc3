"""Writes a run folder by appending, so that whatever stops the run leaves whole rows."""

import uuid
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Self

import msgspec

from pipelines.errors import Failure
from pipelines.footage.wall_clock import later
from pipelines.formats import layout
from pipelines.formats.documents import save_document
from pipelines.formats.evidence import is_live_folder
from pipelines.formats.index import index_records
from pipelines.formats.manifest import Manifest
from pipelines.formats.ownership import Claim, Record, editing
from pipelines.formats.rows import Line, event_line, to_write
from pipelines.formats.run_tags import badge
from tracker.results import Event, Moment


def claim_run(folder: Path, videos: Iterable[str], overwrite: bool, inputs: Iterable[Path]) -> Claim:
    """The claim to a run's files, with these `videos` among them."""
    if is_live_folder(folder):
        raise Failure(f"{folder} is a camera's folder; a run needs one of its own")
    names = [*videos, layout.SCENE_PICTURE, layout.BADGE, *layout.CORE]
    outdated = layout.DERIVED if Record(folder).holds_run else ()
    return Claim(folder, layout.RUN, names, overwrite=overwrite, inputs=inputs, outdated=outdated)


def set_review_aside(record: Record, configs: Iterable[Path] = (), whole: bool = False) -> Path | None:
    """Before a new run: move what was done in review to the folder that is returned, if anything was.

    Its tracks go with it, or the `whole` run. A scene that is among the new run's `configs` stays.
    """
    scene = (record.folder / layout.SCENE_FILE).resolve()
    is_drawn = record.owns(layout.SCENE_FILE) and all(path.resolve() != scene for path in configs)
    if not (whole or is_drawn or record.owns(layout.CORRECTIONS)):
        return None
    names = [layout.SCENE_FILE] * is_drawn + [layout.VIDEO, layout.DIAGNOSTICS] * whole
    return record.set_aside(
        list(filter(record.owns, [*names, layout.SCENE_PICTURE, *layout.CORE])), layout.EARLIER_RUNS
    )


class RunWriter:
    """Starts a run in `folder`, replacing an earlier one if `overwrite` allows, and is its only writer.

        with RunWriter(folder, manifest, overwrite) as run:
            for moment in moments:
                run.write(moment)
            run.manifest.learned = tracker.learned()
            run.finish()

    The manifest needs the picture's size, so earlier results stay until the new input has given a frame.
    Leaving the block without `finish` saves the manifest too, with the run marked unfinished.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        overwrite: bool = False,
        videos: Sequence[str] = (),
        configs: Iterable[Path] = (),
    ) -> None:
        """The caller may write scene.jpg and the `videos` there, and must be done with them by `close`."""
        self.folder = folder
        self.manifest = msgspec.structs.replace(manifest, id=uuid.uuid4().hex, frames_read=0, finished=False)
        self._latest = 0.0, manifest.start_clock
        inputs = [Path(source.path) for source in manifest.sources if source.fingerprint]
        with layout.writing(folder), ExitStack() as held:
            claim = held.enter_context(claim_run(folder, videos, overwrite, inputs))
            with editing(folder) as record:
                earlier = claim.check(record)
                self.set_aside = set_review_aside(record, configs)
                """Where the earlier run's corrections and drawn scene went."""
                record.remove(earlier)
                for name in claim.names:
                    record.enter(name, layout.RUN)
            held.callback(self._seal, claim.names)
            self._files = held.enter_context(ExitStack())
            self._tracks, self._events, self._boxes, self._frames = (
                self._files.enter_context(closing(_Appender(folder / name)))
                for name in (layout.TRACKS, layout.EVENTS, layout.BOX_INDEX, layout.FRAME_INDEX)
            )
            (folder / layout.BADGE).write_text(badge(self.manifest), encoding="utf-8")
            self.save_manifest()
            self._held = held.pop_all()

    def write(self, moment: Moment, clock: datetime | None = None) -> None:
        """Append the next frame and its events. Without `clock`, the manifest's `start_clock` gives it."""
        start = self.manifest.start_clock
        clock = clock or (start and later(start, moment.time))
        self._latest = moment.time, clock
        line = Line(
            frame=self.manifest.frames_read,
            time=round(float(moment.time), 6),
            clock=clock,
            tracks=to_write(moment.tracks),
        )
        self._tracks.append(msgspec.json.encode(line) + b"\n")
        self.manifest.frames_read += 1
        frame_record, box_records = index_records(line, self._tracks.size)
        self._boxes.append(box_records)
        self._frames.append(frame_record)
        for event in moment.events:
            self.write_event(event)

    def write_event(self, event: Event, clock: datetime | None = None) -> None:
        """Append an event, which need belong to no frame. Without `clock`, the latest frame's gives it."""
        time, latest = self._latest
        self._events.append(event_line(event, clock or (latest and later(latest, event.time - time))))

    def save_manifest(self) -> None:
        save_document(self.folder / layout.MANIFEST, self.manifest)

    def finish(self) -> None:
        """Mark the run as finished. Call it last, when the video is closed too."""
        self._files.close()
        self.manifest.finished = True
        self.save_manifest()

    def close(self) -> None:
        """Let go of the files. A run that wasn't finished stays marked so."""
        with self._held:
            if not self.manifest.finished:
                with suppress(Failure):  # on a full disk the first manifest stands, and says the same
                    self.save_manifest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _seal(self, names: Iterable[str]) -> None:
        with suppress(Failure), editing(self.folder) as record:  # on a full disk, they stay ours unsealed
            for name in names:
                record.seal(name)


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
