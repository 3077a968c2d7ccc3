"""Where each box of a run is on the ground, and how fast it moves."""

import numpy as np

from pipelines.formats.reader import Run
from pipelines.formats.survey_settings import Given, ground_of, survey_settings
from tracker.analytics.ground import speeds
from tracker.arrays import Floats


def measure(run: Run, given: Given) -> Floats | None:
    """X, Y and the speed of each of `run.boxes()`, NaN where they are unknown. None without any `ground`."""
    grounds = [(segments, ground_of(settings)) for segments, settings in survey_settings(run, given)]
    if not any(ground for _, ground in grounds):
        return None
    boxes = run.boxes()
    metres = np.full((len(boxes), 3), np.nan)
    for segments, ground in grounds:
        frames = segments[0].first_frame, segments[-1].first_frame + segments[-1].frame_count
        here = slice(*np.searchsorted(boxes.frame, frames))
        if ground:
            metres[here, :2] = ground.locate(boxes[here].feet)
    for places in boxes.by_track().values():
        metres[places, 2] = speeds(run.elapsed[boxes.frame[places]], metres[places, :2])
    return metres
