"""Signs that a track may have changed its person or its label, or that someone was missed.

A cue's weight is a rough chance that it marks a real mistake.
Lengths are in sizes of the person, and times in seconds.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from pipelines.formats.corrections import Delete, Label, Merge, Split, Swap
from pipelines.web.review.gestures import Add, Extend
from pipelines.web.review.trails import STRIDE, Trail, Trails
from tracker.analytics.labels import PERSON
from tracker.arrays import Floats, Indices
from tracker.results import LABELS

if TYPE_CHECKING:
    from tracker.following.unexplained import Stretch

Fix: TypeAlias = Merge | Split | Swap | Delete | Label | Add | Extend
Traffic: TypeAlias = Counter[tuple[int, int]]

SHORTEST_GAP = 0.4
LONGEST_ABSENCE = 10.0
"""A track that begins later than this after another's end isn't offered as its sequel."""
CONTACT_STEP = 0.2
"""Contacts are looked for this often, whatever the frame rate."""
CONTACT_OVERLAP = 0.15
"""The intersection over union from which two boxes are in contact."""
FLEETING = 1.0
"""A track that comes and goes in mid-picture within this long is likelier nobody than a part of someone's."""
UNSURE = 0.15
"""The share of a track's frames with another label, from which its own is in doubt."""
UPRIGHT = 0.64
"""The widest box, against its height, that suggests a person."""


@dataclass(frozen=True, slots=True)
class Cue:
    kind: Literal["break", "birth", "death", "gap", "contact", "label", "missed"]
    weight: float
    frame: int
    """Where a correction would be made."""
    tracks: tuple[int, ...]
    reason: str
    fix: Fix
    """The correction that it would most likely need."""


def gaps(trail: Trail) -> Iterator[Cue]:
    """A track that was out of sight may have come back on someone else: likelier if not where expected."""
    for place in trail.gaps():
        seconds = float(trail.times[place + 1] - trail.times[place])
        if seconds >= SHORTEST_GAP:
            surprise = _miss(trail, place, trail, place + 1)
            weight = _rising(seconds, 1.0) * (0.15 + 0.5 * _rising(surprise, 0.7))
            reason = f"{trail.id} is back after {seconds:.1f} s"
            frame = int(trail.frames[place + 1])
            yield Cue("gap", weight, frame, (trail.id,), reason, Split(trail.id, frame))


def traffic_of(trails: Iterable[Trail], size: tuple[int, int]) -> Traffic:
    """How many tracks begin or end in each part of the picture."""
    return Counter(_cell(trail, place, size) for trail in trails for place in (0, -1))


def ends(
    trails: Sequence[Trail],
    times: Floats,
    size: tuple[int, int],
    traffic: Traffic,
    parted: Collection[tuple[int, int]],
) -> Iterator[Cue]:
    """People come and go at the picture's edge. Elsewhere, one has probably been lost and found again.

    `parted` holds the pairs of ids, earlier and later, that the user has said are two people.
    """
    by_end = sorted(trails, key=lambda trail: trail.times[-1])
    end_times = [float(trail.times[-1]) for trail in by_end]

    def oddness(trail: Trail, place: int) -> float:
        # Where many tracks begin and end there is a door.
        is_door = _rising(max(traffic[_cell(trail, place, size)] - 1, 0), 20)
        return 0.0 if _is_at_edge(trail, place, size) else 1 - 0.8 * is_door

    for trail in trails:
        substance = 0.2 + 0.8 * _rising(trail.seconds, 1.0)
        start = float(trail.times[0])
        if start > times[0] + SHORTEST_GAP:
            lost = by_end[bisect_left(end_times, start - LONGEST_ABSENCE) : bisect_right(end_times, start)]
            sequels = [(_likeness(old, trail), old.id) for old in lost if old.frames[-1] < trail.frames[0]]
            likeness, earlier = max(
                (one for one in sequels if (one[1], trail.id) not in parted), default=(0, 0)
            )
            # Without hindsight, those who were in view from the start are found only after a moment.
            frame, odd = int(trail.frames[0]), oddness(trail, 0) * _rising(start - times[0], 2.0)
            if likeness > 0.1:
                weight = substance * (0.4 * odd + (0.3 + 0.3 * odd) * likeness)
                reason = f"{trail.id} may be {earlier} again"
                yield Cue("break", weight, frame, (earlier, trail.id), reason, Merge(trail.id, earlier))
            elif odd:
                is_nobody = trail.seconds < FLEETING and oddness(trail, -1)
                fix: Fix = Delete(trail.id) if is_nobody else Extend(trail.id, forward=False)
                yield Cue(
                    "birth", 0.4 * substance * odd, frame, (trail.id,), f"{trail.id} begins mid-picture", fix
                )
        if trail.times[-1] < times[-1] - SHORTEST_GAP and (odd := oddness(trail, -1)):
            reason, fix = f"{trail.id} ends mid-picture", Extend(trail.id, forward=True)
            yield Cue("death", 0.2 * substance * odd, int(trail.frames[-1]), (trail.id,), reason, fix)


def contacts(trails: Trails, frames: range, times: Floats) -> Iterator[Cue]:
    """Two who overlap may have traded ids: likelier if each then moves as the other did."""
    ticks = np.floor(times[frames.start : frames.stop] / CONTACT_STEP)
    at, ids, boxes = trails.boxes_in(frames.start + np.flatnonzero(np.diff(ticks, prepend=-np.inf) > 0))
    one, other, overlap = _overlaps(at, boxes)
    low, high = np.sort([ids[one], ids[other]], axis=0)
    order = np.lexsort((at[one], high, low))
    low, high, at, overlap = low[order], high[order], at[one][order], overlap[order]
    parts = (np.diff(low) != 0) | (np.diff(high) != 0) | (np.diff(times[at]) > STRIDE)
    for episode in np.split(np.arange(len(order)), np.flatnonzero(parts) + 1) if len(order) else ():
        peak = episode[overlap[episode].argmax()]
        first, second = trails[int(low[peak])], trails[int(high[peak])]
        began, ended = times[at[episode[[0, -1]]]].tolist()
        weight = float(overlap[peak]) * (0.1 + 0.6 * _chance_of_trade(first, second, began, ended))
        reason = f"{first.id} and {second.id} overlap for {ended - began + CONTACT_STEP:.1f} s"
        frame = int(at[peak])
        yield Cue("contact", weight, frame, (first.id, second.id), reason, Swap(first.id, second.id, frame))


def labels(trail: Trail) -> Iterator[Cue]:
    """The tracker changed its mind about what a track is, or never knew."""
    rivals = {
        label: count / sum(trail.votes.values())
        for label, count in trail.votes.items()
        if label != trail.label
    }
    rival, share = max(rivals.items(), key=lambda vote: vote[1], default=(PERSON, 0.0))
    frame, substance = int(trail.frames[len(trail.frames) // 2]), _rising(trail.seconds, 2.0)
    if share >= UNSURE:
        reason = f"{trail.id} is “{trail.label}”, but “{rival}” in {share:.0%} of its frames"
        yield Cue("label", substance * share, frame, (trail.id,), reason, Label(trail.id, rival))
    elif trail.votes and trail.label == "other":
        is_upright = np.median(trail.boxes[:, 2] / np.maximum(trail.boxes[:, 3], 1)) < UPRIGHT
        fix: Fix = Label(trail.id, PERSON) if is_upright else Delete(trail.id)
        reason = f"{trail.id} was not recognised"
        yield Cue("label", substance * (0.3 if is_upright else 0.1), frame, (trail.id,), reason, fix)


def missed(stretch: "Stretch", trails: Trails, times: Floats) -> Iterator[Cue]:
    """Motion that no track explains: likelier if it lasts, goes somewhere and has a person's shape."""
    from tracker.following.unexplained import FEWEST_LOOKS, is_explained

    looks = zip(stretch.boxes, trails.in_each(stretch.numbers), strict=True)
    left = np.flatnonzero([not is_explained(box[None], tracks)[0] for box, (_, tracks) in looks])
    if len(left) < max(FEWEST_LOOKS, len(stretch.numbers) / 3):
        return
    frames, boxes, scores = (np.array(one)[left] for one in (stretch.numbers, stretch.boxes, stretch.scores))
    seconds, best = float(np.ptp(times[frames])), int(scores.argmax())
    travel = np.hypot(*np.ptp(boxes[:, :2] + boxes[:, 2:] / 2, axis=0)) / np.median(boxes[:, 2:].max(axis=1))
    chance = float(np.mean(1 / (1 + np.exp(-2 * scores))))
    weight = 2 * chance * _rising(seconds, 1.5) * (0.3 + 0.7 * _rising(travel, 0.5))
    label = LABELS[stretch.labels[left[best]]]
    x, y, width, height = boxes[best].round(1).tolist()
    reason = f"{'Someone' if label == PERSON else 'Something'} moves untracked for {seconds:.1f} s"
    yield Cue(
        "missed", weight, int(frames[best]), (), reason, Add(int(frames[best]), (x, y, width, height), label)
    )


def _overlaps(frames: Indices, boxes: Floats) -> tuple[Indices, Indices, Floats]:
    """The pairs of boxes in contact, by a sweep from left to right through all frames at once."""
    order = np.lexsort((boxes[:, 0], frames))
    frame, box = frames[order], boxes[order]
    near, far, area = box[:, :2], box[:, :2] + box[:, 2:], box[:, 2] * box[:, 3]
    one = other = np.arange(len(order))
    found = [(one[:0], one[:0], area[:0])]
    while len(one):
        has_next = other + 1 < len(order)
        one, other = one[has_next], other[has_next] + 1
        reaches = (frame[one] == frame[other]) & (near[other, 0] < far[one, 0])
        one, other = one[reaches], other[reaches]
        shared = (np.minimum(far[one], far[other]) - np.maximum(near[one], near[other])).clip(0).prod(axis=1)
        overlap = shared / np.maximum(area[one] + area[other] - shared, 1)
        touch = overlap >= CONTACT_OVERLAP
        found.append((order[one[touch]], order[other[touch]], overlap[touch]))
    ones, others, overlaps = zip(*found, strict=True)
    return np.concatenate(ones), np.concatenate(others), np.concatenate(overlaps)


def _chance_of_trade(first: Trail, second: Trail, began: float, ended: float) -> float:
    """Compare how well motion and size carry through a contact with the ids as they are, and swapped."""

    def change(before: Trail, after: Trail) -> float:
        entry, leaving = before.place_of(began), after.place_of(ended)
        turn = abs(before.velocity(entry, -STRIDE) - after.velocity(leaving, STRIDE)) / before.size(entry)
        return turn + 2 * abs(math.log(before.size(entry) / after.size(leaving)))

    kept, traded = (
        change(first, first) + change(second, second),
        change(first, second) + change(second, first),
    )
    return 0.5 + 0.5 * math.tanh(kept - traded)


def _likeness(lost: Trail, found: Trail) -> float:
    """From 0 to 1: how well one track's beginning carries on from another's end."""
    absence = float(found.times[0] - lost.times[-1])
    stayed = abs(found.centre(0) - lost.centre(-1)) / lost.size(-1)
    spread = 1 + absence / 1.5  # the further someone may have got, the less a fit says
    distance = min(stayed, _miss(lost, -1, found, 0)) / (0.6 * spread)
    growth = math.log(found.size(0) / lost.size(-1)) / 0.4
    return math.exp(-(distance**2 + growth**2) / 2) / spread


def _miss(before: Trail, last: int, after: Trail, first: int) -> float:
    """How far from where it was heading a track is taken up again."""
    seconds = float(after.times[first] - before.times[last])
    expected = before.centre(last) + before.velocity(last, -STRIDE) * seconds
    return abs(after.centre(first) - expected) / before.size(last)


def _is_at_edge(trail: Trail, place: int, size: tuple[int, int]) -> bool:
    """Whether a track's first (0) or last (-1) box is on its way through the picture's edge."""
    left, top, width, height = trail.boxes[place].tolist()
    outward = trail.velocity(place, -STRIDE) if place else -trail.velocity(place, STRIDE)
    left, top = left + outward.real * STRIDE / 2, top + outward.imag * STRIDE / 2
    at_side = min(left, size[0] - left - width) < width / 4
    # Near a low camera people reach the top and bottom all the way across, so there the heading decides.
    room = size[1] - top - height if outward.imag > 0 else top
    return bool(at_side or (room < height / 8 and abs(outward.imag) > abs(outward.real) / 3))


def _cell(trail: Trail, place: int, size: tuple[int, int]) -> tuple[int, int]:
    spot = trail.centre(place) / max(size) * 12
    return round(spot.real), round(spot.imag)


def _rising(amount: float, scale: float) -> float:
    """From 0 towards 1, two thirds of the way at `scale`."""
    return 1 - math.exp(-amount / scale)
