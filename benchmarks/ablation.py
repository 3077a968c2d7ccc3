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
from tracker import Tracker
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
    """One walker in each, so each should give one id."""
    walker = scenes.Walker((0.5, -0.05, 0.75), (8, 0.95, 0.75))
    effects = [scenes.Exposure(4, gain=0.6), scenes.Shake(reach=0.02), scenes.Rain(), scenes.Ripples()]
    props = [scenes.Crate(0.3, 0.6, until=2), scenes.Pole(0.6, 0.85, width=1.2)]
    return [list(scenes.Scene([walker], effects=[effect], seconds=8)) for effect in effects] + [
        list(scenes.Scene([walker], props=[prop], seconds=8)) for prop in props
    ]


def score(clip: Sequence, overrides: list[str]) -> dict[str, float]:
    """As `benchmarks.accuracy.score`, but in this process, where the patches hold."""
    with tempfile.TemporaryDirectory() as scratch:
        run, export = f"{scratch}/run", f"{scratch}/export"
        options = [f"--set={override}" for override in overrides]
        snaketrack(["track", str(clip.video), "-q", "--no-video", "-o", run, *options], standalone_mode=False)
        snaketrack(["export", run, "-q", "--format", clip.format, "-o", export], standalone_mode=False)
        return clip.judge(Path(export))


def extra_ids(shots: list[scenes.Shot], overrides: list[str]) -> int:
    tracker = Tracker(load_settings(overrides=overrides))
    return abs(len({track.id for shot in shots for track in tracker.update(shot.image, shot.time)}) - 1)


def row(name: str, rendered: list[list[scenes.Shot]]) -> list[object]:
    changes = WITHOUT[name]
    overrides = [f"{key}={value}" for key, value in changes.items() if not key.startswith("tracker.")]
    with ExitStack() as stack:
        for target in filter(lambda key: key.startswith("tracker."), changes):
            stack.enter_context(patch(target, changes[target]))
        hota = [score(clip, overrides)["HOTA"] for clip in sequences("tracking")]
        outlines = fmean(score(sequence(clip), overrides)["F"] for clip in SHORT_MASKS)
        extra = sum(extra_ids(shots, overrides) for shots in rendered)
    return [name, *(f"{value:.1f}" for value in (*hota, fmean(hota))), f"{outlines:.3f}", extra]


if __name__ == "__main__":
    rendered = disturbed_scenes()
    header = ["Without", *(clip.name for clip in sequences("tracking")), "Mean HOTA", "F", "Wrong ids"]
    print(table(header, [row(name, rendered) for name in sys.argv[1:] or WITHOUT]))
