"""The cameras that the command was asked to watch: one source, or a YAML file that lists several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pipelines.config.loading import Changes, apply_changes, load_settings, read_config, read_override
from pipelines.config.settings import Settings
from pipelines.errors import Failure, Misuse
from pipelines.live.source import Source

_FOLDER_NAME = re.compile(r"\w([\w .-]{0,58}\w)?")


@dataclass(frozen=True, slots=True)
class Camera:
    """A source with its settings. One that is not from a list has no name."""

    name: str | None
    source: Source
    settings: Settings
    alias: str = "camera"
    """What one that has no name is called in alerts and topics."""

    def recorded_in(self, folder: Path) -> "Camera":
        """One that has no name takes its folder's, if that will do for one."""
        name = folder.resolve().name
        return replace(self, alias=name) if _FOLDER_NAME.fullmatch(name) else self

    @property
    def title(self) -> str:
        return self.name or self.source.shown

    @property
    def known_as(self) -> str:
        return self.name or self.alias


class _Entry(Settings, frozen=True):
    source: str = ""


class _CameraList(Settings, frozen=True):
    cameras: dict[str, _Entry] = {}  # noqa: RUF012 (msgspec copies it)


def load_cameras(text: str, configs: Sequence[str] = (), overrides: Sequence[str] = ()) -> list[Camera]:
    """Settings come from `configs`, then the list's shared ones, then the camera's own, then `overrides`."""
    base = load_settings(*configs)
    forced = [read_override(override) for override in overrides]
    source = Source.parse(text)
    path = Path(source.shown)
    if source.kind != "file" or path.suffix.lower() not in (".yaml", ".yml"):
        return [Camera(None, source, apply_changes(base, *forced))]

    shared = read_config(path, _CameraList)
    entries: dict[str, Changes] = shared.pop("cameras", {})
    if not entries:
        raise Misuse(f"{path} lists no cameras. Under `cameras:`, give each a name and a `source:`")
    if len({name.casefold() for name in entries}) < len(entries):
        raise Misuse(f"{path}: two cameras' names differ only in case, so they could share a folder")
    cameras: list[Camera] = []
    for name, own in entries.items():
        if not _FOLDER_NAME.fullmatch(name):
            raise Misuse(
                f"{path}: the name of camera {len(cameras) + 1} cannot be a folder's; "
                "use up to 60 letters and digits, with spaces, dots or dashes between"
            )
        if not own.get("source"):
            raise Misuse(f"{path}: camera {name} has no `source:`")
        try:
            source = Source.parse(own.pop("source"), path.parent)
            cameras.append(Camera(name, source, apply_changes(base, shared, own, *forced)))
        except Failure as failure:
            raise type(failure)(f"{path}: camera {name}: {failure.message}") from None
    return cameras
