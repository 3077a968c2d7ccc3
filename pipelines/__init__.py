"""The application: the `snaketrack` command, and the runs that feed the `tracker` library.

import pipelines

run = pipelines.track("door.mp4", config="scene.yaml")
"""

from typing import TYPE_CHECKING

from tracker.lazy import offer

if TYPE_CHECKING:
    from pipelines.api import track as track
    from pipelines.config.loading import load_settings as load_settings
    from pipelines.config.settings import Settings as Settings
    from pipelines.formats.reader import open_run as open_run
else:  # keeps `--help` quick
    __all__, __getattr__ = offer(
        __name__,
        Settings="config.settings",
        load_settings="config.loading",
        open_run="formats.reader",
        track="api",
    )
