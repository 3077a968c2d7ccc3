"""Round objects that touch share one outline, and a free contour goes round them all. This parts them."""

from collections.abc import Sequence

import cv2
import numpy as np

from tracker.arrays import Flags, Ring
from tracker.contours.model import Snakes
from tracker.contours.selection import Verdict
from tracker.contours.shapes import join, outlines, take

SOLID = 0.97
"""A contour that fills less of its convex hull may be a cluster."""
COMPLETE = 0.85
"""The share of a cluster's edge that its parts must account for."""
LONGEST = 1.5
"""A part may be this much longer than wide. Longer ones are as likely to be limbs."""
LEAST_SHARE = 0.25
"""The least area of a part, against the largest. Smaller ones are as likely to be heads or handles."""


def edges_of_clusters(snakes: Snakes, verdict: Verdict) -> Flags:
    """Which edge points belong to contours with hollows."""
    rings = [ring.astype(np.float32) for ring in outlines(snakes)]
    hollow = [cv2.contourArea(ring) < SOLID * cv2.contourArea(cv2.convexHull(ring)) for ring in rings]
    return np.isin(verdict.owner, np.flatnonzero(hollow))


def replace_clusters(wholes: Snakes, verdict: Verdict, parts: Snakes, parts_verdict: Verdict) -> Snakes:
    """Put the parts in place of each contour that is nothing but several round things of a kind."""
    both = verdict.explained & parts_verdict.explained
    whole_of = np.full(len(parts.counts), -1)
    links, shared = np.unique([parts_verdict.owner[both], verdict.owner[both]], axis=1, return_counts=True)
    for part, whole in links.T[np.argsort(shared, kind="stable")]:
        whole_of[part] = whole
    rings = outlines(parts)
    used = np.zeros(len(parts.counts), np.bool_)
    for whole in np.unique(whole_of[whole_of >= 0]):
        members = np.flatnonzero(whole_of == whole)
        if _is_cluster([rings[k] for k in members]):
            used[members] = np.isin(parts_verdict.owner[verdict.owner == whole], members).mean() >= COMPLETE
    # The gaps between the parts go too: their edges are the parts'.
    taken = np.isin(parts_verdict.owner, np.flatnonzero(used))
    lost, had = (
        np.bincount(verdict.owner + 1, weights, len(wholes.counts) + 1)[1:] for weights in (taken, None)
    )
    return join([take(wholes, lost < had / 2), take(parts, used)])


def _is_cluster(rings: Sequence[Ring]) -> bool:
    axes = np.array([sorted(cv2.minAreaRect(ring.astype(np.float32))[1]) for ring in rings])
    areas = axes.prod(axis=1)
    are_round = (axes[:, 1] <= LONGEST * axes[:, 0]).all()
    return bool(len(rings) > 1 and are_round and areas.min() >= LEAST_SHARE * areas.max())
