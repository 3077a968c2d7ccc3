"""What the tracker hands out. Coordinates are pixels of the picture that it was given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import msgspec

from tracker.arrays import Ring

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, width, height."""

State: TypeAlias = Literal["observed", "occluded", "filled"]

LABELS = "person", "vehicle", "other"
"""What a track may be. "People" are those with the first."""

_VEHICLES = {"vehicle", "bicycle", "bus", "car", "lorry", "motorbike", "motorcycle", "train", "truck", "van"}


def kind_of(label: str) -> str:
    """Which of `LABELS` a detector's class falls under."""
    person, vehicle, other = LABELS
    return person if label == person else vehicle if label.lower() in _VEHICLES else other


class Track(msgspec.Struct, frozen=True, gc=False):
    """One person, or another thing that moves, in one frame."""

    id: int
    box: Box
    """Round the whole person, hidden parts included. It may reach past the picture's edge."""
    outline: tuple[Ring, ...]
    """Rings round what is seen, inside the picture; none when nothing is. A ring within a ring is a hole."""
    confidence: float
    state: State = "observed"
    label: str = "person"

    @property
    def feet(self) -> tuple[float, float]:
        """The middle of the box's lower edge."""
        left, top, width, height = self.box
        return left + width / 2, top + height


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened at one instant, such as `track_began` or `scene_changed`."""

    kind: str
    time: float
    details: Mapping[str, str | int | float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Moment:
    """The final result for one frame."""

    time: float
    tracks: tuple[Track, ...]
    events: tuple[Event, ...] = ()
