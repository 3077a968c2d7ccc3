"""The application: the `snaketrack` command, and the runs that feed the `tracker` library.

from pipelines import load_settings
from tracker import Tracker

tracker = Tracker(load_settings("scene.yaml", overrides=["refine=geometric"]))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipelines.config import load_settings
    from pipelines.formats.reader import open_run
    from pipelines.settings import Settings

__all__ = ["Settings", "load_settings", "open_run"]

_HOMES = {
    "Settings": "pipelines.settings",
    "load_settings": "pipelines.config",
    "open_run": "pipelines.formats.reader",
}


def __getattr__(name: str) -> Any:
    """Import on first use, which keeps `--help` quick."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
