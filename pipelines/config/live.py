"""The settings of `snaketrack live`."""

from typing import Annotated, Literal

import msgspec

from tracker.options import Options, Positive


class LiveSettings(Options, frozen=True):
    """How a camera is read and how much of its recording is kept."""

    record: Literal["annotated", "original", "none"] = "annotated"
    """The video that each segment keeps: annotated, original (the camera's own stream) or none."""
    clip_before: Annotated[float, msgspec.Meta(ge=0, le=60)] = 4.0
    """An alert's clip begins at the last keyframe that is this many seconds before it."""
    clip_after: Annotated[float, msgspec.Meta(ge=0, le=600)] = 10.0
    """And it ends this many seconds after it."""
    segment_seconds: Annotated[float, msgspec.Meta(ge=1, le=86400)] = 600.0
    """A new run folder is begun this often."""
    keep_days: Positive | None = None
    """Delete this camera's segments once they are older than this. Null keeps them for ever."""
    keep_gigabytes: Positive | None = None
    """Delete this camera's oldest segments while all of them together are larger than this."""
    stall_seconds: Annotated[float, msgspec.Meta(ge=0.5, le=600)] = 4.0
    """A camera that sends no picture for this long is lost, and is connected to again."""
    snapshot_rate: Annotated[float, msgspec.Meta(ge=0.01, le=60)] = 8.0
    """How often in a second an address that gives one picture at a time is asked for the next."""
    rtsp_transport: Literal["tcp", "udp"] = "tcp"
    """UDP loses packets on a busy network, but some old cameras offer nothing else."""
    input_options: dict[str, str | int | float] = msgspec.field(default_factory=dict)
    """FFmpeg's options for opening the camera, such as a webcam's `video_size` and `framerate`."""
