"""The settings of the annotated video."""

from typing import Annotated, Literal, TypeAlias

import msgspec

from tracker.options import Options

Layer: TypeAlias = Literal["outlines", "fill", "boxes", "labels", "trails", "scene"]


class VideoSettings(Options, frozen=True):
    """The annotated video."""

    layers: tuple[Layer, ...] = ("outlines", "labels", "trails", "scene")
    """What is drawn: any of outlines, fill, boxes, labels, trails, and scene (lines and zones)."""
    trail: Annotated[float, msgspec.Meta(ge=0, le=60)] = 1.5
    """How many seconds of each person's path are drawn."""
    speed: Literal["ultrafast", "superfast", "veryfast", "fast", "medium", "slow"] = "ultrafast"
    """ultrafast, superfast, veryfast, fast, medium or slow: slower encoding gives smaller files."""
    quality: Annotated[int, msgspec.Meta(ge=1, le=51)] = 26
    """The encoder's quantiser, from 1 to 51. Lower is sharper; six more about halves the file."""
    sound: bool = True
    """Keep the source's sound."""
