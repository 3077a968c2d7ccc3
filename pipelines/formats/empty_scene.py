"""The picture of the empty scene that a run has saved."""

from pathlib import Path
from typing import cast

import cv2
import numpy as np

from pipelines.formats.layout import SCENE_PICTURE
from tracker.arrays import Bytes


def saved_scene(folder: Path) -> Bytes | None:
    """None if the run was cut off before saving it, or if the file is damaged."""
    path = folder / SCENE_PICTURE
    if not path.is_file() or not (content := path.read_bytes()):
        return None
    return cast(Bytes | None, cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR))
