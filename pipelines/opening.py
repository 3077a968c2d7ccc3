"""The start of a run of files: the footage is sampled on one core while the tracker loads on the other."""

import ctypes
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import takewhile

import numpy as np

from pipelines.progress import Progress
from pipelines.settings import Settings
from pipelines.stream import Stream
from pipelines.threads import Worker
from pipelines.video.picture import Picture, Size
from tracker.background.samples import take_samples

FIRST_RUN = "Compiling the tracker for this computer. That takes up to half a minute, on the first run only."


def open_stream(
    pictures: Generator[Picture] | None,
    size: Size,
    settings: Settings,
    keep_pictures: bool,
    stop: threading.Event,
    progress: Progress,
) -> Stream:
    """A stream that has looked ahead at these `pictures`. Without any, it is online."""
    opening = None
    with _taking_turns(), Worker("loader") as loader:
        loader.do(partial(_load_tracker, progress))
        if pictures is not None:
            with closing(pictures):
                wanted = takewhile(lambda _: not stop.is_set(), pictures)
                opening = take_samples(((picture.time, picture.frame) for picture in wanted), settings)
    stream = Stream(settings, size, online=pictures is None, keep_pictures=keep_pictures)
    stream.tracker.start_from(opening)
    del opening
    _return_free_memory()
    return stream


def _load_tracker(progress: Progress) -> None:
    from tracker.stream import Tracker, is_ready

    if not is_ready():
        progress.note(FIRST_RUN)
    Tracker().update(np.zeros((16, 16), np.uint8), 0.0)  # each kernel is loaded when it is first called


@contextmanager
def _taking_turns() -> Iterator[None]:
    """Imports hold the GIL, and would keep the decoder waiting 5 ms at each of its steps."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def _return_free_memory() -> None:
    """glibc keeps what one thread frees from the others, so the look ahead's peak would add to the run's."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
