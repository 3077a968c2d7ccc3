"""Settings from presets, YAML files and `--set`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pipelines.config.bundled import bundled
from pipelines.config.checked_yaml import Changes as Changes
from pipelines.config.checked_yaml import MistakeError, check_document, check_setting, is_section, suggestion
from pipelines.config.detector import with_models_in
from pipelines.config.settings import Settings
from pipelines.errors import Failure, Misuse, explain
from tracker.analytics.rules import Rule, check_rule
from tracker.options import Options

Kind = TypeVar("Kind", bound=Options)

LARGEST_FILE = 1 << 20
MOST_SHAPES = 200
"""Of each kind. Every one costs time in every frame."""

_SHAPES = {"lines": "lines", "zones": "zones", "exclude": "excluded areas", "alerts": "alerts"}


def load_settings(
    *configs: str | Path, overrides: Iterable[str] = (), base: Settings | None = None
) -> Settings:
    """The defaults (or `base`), changed by each preset or file in turn and then by each `key=value`."""
    changes = [read_config(config) for config in configs] + [read_override(text) for text in overrides]
    return apply_changes(base or Settings(), *changes)


def apply_changes(settings: Kind, *changes: Changes) -> Kind:
    """A copy of the settings with the changes made. Sections merge, and so do lines and zones, by name."""
    values = before = msgspec.to_builtins(settings)
    for change in changes:
        values = _merged(values, change)
    for key, name in _SHAPES.items():
        # A run that was stored with more can still be drawn and reported.
        if (count := len(values.get(key, ()))) > max(MOST_SHAPES, len(before.get(key, ()))):
            raise Misuse(f"settings: there are {count:,} {name}, and the limit is {MOST_SHAPES}")
    for name, rule in values.get("alerts", {}).items():  # only now, since one may be given in parts
        try:
            check_rule(name, _converted(rule, Rule))
        except ValueError as error:
            raise Misuse(f"settings: {error}") from None
    return _converted(values, type(settings))


def restore_settings(saved: Mapping[str, Any]) -> Settings:
    """The settings that a run saved, without any that this release does not have."""
    return _converted(_merged(msgspec.to_builtins(Settings()), _known(saved, Settings)), Settings)


def preset_names() -> list[str]:
    """The presets that ship with the program."""
    return sorted(path.stem for path in bundled("configs").glob("*.yaml"))


def read_config(config: str | Path, kind: type[Options] = Settings) -> Changes:
    """What a file or a preset changes, checked against the fields of `kind`."""
    path = Path(config)
    if not path.is_file() and config in preset_names():
        path = bundled("configs") / f"{config}.yaml"
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except FileNotFoundError:
        hint = suggestion(str(config), preset_names()) or f" The presets are {', '.join(preset_names())}."
        raise Failure(f"{config}: no such settings file or preset.{hint}") from None
    except OSError as error:
        raise Failure(explain(error)) from None
    if len(content) > LARGEST_FILE:
        raise Misuse(f"{config}: a settings file may hold at most {LARGEST_FILE >> 20} MB")
    try:
        return with_models_in(path.parent, check_document(content, kind))
    except MistakeError as mistake:
        raise Misuse(f"{config}, line {mistake.line + 1}: {mistake}") from None


def read_override(text: str, kind: type[Options] = Settings) -> Changes:
    """What one `section.key=value` changes. The value is YAML."""
    key, equals, value = text.partition("=")
    if not equals:
        raise Misuse("--set takes KEY=VALUE, such as video.quality=30")
    try:
        return check_setting(key.strip(), value, kind)
    except MistakeError as mistake:
        raise Misuse(f"--set: {mistake}") from None


def _converted(values: Changes, kind: type[Kind]) -> Kind:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise Misuse(f"settings: {str(error).replace('`$.', '`')}") from None


def _known(saved: Mapping[str, Any], kind: type[Options]) -> Changes:
    fields = (field for field in msgspec.structs.fields(kind) if field.name in saved)
    return {f.name: _known(saved[f.name], f.type) if is_section(f.type) else saved[f.name] for f in fields}


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}
    return new
