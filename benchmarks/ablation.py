"""What each mechanism earns: python -m benchmarks.ablation [NAME...]"""

import math
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from benchmarks import scenes
from benchmarks.sequences import Sequence, sequence, sequences
from benchmarks.tables import table
from pipelines import load_settings
from pipelines.cli import main as snaketrack
from tracker import Track, Tracker
from tracker.raster import fill
from tracker.tracking.regions import Scoring

BACKGROUND, TRACKING = "tracker.background", "tracker.tracking"


def _nothing(*_):
    return None


def _no_illusions(blobs, *_):
    return np.zeros((2, len(blobs.areas)), bool)


# Each is switched off by a setting, or by putting something else in the place of a name in the library.
WITHOUT = {
    "nothing": {},
    "look ahead": {"background.look_ahead": 0},
    "hindsight": {"hindsight.lag": 0},
    "scale": {"scale.learn": "false"},
    "shadows": {"background.shadow_depth": 0},
    "shake": {"background.follow_shake": "false"},
    "light": {f"{BACKGROUND}.light.Light.measure": lambda *_: 1.0},
    "ghosts": {f"{BACKGROUND}.subtraction.find_illusions": _no_illusions},
    "restless colours": {f"{BACKGROUND}.empty_scene.RESTLESS_COLOUR_COST": 0},
    "blind spots": {f"{BACKGROUND}.blind_spots.BlindSpots.refresh": _nothing},
    "normals": {f"{TRACKING}.fitting.MOVING_ALIGNMENT": 0.0, f"{TRACKING}.fitting.BENDING_ALIGNMENT": 0.0},
    "colour": {f"{TRACKING}.fitting.SCORING": Scoring(colour_tolerance=np.float32(math.inf))},
    "depth order": {f"{TRACKING}.fitting.SCORING": Scoring(hiding=256)},
    "inner edges": {f"{TRACKING}.fitting.with_inner_edges": lambda strokes, *_: strokes},
    "rethreading": {f"{TRACKING}.fitting.rethreaded": lambda points, *_: points},
    "second looks": {f"{TRACKING}.second_looks.refit_people": _nothing},
    "restoring ids": {f"{TRACKING}.identities.MOST_DOUBT": -1},
    "clutter": {f"{TRACKING}.clutter.DOUBT_PER_DEATH": 0},
}
SHORT_MASKS = ("corridor", "hall-monitor")


def disturbed_scenes() -> list[list[scenes.Shot]]:
    """One walker in each."""
    walker = scenes.Walker((0.5, -0.05, 0.75), (8, 0.95, 0.75))
    effects = [
        scenes.Exposure(4, gain=0.6),
        scenes.Shake(reach=0.02),
        scenes.Bump(3),
        scenes.Ripples(reach=0.012),
    ]
    props = [scenes.Crate(0.3, 0.6, until=2), scenes.Pole(0.6, 0.85, width=1.2)]
    disturbances = [{"effects": [effect]} for effect in effects] + [{"props": [prop]} for prop in props]
    return [list(scenes.Scene([walker], seconds=8, **disturbance)) for disturbance in disturbances]


def crowded_scene() -> list[scenes.Shot]:
    return list(scenes.Scene(scenes.crowd(10, seconds=8), seconds=8))


def score(clip: Sequence, overrides: list[str]) -> dict[str, float]:
    """As `benchmarks.accuracy.score`, but in this process, where the patches hold."""
    with tempfile.TemporaryDirectory() as scratch:
        run, export = f"{scratch}/run", f"{scratch}/export"
        options = [f"--set={override}" for override in overrides]
        snaketrack(["track", str(clip.video), "-q", "--no-video", "-o", run, *options], standalone_mode=False)
        snaketrack(["export", run, "-q", "--format", clip.format, "-o", export], standalone_mode=False)
        return clip.judge(Path(export))


def online(shots: list[scenes.Shot], overrides: list[str]) -> list[list[Track]]:
    tracker = Tracker(load_settings(overrides=overrides))
    return [tracker.update(shot.image, shot.time) for shot in shots]


def wrong_ids(shots: list[scenes.Shot], overrides: list[str]) -> int:
    return abs(len({track.id for tracks in online(shots, overrides) for track in tracks}) - 1)


def outline_iou(shots: list[scenes.Shot], overrides: list[str]) -> float:
    """Of each outline with the visible mask of the person that it covers most."""
    scores = []
    for shot, tracks in zip(shots, online(shots, overrides), strict=True):
        for ours in (fill(track.outline, shot.labels.shape[::-1]) for track in tracks if track.outline):
            truth = shot.labels == np.bincount(shot.labels[ours], minlength=2)[1:].argmax() + 1
            scores.append((ours & truth).sum() / max((ours | truth).sum(), 1))
    return fmean(scores)


def row(name: str, disturbed: list[list[scenes.Shot]], crowded: list[scenes.Shot]) -> list[object]:
    changes = WITHOUT[name]
    overrides = [f"{key}={value}" for key, value in changes.items() if not key.startswith("tracker.")]
    with ExitStack() as stack:
        for target in filter(lambda key: key.startswith("tracker."), changes):
            stack.enter_context(patch(target, changes[target]))
        hota = [score(clip, overrides)["HOTA"] for clip in sequences("tracking")]
        masks = fmean(score(sequence(clip), overrides)["F"] for clip in SHORT_MASKS)
        wrong, iou = sum(wrong_ids(shots, overrides) for shots in disturbed), outline_iou(crowded, overrides)
    return [name, *(f"{value:.1f}" for value in (*hota, fmean(hota))), f"{masks:.3f}", wrong, f"{iou:.3f}"]


if __name__ == "__main__":
    rendered = disturbed_scenes(), crowded_scene()
    header = ["Without", *(clip.name for clip in sequences("tracking")), "Mean HOTA", "F", "Wrong ids", "IoU"]
    print(table(header, [row(name, *rendered) for name in sys.argv[1:] or WITHOUT]))
