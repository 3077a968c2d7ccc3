"""The settings by which saved tracks are counted and measured, and the report's memory of them."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from pipelines.config.loading import Changes, apply_changes, read_config, read_override
from pipelines.config.settings import Settings
from pipelines.errors import Failure
from pipelines.formats.layout import REPORT_SETTINGS, SCENE_FILE
from pipelines.formats.reader import Run
from pipelines.formats.scene_file import settings_by_segment
from pipelines.formats.segment import Segment
from tracker.analytics.geometry import Zone
from tracker.analytics.ground import Ground
from tracker.analytics.settings import enclosed_area
from tracker.arrays import Flags, Plane

_MEASURING = "ground", "counting"
_REMEMBERED = "lines", "zones", "exclude", "exclude_names", *_MEASURING
_HEADING = (
    "# What `snaketrack report` was given, and uses until the next --config. To change it, edit a copy.\n"
)


class Given(NamedTuple):
    """`--config` and `--set`."""

    configs: Sequence[str | Path] = ()
    overrides: Sequence[str] = ()

    def after_report(self, folder: Path) -> "Given":
        """With what the folder's last report was given, unless a `--config` starts afresh."""
        if self.configs:
            return self
        earlier = (f"{key}={json.dumps(it, ensure_ascii=False)}" for key, it in _remembered(folder).items())
        return Given((), (*earlier, *self.overrides))

    def changes(self) -> list[Changes]:
        return [*map(read_config, self.configs), *map(read_override, self.overrides)]

    def save(self, path: Path) -> None:
        """For `after_report`. With nothing to remember, nothing is written."""
        kept: Changes = {}
        for change in self.changes():
            kept = _merged(kept, _only(change, _REMEMBERED))
        if kept:
            plain = json.loads(json.dumps(kept))
            text = yaml.safe_dump(plain, allow_unicode=True, sort_keys=False, default_flow_style=None)
            path.write_text(_HEADING + text, encoding="utf-8")


def survey_settings(run: Run, given: Given) -> Iterator[tuple[list[Segment], Settings]]:
    """`settings_by_segment`, with `ground` and `counting` taken from the scene files as the lines are."""
    for_all = [_only(change, _MEASURING) for change in (_read(run.folder / SCENE_FILE), *given.changes())]
    for alike, settings in settings_by_segment(run, *given):
        scale = alike[0].manifest.size[0] / run.size[0], alike[0].manifest.size[1] / run.size[1]
        scaled = [_with_ground_scaled(change, *scale) for change in for_all]
        for own, segments in groupby(alike, lambda one: _only(_read(one.folder / SCENE_FILE), _MEASURING)):
            yield list(segments), apply_changes(settings, own, *scaled)


def ground_of(settings: Settings) -> Ground | None:
    try:
        return Ground(settings.ground) if settings.ground else None
    except ValueError as error:
        raise Failure(str(error)) from None


def newly_excluded(settings: Settings, segment: Segment) -> list[Zone]:
    """The excluded areas that the tracker didn't know of."""
    known = {tuple(map(tuple, area)) for area in segment.manifest.settings.get("exclude", ())}
    return [Zone("", area) for area in settings.exclude if area not in known and enclosed_area(area)]


def are_excluded(boxes: Plane, areas: Sequence[Zone]) -> Flags:
    """Which boxes have their middle in one of the areas."""
    x, y = (boxes[:, :2] + boxes[:, 2:] / 2).astype(np.float64).T
    inside = np.zeros(len(boxes), bool)
    for area in areas:
        inside |= area.depths(x, y) > 0
    return inside


def _remembered(folder: Path) -> Changes:
    """Whatever has been drawn in review since is the user's later word."""
    path, scene = folder / REPORT_SETTINGS, folder / SCENE_FILE
    remembered = _read(path)
    if remembered and scene.exists() and scene.stat().st_mtime_ns > path.stat().st_mtime_ns:
        for key, drawn in _read(scene).items():
            if isinstance(drawn, dict) and key in remembered:
                remembered[key] = {name: it for name, it in remembered[key].items() if name not in drawn}
            elif drawn:
                remembered.pop(key, None)
    return remembered


def _with_ground_scaled(change: Changes, across: float, down: float) -> Changes:
    if "ground" not in change:
        return change
    return change | {"ground": [(x * across, y * down, *metres) for x, y, *metres in change["ground"]]}


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def _only(change: Changes, keys: Sequence[str]) -> Changes:
    return {key: change[key] for key in keys if key in change}


def _read(path: Path) -> Changes:
    return read_config(path) if path.exists() else {}
