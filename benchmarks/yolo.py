"""The YOLO peer, whose results are kept because they take minutes, and the model that we are given too."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from benchmarks.clips import CACHE
from benchmarks.data import data_folder, required
from benchmarks.peers import FOLDER, in_peers
from benchmarks.timing import run


def yolo_model() -> Path:
    return required(data_folder() / "detectors" / "yolo26n_int8.tflite")


def yolo_tracks(video: Path) -> str:
    """The peer's tracks, as MOTChallenge text."""
    return _output(video)


def yolo_people(video: Path, frames: Iterable[int]) -> dict[int, list[list[float]]]:
    """The corners of the people whom the model alone finds in these frames, counted from 1."""
    return {int(frame): boxes for frame, boxes in json.loads(_output(video, "--frames", *frames)).items()}


def _output(video: Path, *options: object) -> str:
    model = yolo_model()
    files = [(path, path.stat().st_mtime) for path in (video, model)]
    peer = [(FOLDER / name).read_bytes() for name in ("yolo.py", "requirements.txt")]
    path = CACHE / f"{hashlib.sha256(repr((files, peer, options)).encode()).hexdigest()[:16]}.txt"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        run(in_peers("yolo.py", video, model, path, *options))
    return path.read_text()
