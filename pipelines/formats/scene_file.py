"""scene.yaml: the lines, zones and excluded areas drawn on the review page, as a settings file."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml

from pipelines.config.loading import Changes, load_settings, read_config, restore_settings
from pipelines.config.settings import Settings
from pipelines.formats.layout import replacing
from pipelines.formats.reader import Run

SCENE_FILE = "scene.yaml"
_SCENE_KEYS = ("lines", "zones", "exclude")

_HEADING = "# Written by `snaketrack review`. Pass it to `track` or `live` with --config.\n"


def scene_of(run: Run) -> Changes:
    """The run's lines, zones and excluded areas. Those in its scene file replace those it was made with."""
    settings = {**run.segments[-1].manifest.settings, **_read(run.folder)}
    return {key: settings[key] for key in _SCENE_KEYS if key in settings}


def settings_of(run: Run, configs: Sequence[str | Path] = (), overrides: Iterable[str] = ()) -> Settings:
    """The run's own settings with its present scene, changed by `--config` and `--set`."""
    own = restore_settings(run.segments[-1].manifest.settings | scene_of(run))
    return load_settings(*configs, overrides=overrides, base=own)


def save_scene(folder: Path, scene: Changes) -> None:
    """Write the scene file, keeping any other settings that were added to it."""
    settings = {**_read(folder), **scene}
    text = yaml.dump(settings, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=110)
    with replacing(folder / SCENE_FILE) as draft:
        draft.write_text(_HEADING + text, encoding="utf-8")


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
