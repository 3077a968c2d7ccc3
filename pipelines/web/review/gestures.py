"""What the user does on the picture. Each gesture becomes one correction, once the footage has been read."""

from typing import Annotated, TypeAlias

import msgspec

from pipelines.formats.corrections import FARTHEST, Delete, Erase, Label, Merge, Split, Swap
from tracker.analytics.labels import PERSON

MOST_POINTS = 20_000

_Place = Annotated[float, msgspec.Meta(ge=-FARTHEST, le=FARTHEST)]
_Length = Annotated[float, msgspec.Meta(gt=0, le=10_000)]
_Box = tuple[_Place, _Place, _Length, _Length]
_Points = Annotated[list[tuple[_Place, _Place]], msgspec.Meta(min_length=1, max_length=MOST_POINTS)]


class _Gesture(msgspec.Struct, frozen=True, tag_field="action", tag=str.lower):
    pass


class Add(_Gesture, frozen=True):
    """Someone new is in this box."""

    frame: int
    box: _Box
    label: str = PERSON


class Place(_Gesture, frozen=True):
    """`track` belongs in this box. It is followed both ways, until it agrees with what was there."""

    track: int
    frame: int
    box: _Box


class Extend(_Gesture, frozen=True):
    """`track` goes on after its last frame, or else before its first."""

    track: int
    forward: bool


class Restart(_Gesture, frozen=True):
    """`track` is right in this frame. All that comes after it, or else before it, is followed again."""

    track: int
    frame: int
    forward: bool


class Paint(_Gesture, frozen=True):
    """What a round brush covers is `inside` the track's outline, or else outside it."""

    track: int
    frame: int
    stroke: _Points
    radius: _Length
    inside: bool


class Reshape(_Gesture, frozen=True):
    """The track's outline has been dragged into this one."""

    track: int
    frame: int
    outline: Annotated[list[_Points], msgspec.Meta(min_length=1, max_length=1000)]


Following: TypeAlias = Add | Place | Extend | Restart
Mending: TypeAlias = Paint | Reshape
Gesture: TypeAlias = Following | Mending
Change: TypeAlias = Gesture | Merge | Split | Swap | Delete | Label | Erase
"""All that the page can ask for."""
