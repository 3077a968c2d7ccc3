"""The files that `segment` writes for each picture."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray

from pipelines.config.settings import Settings
from pipelines.errors import Failure
from pipelines.formats.documents import FORMAT_VERSION
from pipelines.stills.drawing import draw_overlay
from tracker.arrays import Bytes, Floats
from tracker.picture_results import Contour, Segmentation

MOST_LABELS = 65_535


class Outputs(NamedTuple):
    labels: Path
    overlay: Path
    evolution: Path
    document: Path

    @staticmethod
    def names(stem: str) -> list[str]:
        return [f"{stem}.{end}" for end in ("labels.png", "overlay.png", "evolution.mp4", "json")]


def distinct_stems(paths: Iterable[Path]) -> list[str]:
    """Each picture's stem, with -2, -3 and so on after one that is taken, in either case of letters."""
    stems = [path.stem for path in paths]
    reserved = {stem.casefold() for stem in stems}
    taken: set[str] = set()
    for place, stem in enumerate(stems):
        number = 1
        while stems[place].casefold() in (taken if number == 1 else reserved):
            number += 1
            stems[place] = f"{stem}-{number}"
        taken.add(stems[place].casefold())
        reserved.add(stems[place].casefold())
    return stems


def write_results(
    outputs: Outputs, source: Path, picture: Bytes, found: Segmentation, method: str, settings: Settings
) -> None:
    if len(found.contours) > MOST_LABELS:
        raise Failure(f"{source}: {len(found.contours)} objects were found; a PNG can label {MOST_LABELS}")
    _write_png(outputs.labels, found.labels.astype(np.uint16))
    _write_png(outputs.overlay, draw_overlay(picture, found))
    section = "segment" if method == "contours" else "level_set"
    pixels = np.bincount(found.labels.ravel(), minlength=len(found.contours) + 1)
    document = {
        "format_version": FORMAT_VERSION,
        "source": str(source),
        "size": found.labels.shape[::-1],
        "method": method,
        "settings": {"seed": settings.seed, section: msgspec.to_builtins(getattr(settings, section))},
        "contours": [_describe(contour, int(pixels[contour.id])) for contour in found.contours],
        "strokes": [
            {
                "points": _rounded(stroke.points),
                "weights": {contour: round(weight, 4) for contour, weight in stroke.weights.items()},
                "outlier": round(stroke.outlier, 4),
            }
            for stroke in found.strokes
        ],
    }
    outputs.document.write_text(json.dumps(document, separators=(",", ":")) + "\n", encoding="ascii")


def _describe(contour: Contour, pixels: int) -> dict[str, Any]:
    outer = contour.outline[0]
    return {
        "id": contour.id,
        "box": _rounded(np.concatenate([outer.min(axis=0), np.ptp(outer, axis=0)])),
        "area": pixels,
        "parent": contour.parent,
        "closed": contour.closed,
        "proportion": contour.proportion and round(contour.proportion, 6),
        "support": contour.support and round(contour.support, 3),
        "outline": [_rounded(ring) for ring in contour.outline],
    }


def _rounded(values: Floats) -> Any:
    return values.round(2).tolist()


def _write_png(path: Path, pixels: NDArray[Any]) -> None:
    path.write_bytes(cv2.imencode(".png", pixels)[1].tobytes())
