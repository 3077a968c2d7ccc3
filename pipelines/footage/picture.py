"""One picture on its way from a decoder to the encoder, and the step that makes all pictures alike."""

from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from typing import TypeAlias, cast

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from pipelines.errors import Failure
from pipelines.footage.hdr import HDR_TRANSFERS, tone_mapped
from tracker.arrays import Bytes
from tracker.frame import Frame

Size: TypeAlias = tuple[int, int]
"""Width and height."""

Sound: TypeAlias = tuple[float, av.AudioFrame]
"""Some samples, and the time at which they begin."""

MOST_PIXELS = 40_000_000
LONGEST_SIDE = 16_384

# The quick conversion darkens a picture by two levels.
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


@dataclass(slots=True)
class Picture:
    """An upright, 8-bit YUV 4:2:0 picture in video range, and of ordinary dynamic range."""

    pixels: av.VideoFrame
    time: float
    damaged: bool = False
    clock: datetime | None = None
    sound: list[Sound] = field(default_factory=list)
    """What was heard up to the next picture."""

    @property
    def size(self) -> Size:
        return self.pixels.width, self.pixels.height

    @property
    def frame(self) -> Frame:
        """The tracker's view of the same memory."""
        y, u, v = planes(self.pixels)
        return Frame(y, u, v, self.damaged)

    def shift(self, seconds: float) -> None:
        """Move the picture and its sound along the timeline."""
        self.time += seconds
        self.sound = [(time + seconds, samples) for time, samples in self.sound]

    def to_image(self) -> Bytes:
        """A copy as BGR."""
        return cast(Bytes, self.pixels.to_ndarray(format="bgr24", interpolation=_EXACT, threads=1))


@dataclass(frozen=True, slots=True)
class VideoShape:
    """What a video has in common with its source."""

    size: Size
    rate: Fraction
    """Nominal: each picture is shown at its own time."""
    aspect: Fraction = Fraction(1)
    """A pixel's width over its height."""
    sound: bool = False


def planes(pixels: av.VideoFrame, *, padded: bool = False) -> list[Bytes]:
    """Views of the planes. With the padding at the end of each row, they are contiguous."""
    views = []
    for plane in pixels.planes:
        rows: Bytes = np.ndarray((plane.height, plane.line_size), np.uint8, cast(memoryview, plane))
        views.append(rows if padded else rows[:, : plane.width])
    return views


def check_size(size: Size, name: str) -> None:
    """Refuse a picture past the limits."""
    if size[0] * size[1] > MOST_PIXELS or max(size) > LONGEST_SIDE:
        raise Failure(
            f"{name}: the picture is {size[0]}×{size[1]}; the limit is {MOST_PIXELS // 10**6} megapixels "
            f"and {LONGEST_SIDE} pixels a side"
        )


def quarter_turns(decoded: av.VideoFrame) -> int:
    """How often a picture must be turned to the left to stand upright."""
    return round(decoded.rotation / 90) % 4


def is_mirrored(decoded: av.VideoFrame) -> bool:
    """Whether a picture must be flipped top to bottom before it is turned, to look as FFmpeg shows it."""
    try:
        # In PyAV 18 `decoded.side_data` makes a cycle, which keeps the picture until the collector runs.
        stored = SideDataContainer(decoded)["DISPLAYMATRIX"]  # type: ignore[call-arg]
    except (KeyError, ValueError):  # the latter for a kind of side data that PyAV has no name for
        return False
    a, b, _, c, d, *_ = np.frombuffer(cast(memoryview, stored), np.int32).tolist()
    return bool(a * d < b * c)


class Conformer:
    """Makes whatever a decoder gives into upright YUV 4:2:0 of one `size`: by default, the first picture's.

    Most footage is like that already, and passes through untouched.
    """

    def __init__(self, name: str, size: Size | None = None, *, unmirror: bool = True) -> None:
        self.size = size
        self._unmirror = unmirror
        self._name = name
        self._reformatter = VideoReformatter()

    def __call__(self, decoded: av.VideoFrame) -> av.VideoFrame:
        check_size((decoded.width, decoded.height), self._name)
        turns = quarter_turns(decoded)
        if self.size is None:
            self.size = (decoded.height, decoded.width) if turns % 2 else (decoded.width, decoded.height)
        pixels = self._converted(decoded, self.size[::-1] if turns % 2 else self.size)
        if decoded.interlaced_frame:
            pixels = _fields_blended(pixels)
        if self._unmirror and is_mirrored(decoded):
            pixels = _flipped(pixels)
        return _turned(pixels, turns, self.size) if turns else pixels

    def _converted(self, decoded: av.VideoFrame, size: Size) -> av.VideoFrame:
        layout, is_hdr = decoded.format, decoded.color_trc in HDR_TRANSFERS
        wanted = "yuv420p10le" if is_hdr else "yuv420p"
        if (
            layout.name == wanted
            and decoded.color_range != ColorRange.JPEG
            and (decoded.width, decoded.height) == size
            and decoded.planes[0].line_size > 0
        ):
            return tone_mapped(decoded) if is_hdr else decoded
        pixels = self._reformatter.reformat(
            decoded,
            *size,
            format=wanted,
            dst_colorspace=Colorspace.ITU601 if layout.is_rgb or layout.has_palette else None,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        return tone_mapped(pixels) if is_hdr else pixels


def _blank_like(pixels: av.VideoFrame, size: Size) -> av.VideoFrame:
    """Unfilled pixels of another size, with the same meaning of their colours."""
    blank = av.VideoFrame(*size, "yuv420p")
    blank.colorspace, blank.color_range = pixels.colorspace, pixels.color_range
    blank.color_primaries, blank.color_trc = pixels.color_primaries, pixels.color_trc
    return blank


def duplicate(pixels: av.VideoFrame, size: Size | None = None) -> av.VideoFrame:
    """A copy. With a larger `size`, the last row and column are repeated."""
    copy = _blank_like(pixels, size or (pixels.width, pixels.height))
    for source, target in zip(planes(pixels), planes(copy), strict=True):
        below, right = target.shape[0] - source.shape[0], target.shape[1] - source.shape[1]
        cv2.copyMakeBorder(source, 0, below, 0, right, cv2.BORDER_REPLICATE, target)
    return copy


def _turned(pixels: av.VideoFrame, turns: int, size: Size) -> av.VideoFrame:
    upright = _blank_like(pixels, size)
    for source, target in zip(planes(pixels), planes(upright), strict=True):
        cv2.rotate(source, _QUARTER_TURNS[turns], target)
    return upright


def _flipped(pixels: av.VideoFrame) -> av.VideoFrame:
    flipped = _blank_like(pixels, (pixels.width, pixels.height))
    for source, target in zip(planes(pixels), planes(flipped), strict=True):
        cv2.flip(source, 0, target)
    return flipped


def _fields_blended(pixels: av.VideoFrame) -> av.VideoFrame:
    """Mix each row with its neighbours, so that a moving edge is one soft line rather than a comb."""
    blended = _blank_like(pixels, (pixels.width, pixels.height))
    for source, target in zip(planes(pixels), planes(blended), strict=True):
        cv2.GaussianBlur(source, (1, 3), 0, target)
    return blended
