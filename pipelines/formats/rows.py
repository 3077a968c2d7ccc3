"""The lines of tracks.jsonl and events.jsonl."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Generic, TypeAlias, TypeVar, get_args

import msgspec
import numpy as np
import orjson

from pipelines.formats.outlines import outline_text
from tracker.analytics.labels import PERSON
from tracker.arrays import Ring
from tracker.results import Box, Event, State, Track

EventFields: TypeAlias = dict[str, str | int | float]

STATES: tuple[State, ...] = get_args(State)

_STEPS = np.array([100, 100, 100, 100, 1000])
"""To a unit, in a stored box and confidence."""


@dataclass(frozen=True, slots=True)
class Row:
    """One frame of a stored run. Its tracks are ordered back to front."""

    frame: int
    time: float
    clock: datetime | None
    tracks: tuple[Track, ...]


class StoredBox(msgspec.Struct, kw_only=True, gc=False):
    """A track without its outline. Skipping outlines makes a line several times quicker to read."""

    id: int
    box: Box
    confidence: float
    state: State
    label: str = PERSON
    """Rows of release 0.1 have none."""


class StoredTrack(StoredBox, kw_only=True, gc=False):
    outline: list[list[tuple[float, float]]]

    def to_track(self, track_id: int, label: str) -> Track:
        outline = tuple(np.fromiter(chain(*ring), float).reshape(-1, 2) for ring in self.outline if ring)
        return Track(track_id, self.box, outline, self.confidence, self.state, label)


class WrittenTrack(StoredBox, kw_only=True, gc=False):
    """A track on its way to the file, with its outline as JSON already."""

    outline: msgspec.Raw


def to_write(tracks: Sequence[Track]) -> list[WrittenTrack]:
    """Rounded as the format says."""
    numbers = np.array([(*track.box, track.confidence) for track in tracks]).reshape(-1, 5)
    rounded = (np.rint(numbers * _STEPS) / _STEPS).tolist()
    return [
        WrittenTrack(
            id=int(track.id),
            box=(left, top, width, height),
            confidence=confidence,
            state=track.state,
            label=track.label,
            outline=msgspec.Raw(outline_text(track.outline)),
        )
        for track, (left, top, width, height, confidence) in zip(tracks, rounded, strict=True)
    ]


def points_of(ring: Ring) -> str:
    """As `x,y;x,y`, rounded as stored outlines are."""
    points = np.ascontiguousarray(np.round(ring, 1), np.float32)
    return orjson.dumps(points, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].decode().replace("],[", ";")


def ring_from(points: str) -> Ring:
    """From `x,y;x,y`. Raises ValueError if it is anything else."""
    return np.array(points.replace(";", ",").split(","), float).reshape(-1, 2)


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
