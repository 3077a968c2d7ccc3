"""How right each person's own outline is in a rendered crowd of ten, tracked online."""

from functools import cache
from statistics import fmean

import numpy as np

from benchmarks import scenes
from tracker import Tracker, TrackerSettings
from tracker.raster import fill


@cache
def _crowd() -> list[scenes.Shot]:
    return list(scenes.Scene(scenes.crowd(10, seconds=8), seconds=8))


def crowd_outline_iou(settings: TrackerSettings | None = None) -> float:
    """The mean IoU of each outline with the visible mask of the person that it covers most."""
    tracker, scores = Tracker(settings), []
    for shot in _crowd():
        outlines = (track.outline for track in tracker.update(shot.image, shot.time) if track.outline)
        for ours in (fill(outline, shot.labels.shape[::-1]) for outline in outlines):
            truth = shot.labels == np.bincount(shot.labels[ours], minlength=2)[1:].argmax() + 1
            scores.append((ours & truth).sum() / max((ours | truth).sum(), 1))
    return fmean(scores)
