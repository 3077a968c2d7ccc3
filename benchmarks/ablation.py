"""What each mechanism earns, over all the footage: python -m benchmarks.ablation [NAME...]"""

import math
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.outlines import crowd_outline_iou
from benchmarks.sequences import Sequence, sequences
from benchmarks.tables import table
from benchmarks.views import Matches, View, false_people, mean_f1, views
from pipelines import Settings, load_settings
from pipelines.footage.timeline import Footage
from tracker import Frame, Hindsight, Moment, Tracker
from tracker.contours import cem
from tracker.picture import Canvas, FittedFrame
from tracker.proposals.model import Proposals
from tracker.raster import label_image
from tracker.tracking.regions import Scoring

BACKGROUND, TRACKING = "tracker.background", "tracker.tracking"


def _nothing(*_):
    return None


def _no_illusions(blobs, *_):
    return np.zeros((2, len(blobs.areas)), bool)


def _only_expect_poses(snakes, strokes, pairs, alignment, poses, scratch):
    cem.associate(snakes, strokes, pairs, alignment, scratch)
    poses.information[:] = 0


def _without_rivals(*arguments, pair_up=cem.pair_up):
    pairs = pair_up(*arguments)
    pairs.rival[:] = np.arange(len(pairs.rival))
    return pairs


# Each is switched off by a setting, or by putting something else in the place of a name in the library.
WITHOUT = {
    "nothing": {},
    "the finder": {"tracker.proposals.finder.Finder.propose": lambda *_: Proposals.none()},
    "motion proposals": {"tracker.proposals.motion.Motion.propose": lambda *_: Proposals.none()},
    "CEM's M-steps": {
        "tracker.contours.cem.sweep_poses": _only_expect_poses,
        "tracker.contours.cem.sweep": _nothing,
    },
    "competition for strokes": {"tracker.contours.cem.pair_up": _without_rivals},
    "depth order": {f"{TRACKING}.fit.SCORING": Scoring(hiding=256)},
    "colour": {f"{TRACKING}.fit.SCORING": Scoring(colour_tolerance=np.float32(math.inf))},
    "rethreading": {f"{TRACKING}.fit.rethreaded": lambda points, *_: points},
    "scale": {"scale.learn": "false"},
    "look ahead": {"background.look_ahead": 0},
    "rolling samples": {f"{BACKGROUND}.bootstrap.Bootstrap.mend": _nothing},
    "hindsight": {"hindsight.lag": 0},
    "relinking": {"tracker.hindsight.tracklets.relink": lambda *_: {}},
    "shadows": {"background.shadow_depth": 0},
    "light": {f"{BACKGROUND}.light.Light.measure": lambda *_: 1.0},
    "ghosts": {f"{BACKGROUND}.subtraction.find_illusions": _no_illusions},
    "blind spots": {f"{BACKGROUND}.blind_spots.BlindSpots.refresh": _nothing},
}


@contextmanager
def without(name: str) -> Iterator[Settings]:
    changes = WITHOUT[name]
    with ExitStack() as stack:
        for target in filter(lambda key: key.startswith("tracker."), changes):
            stack.enter_context(patch(target, changes[target]))
        yield load_settings(
            overrides=[f"{key}={value}" for key, value in changes.items() if not key.startswith("tracker.")]
        )


def scores_of(clip: Sequence | View, names: list[str]) -> dict[str, float | Matches]:
    """The clip is decoded once, and tracked by the library in this process, where the patches hold."""
    footage = Footage([clip.video])
    canvas, blank = Canvas(footage.size, Settings().working_pixels), np.zeros(footage.size[::-1], np.uint8)
    frames = [
        (picture.time, FittedFrame(blank, blank, blank, picture.damaged, picture=canvas.fit(picture.frame)))
        for picture in footage.pictures()
    ]
    scores = {}
    for name in names:
        with without(name) as settings:
            scores[name] = _judge(clip, _tracked(frames, settings), footage.size)
    return scores


def _tracked(frames: list[tuple[float, Frame]], settings: Settings) -> list[Moment]:
    tracker = Tracker(settings)
    tracker.look_ahead(frames)
    hindsight = Hindsight(tracker)
    return [moment for time, frame in frames for moment in hindsight.update(frame, time)] + hindsight.finish()


def _judge(clip: Sequence | View, moments: list[Moment], size: tuple[int, int]) -> float | Matches:
    if isinstance(clip, View):
        return clip.judge(lambda number: moments[number].tracks, size)
    if clip.format == "masks":
        return clip.judge_masks(label_image(((1, t.outline) for t in m.tracks), size) > 0 for m in moments)[
            "F"
        ]
    rows = [
        (number, track.id, *np.add(track.box, (1, 1, 0, 0)))
        for number, moment in enumerate(moments, 1)
        for track in moment.tracks
        if track.label == "person"
    ]
    with tempfile.TemporaryDirectory() as scratch:
        np.savetxt(path := Path(scratch, "boxes.txt"), rows, fmt="%.10g", delimiter=",")
        return clip.judge(path)["HOTA"]


def main(names: list[str]) -> None:
    tracking, masks, cameras = sequences("tracking"), sequences("masks"), views()
    clips = [*cameras, *masks, *tracking]
    with Pool(initializer=cv2.setNumThreads, initargs=[1]) as pool:
        scores = dict(zip(clips, pool.map(partial(scores_of, names=names), clips, 1), strict=True))

    def row(name: str) -> list[object]:
        hota, found = (
            [scores[clip][name] for clip in tracking],
            {view: scores[view][name] for view in cameras},
        )
        with without(name) as settings:
            shares = mean_f1(found), fmean(scores[clip][name] for clip in masks), crowd_outline_iou(settings)
        return [
            name,
            *(f"{x:.1f}" for x in (*hota, fmean(hota))),
            false_people(found),
            *(f"{x:.3f}" for x in shares),
        ]

    header = ["Without", *(clip.name for clip in tracking), "Mean HOTA", "False people", "F1", "F", "IoU"]
    print(table(header, map(row, names)))


if __name__ == "__main__":
    main(sys.argv[1:] or list(WITHOUT))
