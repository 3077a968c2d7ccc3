"""Outlines are most of tracks.jsonl, so each is stored with only the points and digits it needs."""

from collections.abc import Sequence

import cv2
import numpy as np
import orjson

from tracker.arrays import Plane, Ring

_PRECISIONS = (8.0, 1, 0.085), (4.0, 2, 0.085), (0.0, 10, 0.13)
"""From each thickness upwards: the steps to a pixel, and how far a point left out may lie from the ring.

A ring's thickness is its area over its perimeter, and that distance is a share of it, which sets the IoU.
"""


def outline_text(rings: Sequence[Ring]) -> bytes:
    """As JSON. Whole numbers are written without their point."""
    text = orjson.dumps([_reduced(ring) for ring in rings], option=orjson.OPT_SERIALIZE_NUMPY)
    return text.replace(b".0,", b",").replace(b".0]", b"]")


def _reduced(ring: Ring) -> Plane:
    points = np.ascontiguousarray(ring, np.float32)
    if len(points) <= 4:
        return points.round(1)
    thickness = cv2.contourArea(points) / max(cv2.arcLength(points, closed=True), 1e-6)
    steps, tolerance = next(precision[1:] for precision in _PRECISIONS if thickness >= precision[0])
    kept = cv2.approxPolyDP(points, tolerance * thickness, closed=True).reshape(-1, 2)
    return np.asarray(np.rint((kept if len(kept) > 2 else points) * steps) / steps, np.float32)
