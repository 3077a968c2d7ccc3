"""scene.yaml: the lines, zones and excluded areas drawn on the review page, as a settings file."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import yaml

from pipelines.config.loading import (
    Changes,
    apply_changes,
    read_config,
    read_override,
    restore_settings,
)
from pipelines.config.settings import Settings
from pipelines.formats.layout import EARLIER_SCENES, SCENE_FILE, WRITERS, drafting
from pipelines.formats.ownership import Record, editing
from pipelines.formats.reader import Run
from pipelines.formats.segment import Segment
from tracker.options import Point

_SCENE_KEYS = ("lines", "zones", "exclude", "exclude_names")

_HEADING = "# Written by `snaketrack review`. Pass it to `track` or `live` with --config.\n"


def scene_of(run: Run) -> Changes:
    """The lines, zones and excluded areas of a run, or of a live folder's newest segment.

    Those in a scene file replace those that it was made with, unless a camera had already taken them in.
    """
    newest = run.segments[-1]
    is_taken = newest.manifest.review_taken == review_digest(run.folder)
    settings = {**newest.manifest.settings, **_read(newest.folder), **({} if is_taken else _read(run.folder))}
    return _scene_in(settings)


def settings_by_segment(
    run: Run, configs: Sequence[str | Path] = (), overrides: Iterable[str] = ()
) -> Iterator[tuple[list[Segment], Settings]]:
    """The settings, changed by `--config` and `--set`, of each stretch of segments with one size and scene.

    Points that are given for the whole folder are pixels of its newest picture, and are scaled to the others.
    """
    drawn, digest = _scene_in(_read(run.folder)), review_digest(run.folder)
    changes = [*map(read_config, configs), *map(read_override, overrides)]

    def own(segment: Segment) -> tuple[tuple[int, int], Changes, Changes]:
        manifest = segment.manifest
        saved = manifest.settings | _scene_in(_read(segment.folder))
        return manifest.size, saved, {} if manifest.review_taken == digest else drawn

    for (size, saved, over), segments in groupby(run.segments, own):
        scale = size[0] / run.size[0], size[1] / run.size[1]
        settings = restore_settings(saved | scaled(over, scale))
        yield list(segments), apply_changes(settings, *(c | scaled(_scene_in(c), scale) for c in changes))


def save_scene(run: Run, scene: Changes) -> None:
    """Write the scene file with any other settings that it has. One that the user wrote is set aside."""
    with editing(run.folder) as record:
        run.check_unchanged()
        put_scene(record, SCENE_FILE, _HEADING, {**_read(run.folder), **scene})


def put_scene(record: Record, name: str, heading: str, settings: Changes) -> None:
    """Write a scene file in the record's folder."""
    if "exclude" in settings:
        settings = settings | {"exclude": excluded_by_name(settings)}
        settings.pop("exclude_names", None)
    text = yaml.dump(settings, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=110)
    with drafting(record.folder / name) as draft:
        draft.write_text(heading + text, encoding="utf-8")
        if (record.folder / name).exists() and not record.owns(name):
            record.set_aside([name], EARLIER_SCENES)
        record.put(WRITERS[name], {name: draft})


def read_scene(path: Path) -> Changes:
    """The shapes in a scene file, if there is one."""
    return _scene_in(read_config(path)) if path.exists() else {}


def review_digest(folder: Path) -> str | None:
    """What tells the shapes now in a folder's scene file from any others."""
    drawn = read_scene(folder / SCENE_FILE)
    return hashlib.sha256(ascii(drawn).encode()).hexdigest()[:16] if drawn else None


def excluded_by_name(scene: Changes) -> dict[str, Any]:
    """The excluded areas. Those that were listed without names are numbered."""
    areas, names = scene.get("exclude", ()), scene.get("exclude_names", ())
    if len(set(names)) != len(areas):
        names = [f"area {number + 1}" for number in range(len(areas))]
    return dict(zip(dict.fromkeys(names), areas, strict=True))


def _scene_in(settings: Changes) -> Changes:
    return {key: settings[key] for key in _SCENE_KEYS if key in settings}


def scaled(shapes: Any, scale: Point) -> Any:
    """Any nest of points, named or listed."""
    if isinstance(shapes, dict):
        return {name: scaled(shape, scale) for name, shape in shapes.items()}
    if isinstance(shapes, str):
        return shapes
    if shapes and isinstance(shapes[0], int | float):
        return shapes[0] * scale[0], shapes[1] * scale[1]
    return shapes and tuple(scaled(shape, scale) for shape in shapes)


def _read(folder: Path) -> Changes:
    path = folder / SCENE_FILE
    return read_config(path) if path.exists() else {}


class _Dumper(yaml.SafeDumper):
    """Writes points as people type them: [[10, 20], [30, 40]]."""

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_representer(
    tuple, lambda out, items: out.represent_sequence("tag:yaml.org,2002:seq", items, True)
)
_Dumper.add_representer(
    float, lambda out, x: out.represent_int(int(x)) if x.is_integer() else out.represent_float(x)
)
