"""What a run of files came to, and how that is told."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from pipelines.formats import layout
from tracker.analytics.counter import Counts
from tracker.results import Moment

WARNINGS = {
    "camera_moving": "The camera moved {when}. Tracking needs a fixed camera, and pauses while it moves.",
    "scene_changed": "The view changed {when}, and the scene was learned anew.",
    "crowded": "There were more people in view than the limit {when}, and some were not tracked.",
}


@dataclass(slots=True)
class Summary:
    folder: Path
    frames: int = 0
    first_time: float = 0.0
    last_time: float = 0.0
    damaged: int = 0
    """Frames that the decoder had to guess at."""
    lost: int = 0
    """Frames that it could not decode at all."""
    finished: bool = False
    """False if the run was asked to stop."""
    seconds_taken: float = 0.0
    scale: str = ""
    counts: Counts | None = None
    events: Counter[str] = field(default_factory=Counter)
    first_events: dict[str, float] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    """What was assumed or missing in the inputs."""

    @property
    def tracks(self) -> int:
        return self.events["track_began"]

    def add(self, moment: Moment) -> None:
        if not self.frames:
            self.first_time = moment.time
        self.frames += 1
        self.last_time = moment.time
        for event in moment.events:
            self.events[event.kind] += 1
            self.first_events.setdefault(event.kind, event.time)

    def warnings(self) -> list[str]:
        """Every reason to doubt the results, a sentence each."""
        warnings = list(self.remarks)
        if self.lost or self.damaged:
            warnings.append(
                f"The footage is damaged: {plural(self.lost, 'frame')} lost, and {self.damaged:,} smeared. "
                "No track was started in those."
            )
        for kind, sentence in WARNINGS.items():
            if times := self.events[kind]:
                when = f"at {clock_face(self.first_events[kind])}"
                warnings.append(sentence.format(when=when if times == 1 else f"{times} times, first {when}"))
        return warnings

    def lines(self) -> list[str]:
        """The closing words of `track`."""
        span = f"{clock_face(self.first_time)} to {clock_face(self.last_time)}"
        lines = [
            f"{plural(self.tracks, 'track')} in {plural(self.frames, 'frame')} ({span}), "
            f"done in {self.seconds_taken:.1f} s.",
            self.scale,
        ]
        if self.counts is not None:
            for name, ways in self.counts.crossings.items():
                lines.append(f"Line {name}: " + ", ".join(f"{count} {way}" for way, count in ways.items()))
            lines += [f"Zone {name}: {plural(count, 'visit')}" for name, count in self.counts.entries.items()]
        lines += [f"Note: {warning}" for warning in self.warnings()]
        names = (layout.VIDEO, layout.DIAGNOSTICS, layout.TRACKS, layout.EVENTS, layout.MANIFEST)
        written = ", ".join(name for name in names if (self.folder / name).exists())
        return [*filter(None, lines), f"Results are in {self.folder}: {written}"]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clock_face(seconds: float) -> str:
    """As 1:05.3, or 2:01:05.3 past an hour."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"
