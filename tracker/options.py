"""What every stage's settings class is made of."""

from typing import Annotated, TypeAlias

import msgspec

Positive: TypeAlias = Annotated[float, msgspec.Meta(gt=0, le=1e9)]
NonNegative: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Share: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]
Count: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Coordinate: TypeAlias = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
Point: TypeAlias = tuple[Coordinate, Coordinate]
Polygon: TypeAlias = Annotated[tuple[Point, ...], msgspec.Meta(min_length=3)]


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Base of the settings classes. Each holds its stage's defaults, and nothing else does."""
