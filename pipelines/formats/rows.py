"""The lines of tracks.jsonl and events.jsonl."""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeAlias, TypeVar

import msgspec
import numpy as np

from tracker.results import Box, Event, State, Track

EventFields: TypeAlias = dict[str, str | int | float]


@dataclass(frozen=True, slots=True)
class Row:
    """One frame of a stored run. Its tracks are ordered back to front."""

    frame: int
    time: float
    clock: datetime | None
    tracks: tuple[Track, ...]


class StoredBox(msgspec.Struct, gc=False):
    """A track without its outline. Skipping outlines makes a line several times quicker to read."""

    id: int
    box: Box
    confidence: float
    state: State


class StoredTrack(StoredBox, gc=False):
    outline: list[list[tuple[float, float]]]

    @classmethod
    def of(cls, track: Track) -> "StoredTrack":
        left, top, width, height = (round(float(value), 2) for value in track.box)
        outline = [np.asarray(ring, np.float64).round(1).tolist() for ring in track.outline]
        confidence = round(float(track.confidence), 3)
        return cls(int(track.id), (left, top, width, height), confidence, track.state, outline)

    def to_track(self, track_id: int) -> Track:
        outline = tuple(np.array(ring) for ring in self.outline if ring)
        return Track(track_id, self.box, outline, self.confidence, self.state)


Stored = TypeVar("Stored", bound=StoredBox)


class Line(msgspec.Struct, Generic[Stored], kw_only=True, omit_defaults=True, gc=False):
    frame: int
    time: float
    clock: datetime | None = None
    tracks: list[Stored]


WHOLE_LINE = msgspec.json.Decoder(Line[StoredTrack])
BOXES_OF_LINE = msgspec.json.Decoder(Line[StoredBox])


def event_line(event: Event, clock: datetime | None) -> bytes:
    """A line of events.jsonl, with the event's details beside its kind and time."""
    fields: EventFields = {"kind": event.kind, "time": round(float(event.time), 6)}
    if clock:
        fields["clock"] = clock.isoformat(timespec="milliseconds")
    return msgspec.json.encode({**fields, **event.details}) + b"\n"
