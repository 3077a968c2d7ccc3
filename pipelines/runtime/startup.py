"""Settings of the whole process that make the commands start and end sooner. The libraries touch none."""

import atexit
import gc
import os


def tune_process() -> None:
    # Our arrays are small: more threads would only spin on the cores that the codecs need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # numba and SciPy load many objects that live for ever. Searching them for cycles, again and again
    # as they load and once more at exit, would take a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
