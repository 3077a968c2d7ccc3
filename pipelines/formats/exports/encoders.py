"""Threads for compressing pictures, which is most of the work of the exports that have them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle

from pipelines.runtime.threads import Worker

_MOST = 4
"""More would only wait for the one thread that feeds them."""


@contextmanager
def encoders() -> Iterator[Iterator[Worker]]:
    """A worker for each core, to be taken in turn. Leaving the block waits for their jobs."""
    with ExitStack() as stack:
        yield cycle([stack.enter_context(Worker("encoder")) for _ in range(min(os.cpu_count() or 1, _MOST))])
