"""Which shapes of a file are still those of its baseline, and which track each of its tracks was."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from pipelines.formats.imports.baseline import Baseline, Known
from pipelines.formats.imports.tracks import CvatTrack, Shape

_LEAST_OVERLAP = 0.2
"""The mean IoU of boxes at which a track that was redrawn whole, and has no id, is taken for the same."""


class Origin(NamedTuple):
    """Whose unchanged shape a track has in a frame."""

    known: Known
    occluded: bool | None
    """The flag, if that was changed."""


@dataclass(eq=False)
class Match:
    track: CvatTrack
    origins: dict[int, Origin | None]
    """For each frame in which it is shown. None where it was drawn."""
    was: Known | None = None


def match_tracks(tracks: list[CvatTrack], baseline: Baseline, window: range) -> list[Match]:
    """No track of the baseline goes on as two: after a split, the earlier part has it."""
    matches = [Match(track, _origins(track, baseline, window)) for track in tracks]
    has_ids = any(track.claimed for track in tracks)
    claims = [claim for match in matches for claim in _claims(match, baseline, has_ids)]
    taken = set()
    for _, match, known in sorted(claims, key=lambda claim: claim[0], reverse=True):
        if match.was is None and known not in taken:
            match.was = known
            taken.add(known)
    return matches


def _claims(match: Match, baseline: Baseline, has_ids: bool) -> list[tuple[tuple[float, ...], Match, Known]]:
    claimed = match.track.claimed
    shared_from = {origin.known: frame for frame, origin in reversed(match.origins.items()) if origin}
    claims: list[tuple[tuple[float, ...], Match, Known]] = [
        ((2, known.track.claimed == claimed, -frame), match, known) for known, frame in shared_from.items()
    ]
    if claimed:
        return claims + [((1,), match, known) for known in baseline.known if known.track.claimed == claimed]
    overlaps: dict[Known, float] = defaultdict(float)
    for frame in () if shared_from else match.origins:
        for known in baseline.by_frame.get(frame, ()):
            if not (has_ids and known.track.claimed):
                overlaps[known] += match.track.at(frame).overlap(known.track.at(frame))
    for known, overlap in overlaps.items():
        if overlap >= _LEAST_OVERLAP * min(len(known.frames), len(match.origins)):
            claims.append(((0, overlap), match, known))
    return claims


def _origins(track: CvatTrack, baseline: Baseline, window: range) -> dict[int, Origin | None]:
    origins: dict[int, Origin | None] = {}
    latest = None
    for key, following, span in track.spans():
        present = baseline.by_frame.get(key.frame, [])
        likeliest = sorted(present, key=lambda one: (one is not latest, one.track.claimed != track.claimed))
        found = next(filter(None, (_origin(key, known) for known in likeliest)), None)
        latest = found.known if found else latest
        # A keyframe that was only added changes how CVAT pairs the vertices, though nobody moved one.
        is_untouched = (
            found is not None
            and following is not None
            and not found.known.track.keys_between(key.frame, following.frame)
            and _origin(following, found.known) is not None
        )
        for frame in (frame for frame in span if frame in window):
            if frame == key.frame or (is_untouched and latest and frame in latest.frames):
                origins[frame] = found
            else:
                shape, present = track.at(frame), baseline.by_frame.get(frame, [])
                near = (known for known in present if known is latest or known.track.claimed == track.claimed)
                origins[frame] = next(filter(None, (_origin(shape, known) for known in near)), None)
    return origins


def _origin(shape: Shape, known: Known) -> Origin | None:
    """An untouched file has what was written in the frame, or what CVAT makes of the keyframes."""
    written, flags = known.track.written.get(shape.frame), []
    if written and shape.is_like(written):
        flags.append(written.occluded)
    if shape.occluded not in flags and shape.frame in known.frames and known.track.may_show(shape):
        flags.append(known.track.at(shape.frame).occluded)
    return Origin(known, None if shape.occluded in flags else shape.occluded) if flags else None
