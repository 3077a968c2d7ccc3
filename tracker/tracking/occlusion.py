"""What is left of each outline once the nearer ones are cut out of it."""

import numpy as np
import pyclipper

from tracker.arrays import Floats, Ring

SUBPIXELS = 16
"""Clipper works in whole numbers."""


def visible_parts(rings: Floats) -> list[tuple[Ring, ...]]:
    """For rings (K, M, 2) from back to front: any number of rings each, with no area in common."""
    low, high = rings.min(axis=1), rings.max(axis=1)
    overlap = (low[:, None, 0] < high[:, 0]) & (low[:, None, 1] < high[:, 1])
    parts: list[tuple[Ring, ...]] = [(ring,) for ring in rings]
    nearer: dict[int, list[int]] = {}
    for far, near in np.argwhere(overlap & overlap.T).tolist():
        if far < near:
            nearer.setdefault(far, []).append(near)
    paths = {
        k: (rings[k] * SUBPIXELS).astype(int).tolist() for far, near in nearer.items() for k in (far, *near)
    }
    for far, near in nearer.items():
        clipper = pyclipper.Pyclipper()
        try:
            clipper.AddPath(paths[far], pyclipper.PT_SUBJECT)
            clipper.AddPaths([paths[k] for k in near], pyclipper.PT_CLIP)
        except pyclipper.ClipperException:  # a ring with no area, which neither hides nor shows anything
            continue
        left = clipper.Execute(pyclipper.CT_DIFFERENCE, pyclipper.PFT_NONZERO, pyclipper.PFT_NONZERO)
        parts[far] = tuple(
            np.array(path) / SUBPIXELS for path in left if abs(pyclipper.Area(path)) > SUBPIXELS**2
        )
    return parts
