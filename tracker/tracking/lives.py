"""The rules of a contour's life: when it counts as seen, when it has earned an id, and when it dies."""

from typing import NamedTuple

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.kernel import kernel
from tracker.tracking.figures import Figures
from tracker.tracking.fitting import Fit
from tracker.tracking.shapes import boxes_of, is_sizeable

# Seconds that a contour outlives its support: behind someone or something, in the open, and without an id.
HIDDEN_PATIENCE, OPEN_PATIENCE, NEWBORN_PATIENCE = 1.5, 0.8, 0.1
# What counts as a new place, in the figure's own size. Among people an odd shape is more often a scrap.
PERSON_STEP, THING_STEP, ODD_THING_STEP = 0.12, 0.2, 1.0
STANDING_FOR = 1.5
LEAST_SEEN = 0.14


class Verdict(NamedTuple):
    """For each figure, in one picture."""

    seen: Flags
    survives: Flags
    came_or_went: Flags
    """It has an id, and is seen where it was not in the picture before, or the reverse."""


def watch(figures: Figures, fit: Fit, smallest: float, time: float, elapsed: float) -> Verdict:
    """Judge who is seen and who lives on, and run on each figure's clocks."""
    count, state = len(figures), figures.state
    seen = is_sizeable(state[:, 2], state[:, 3], smallest)
    verdict = Verdict(seen, np.empty(count, np.bool_), np.empty(count, np.bool_))
    clocks = figures.seen_at, figures.seen_for, figures.alone_for, figures.shared_for
    _watch(figures.id, fit.shares, fit.claims.alone, time, elapsed, clocks, verdict)
    return verdict


@kernel
def _watch(
    ids: Indices,
    shares: Floats,
    alone: Flags,
    time: float,
    elapsed: float,
    clocks: tuple[Floats, Floats, Floats, Floats],
    verdict: Verdict,
) -> None:
    seen_at, seen_for, alone_for, shared_for = clocks
    for k in range(len(ids)):
        in_picture, in_sight, filled, its_own = shares[k, 0], shares[k, 1], shares[k, 2], shares[k, 3]
        # Someone known may be only glimpsed; a newcomer must explain what nobody else does.
        is_plain = filled > max(LEAST_SEEN, 0.45 * in_sight)
        if ids[k]:
            shows = is_plain | ((its_own > 0.15) & (filled > 0.2 * in_sight))
            patience = HIDDEN_PATIENCE if in_sight < 0.6 * in_picture else OPEN_PATIENCE
        else:
            shows, patience = is_plain & (its_own > 0.25), NEWBORN_PATIENCE
        seen = verdict.seen[k] = verdict.seen[k] & shows
        verdict.came_or_went[k] = (ids[k] > 0) & (seen != (time - elapsed - seen_at[k] < 1e-6))
        if seen:
            seen_at[k], seen_for[k] = time, seen_for[k] + elapsed
        alone_for[k] += elapsed * alone[k]
        shared_for[k] = 0.0 if alone[k] else shared_for[k] + elapsed
        verdict.survives[k] = (time - seen_at[k] <= patience) & (in_picture > 0.25)


def distances_moved(figures: Figures, among_people: bool, smallest: float) -> Floats:
    """In steps to a new place. Opposite sides must go the same way: a patch that only grows hasn't moved."""
    shift = boxes_of(figures.poses) - figures.origin
    together = np.minimum(abs(shift[:, :2]), abs(shift[:, 2:])) * (shift[:, :2] * shift[:, 2:] > 0)
    is_odd, sizes = among_people & (figures.id == 0) & ~figures.is_vehicle, figures.sizes
    step = np.where(
        figures.is_person,
        np.maximum(PERSON_STEP * sizes, 0.3 * smallest),
        np.maximum(np.where(is_odd, ODD_THING_STEP, THING_STEP) * sizes, smallest),
    )
    return np.asarray(np.maximum(together[:, 0], together[:, 1]) / step)


def are_standing(figures: Figures, fit: Fit) -> Flags:
    """A whole, clear silhouette that stays is a person even if it never moves."""
    return figures.is_person & (figures.seen_for > STANDING_FOR) & (fit.its_own > 0.7)
