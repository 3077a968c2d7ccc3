"""Run folders made by hand, for the tests of whatever reads them."""

from datetime import UTC, datetime, timedelta

import numpy as np

from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.writer import RunWriter
from tracker.results import Moment, Track

SIZE = (64, 48)
NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)
GROUND = {"ground": [[0, 0, 0, 0], [60, 0, 6, 0], [60, 40, 6, 4], [0, 40, 0, 4]]}
"""Ten pixels to the metre."""


def rectangle(left, top, width, height):
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], float) + np.array([left, top])


def block(track, left=0, top=4, state="observed", label="person"):
    """Someone 10 pixels wide and 20 tall, who has no outline while occluded."""
    outline = () if state == "occluded" else (rectangle(left, top, 10, 20),)
    return Track(track, (left, top, 10, 20), outline, 0.9, state, label)


def write_run(folder, frames, overwrite=False, **manifest):
    """Store a list of tracks for each frame, at 10 frames a second."""
    manifest = {"sources": (Source("camera"),), "size": SIZE, **manifest}
    with RunWriter(folder, Manifest(**manifest), overwrite) as run:
        for frame, tracks in enumerate(frames):
            run.write(Moment(frame / 10, tuple(tracks)))
        run.finish()
    return folder


def write_segment(live_folder, second, frames, **manifest):
    """Store a segment that starts `second` seconds after noon."""
    start = NOON + timedelta(seconds=second)
    return write_run(
        live_folder / f"{start:%Y%m%dT%H%M%SZ}", frames, live=True, start_clock=start, **manifest
    )
