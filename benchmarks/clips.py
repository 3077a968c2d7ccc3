"""Clips made from other clips. Each is made once and kept in .benchmark_cache/."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from benchmarks.data import CHECKOUT
from benchmarks.timing import run

CACHE = CHECKOUT / ".benchmark_cache"


def cached(recipe: object, make: Callable[[Path], object]) -> Path:
    """The clip that `make` writes, made anew only for a recipe that has not been seen."""
    path = CACHE / f"{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}.mp4"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        draft = path.with_suffix(".draft.mp4")
        make(draft)
        draft.replace(path)
    return path


def transcode(source: Path, filters: str = "null", *, crf: int = 23) -> Path:
    """The video as H.264, after these FFmpeg filters."""
    codec = ["-c:v", "libx264", "-preset", "veryfast", "-crf", crf, "-pix_fmt", "yuv420p"]
    return _ffmpeg(source, "-i", source, "-vf", filters, "-fps_mode", "passthrough", *codec)


def looped(source: Path, times: int) -> Path:
    """An MP4 played several times in a row."""
    return _ffmpeg(source, "-stream_loop", times - 1, "-i", source, "-c", "copy")


def _ffmpeg(source: Path, *arguments: object) -> Path:
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *arguments, "-an"]
    return cached((command, source.stat().st_mtime), lambda path: run([*command, path]))
