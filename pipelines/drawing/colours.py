"""The colour of each id, the same in videos and on pages."""

import colorsys
from functools import lru_cache
from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int]
"""Red, green and blue, from 0 to 255."""

_GOLDEN_TURN = 0.381966


@lru_cache(maxsize=1024)
def colour_of(track_id: int) -> Colour:
    """A bright colour. Hues step by the golden angle, so people who arrive together differ most."""
    red, green, blue = colorsys.hsv_to_rgb(track_id * _GOLDEN_TURN % 1, 0.75, 1)
    return round(255 * red), round(255 * green), round(255 * blue)


@lru_cache(maxsize=1024)
def to_yuv(colour: Colour) -> tuple[int, int, int]:
    """By BT.601, in video range."""
    red, green, blue = (channel / 255 for channel in colour)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    return round(16 + 219 * luma), round(128 + 126.4 * (blue - luma)), round(128 + 159.8 * (red - luma))
