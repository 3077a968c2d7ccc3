"""Corrections in words, for the history and for what a doubt suggests."""

from pipelines.formats.corrections import Correction, Delete, Draw, Erase, Label, Merge, Split, Step, Swap
from pipelines.web.review.gestures import Add, Extend

_VERBS = {"add": "Add", "place": "Place", "extend": "Extend", "restart": "Follow", "mend": "Mend"}


def describe(change: Correction | Add | Extend) -> str:
    """Its frames must be those of the run's timeline."""
    match change:
        case Merge(track, into):
            return f"Merge {track} into {into}"
        case Split(track, frame, into):
            return f"Split {into} off {track} at frame {frame}" if into else f"Split {track} at frame {frame}"
        case Swap(track, other, frame):
            return f"Swap {track} and {other} from frame {frame}"
        case Delete(track):
            return f"Delete {track}"
        case Label(track, label):
            return f"Label {track} “{label}”" if label else f"Give {track} the tracker's label"
        case Erase(track):
            return f"Cut {_frames([change])} off {track}"
        case Draw(track):
            return f"Draw {track} in {_frames([change])}"
        case Add(label=label):
            return "Add this person" if label == "person" else f"Add it as “{label}”"
        case Extend(track, forward):
            return f"Extend {track} {'forward' if forward else 'backward'}"
        case Step():
            return _describe_step(change)


def _describe_step(step: Step) -> str:
    if step.name and step.name not in _VERBS:
        return f"{step.name.capitalize()}, with {len(step.edits):,} edit{'s' * (len(step.edits) != 1)}"
    draws, cuts = ([edit for edit in step.edits if isinstance(edit, kind)] for kind in (Draw, Erase))
    parts = [f"{_VERBS.get(step.name, 'Draw')} {draws[0].track} in {_frames(draws)}"] if draws else []
    parts += [f"Cut {_frames(cuts)} off {cuts[0].track}"] if cuts else []
    parts += [describe(edit) for edit in step.edits if not isinstance(edit, Draw | Erase)]
    return ", ".join(parts).capitalize()


def _frames(stretches: list[Draw | Erase]) -> str:
    first, stop = min(one.frame for one in stretches), max(one.frame + one.frames for one in stretches)
    return f"frames {first}–{stop - 1}" if stop - first > 1 else f"frame {first}"
