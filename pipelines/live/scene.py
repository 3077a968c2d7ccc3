"""A camera's lines, zones and excluded areas, which its settings, its preview and review may all change.

What is in force is kept in live-scene.yaml, once it is more than the settings say. At each start it takes in
what has been drawn in review since, and then what has been added, moved or removed in the settings.
"""

import hashlib
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import replace

from pipelines.config.counting import make_counter
from pipelines.config.loading import Changes, apply_changes
from pipelines.config.settings import Settings
from pipelines.errors import Failure
from pipelines.footage.picture import Size
from pipelines.formats import layout
from pipelines.formats.documents import load_document, save_document
from pipelines.formats.manifest import Manifest
from pipelines.formats.ownership import Record, editing
from pipelines.formats.scene_file import excluded_by_name, put_scene, read_scene, review_digest, scaled
from tracker.analytics.alerts import place_of

Shapes: TypeAlias = dict[str, dict[str, Any]]
"""Points by name, under `lines`, `zones` and `exclude`."""

CHANGED_ELSEWHERE = "The shapes were changed elsewhere. This is how they are now: try again"

_HEADING = "# Written by `snaketrack live`, which reads it at each start. `track --config` takes it too.\n"
_ORIGINS = ".live-scene.json"


class _Origins(msgspec.Struct):
    """What the kept scene was made from."""

    size: Size
    review: str | None
    configured: Shapes
    format_version: int = 1


@dataclass(frozen=True)
class Scene:
    """One state of it."""

    settings: Settings
    """With these shapes, and without the rules that have no place among them."""
    idle_rules: tuple[str, ...]
    """A sentence for each of those."""
    review: str | None
    """The digest of the scene.yaml that it has taken in."""

    @property
    def shapes(self) -> Changes:
        return {key: getattr(self.settings, key) for key in ("lines", "zones", "exclude", "exclude_names")}

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(ascii(self.shapes).encode()).hexdigest()[:16]


class KeptScene:
    """Any thread may read `current`, or `redraw` it."""

    def __init__(self, folder: Path, settings: Settings, size: Size, newest: Manifest | None) -> None:
        """`newest` is that of the folder's newest segment, on which review draws."""
        self.size = size
        self._folder, self._settings = folder, settings
        self._configured = _shapes_in(msgspec.to_builtins(settings))
        self._lock = threading.Lock()
        self.is_drawn = (folder / layout.LIVE_SCENE).exists() or self._review() is not None
        self.current = self._scene(self._brought_up_to_date(newest) if self.is_drawn else self._configured)
        if self.is_drawn:
            self._save(self.current)

    def redraw(self, before: Scene, shapes: Changes) -> None:
        """Save the shapes and put them in force, or raise a `Failure` that says why not."""
        with self._lock:
            if before is not self.current:
                raise Failure(CHANGED_ELSEWHERE)
            scene = self._scene(_shapes_in(shapes))
            self._save(scene)
            self.current = scene

    def _brought_up_to_date(self, newest: Manifest | None) -> Shapes:
        origins = self._origins()
        shapes = _shapes_in(newest.settings if newest else {})
        earlier, size = origins.configured if origins else shapes, newest.size if newest else self.size
        if (path := self._folder / layout.LIVE_SCENE).exists():
            shapes = self._fitted(_shapes_in(read_scene(path)), origins.size if origins else size)
        else:
            shapes = self._fitted(shapes, size)
        if self._review() not in (None, origins and origins.review):
            reviewed = read_scene(self._folder / layout.SCENE_FILE)
            shapes |= {k: v for k, v in self._fitted(_shapes_in(reviewed), size).items() if k in reviewed}
        for kind, now in self._configured.items():
            was = earlier.get(kind, {})
            kept = {name: points for name, points in shapes[kind].items() if name in now or name not in was}
            shapes[kind] = kept | {name: points for name, points in now.items() if points != was.get(name)}
        return shapes

    def _review(self) -> str | None:
        """A scene.yaml that review never wrote may be for anything."""
        return review_digest(self._folder) if Record(self._folder).work_of(layout.SCENE_FILE) else None

    def _origins(self) -> _Origins | None:
        with suppress(Failure):
            if (self._folder / layout.LIVE_SCENE).exists():
                return load_document(self._folder / _ORIGINS, _Origins)
        return None

    def _fitted(self, shapes: Shapes, size: Size) -> Shapes:
        """For a camera that now sends another size."""
        return dict(scaled(shapes, (self.size[0] / size[0], self.size[1] / size[1])))

    def _scene(self, shapes: Shapes) -> Scene:
        settings = apply_changes(replace(self._settings, lines={}, zones={}), _as_changes(shapes))
        counter, rules, idle = make_counter(settings, self.size), {}, []
        for name, rule in settings.alerts.items():
            try:
                place_of(name, rule, counter)
                rules[name] = rule
            except ValueError as error:
                idle.append(str(error))
        return Scene(replace(settings, alerts=rules), tuple(idle), self._review())

    def _save(self, scene: Scene) -> None:
        with editing(self._folder) as record:
            path = self._folder / layout.LIVE_SCENE
            if not path.exists() or _shapes_in(read_scene(path)) != _shapes_in(scene.shapes):
                put_scene(record, layout.LIVE_SCENE, _HEADING, scene.shapes)
            with layout.drafting(self._folder / _ORIGINS) as draft:
                save_document(draft, _Origins(self.size, scene.review, self._configured))
                record.put("live", {_ORIGINS: draft})


def _shapes_in(settings: Changes) -> Shapes:
    """Points become lists, as in JSON, so that they compare alike wherever they came from."""
    shapes = {kind: settings.get(kind, {}) for kind in ("lines", "zones")}
    return msgspec.json.decode(
        msgspec.json.encode(shapes | {"exclude": excluded_by_name(settings)}), type=Shapes
    )


def _as_changes(shapes: Shapes) -> Changes:
    return shapes | {"exclude": [*shapes["exclude"].values()], "exclude_names": [*shapes["exclude"]]}
