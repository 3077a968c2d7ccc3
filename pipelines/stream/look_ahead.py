"""The start of a run of files: the footage is sampled on one core while the tracker loads on the other."""

import ctypes
import sys
import threading
from collections.abc import Generator
from contextlib import closing
from itertools import takewhile

from pipelines.config.settings import Settings
from pipelines.footage.picture import Picture, Size
from pipelines.runtime.loading import loading_tracker
from pipelines.runtime.progress import Progress
from pipelines.stream.tracking import Stream
from tracker.background.samples import take_samples


def open_stream(
    pictures: Generator[Picture] | None,
    size: Size,
    settings: Settings,
    stop: threading.Event,
    progress: Progress,
) -> Stream:
    """A stream that has looked ahead at these `pictures`. Without any, it is online."""
    opening = None
    with loading_tracker(progress.note):
        if pictures is not None:
            with closing(pictures):
                wanted = takewhile(lambda _: not stop.is_set(), pictures)
                opening = take_samples(((picture.time, picture.frame) for picture in wanted), settings)
        stream = Stream(settings, size, online=pictures is None, keep_pictures=False)
        stream.tracker.start_from(opening)
    del opening
    _return_free_memory()
    return stream


def _return_free_memory() -> None:
    """glibc keeps what one thread frees from the others, so the look ahead's peak would add to the run's."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
