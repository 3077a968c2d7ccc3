"""What a run of files came to, and how that is told."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from pipelines.formats import layout
from pipelines.formats.manifest import ClockSource
from pipelines.stream.health import PartHealth, combined_health, doubts_in_words
from pipelines.stream.phrases import by_label, clock_face, group_name, plural
from tracker.analytics.counts import Counts, LabelCounts
from tracker.analytics.labels import in_order
from tracker.results import Moment

WARNINGS = {
    "camera_moving": "The camera moved {when}. Tracking needs a fixed camera, and pauses while it moves.",
    "scene_changed": "The view changed {when}, and the scene was learned anew.",
    "crowded": "There were more people in view than the limit {when}, and some were not tracked.",
}

CLOCK_SOURCES = {
    "option": "--start-clock",
    "recording": "the recording's own date",
    "name": "the file's name",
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
    labels: Counter[str] = field(default_factory=Counter)
    """How many tracks there were of each."""
    parts: list[PartHealth] = field(default_factory=list)
    """Those that have ended, each at a gap or at the end."""
    events: Counter[str] = field(default_factory=Counter)
    alerts: Counter[str] = field(default_factory=Counter)
    """How many each rule raised."""
    first_events: dict[str, float] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    """What was assumed or missing in the inputs."""
    began: datetime | None = None
    began_from: ClockSource | None = None
    gaps: list[tuple[float, float]] = field(default_factory=list)
    """The time of each, and the seconds by which the clock jumps there."""
    written: list[str] = field(default_factory=list)
    set_aside: Path | None = None
    """Where the earlier run went, with its corrections and its drawn scene."""

    @property
    def tracks(self) -> int:
        return self.events["track_began"]

    @property
    def health(self) -> dict[str, Any]:
        return combined_health(self.parts) if self.parts else {}

    def end_part(self, health: dict[str, Any]) -> None:
        """Take the health of the tracker that has given the moments since the last gap."""
        self.parts.append(PartHealth(self.frames - sum(part.frames for part in self.parts), health))

    def add(self, moment: Moment) -> None:
        if not self.frames:
            self.first_time = moment.time
        self.frames += 1
        self.last_time = moment.time
        for event in moment.events:
            self.events[event.kind] += 1
            self.first_events.setdefault(event.kind, event.time)
            if event.kind == "alert":
                self.alerts[str(event.details["alert"])] += 1

    def warnings(self) -> list[str]:
        """Every reason to doubt the results, a sentence each."""
        warnings = list(self.remarks)
        if self.gaps:
            time, jump = self.gaps[0]
            way = "ahead" if jump > 0 else "back"
            others = f", the first of {len(self.gaps):,} gaps" if self.gaps[1:] else ""
            warnings.append(
                f"At {clock_face(time)} the files' clocks jump {clock_face(abs(jump))} {way}"
                f"{others}. Nobody is followed across a gap."
            )
        if self.lost or self.damaged:
            warnings.append(
                f"The footage is damaged: {plural(self.lost, 'frame')} lost, and {self.damaged:,} smeared. "
                "No track was started in those."
            )
        for kind, sentence in WARNINGS.items():
            if times := self.events[kind]:
                when = f"at {clock_face(self.first_events[kind])}"
                warnings.append(sentence.format(when=when if times == 1 else f"{times} times, first {when}"))
        return [*warnings, *doubts_in_words(self.health, self.last_time - self.first_time)]

    def notes(self) -> list[str]:
        """The warnings, and what has become of an earlier review."""
        notes = self.warnings()
        if self.set_aside:
            notes.append(set_aside_note(self.set_aside))
        if (scene := self.folder / layout.SCENE_FILE).exists():
            notes.append(f"{scene} stays, and report, render and review use its lines and zones.")
        return notes

    def lines(self) -> list[str]:
        """The closing words of `track`."""
        span = f"{clock_face(self.first_time)} to {clock_face(self.last_time)}"
        lines = [
            f"{plural(self.tracks, 'track')} in {plural(self.frames, 'frame')} ({span}), "
            f"done in {self.seconds_taken:.1f} s.",
            f"Seen: {by_label(self.labels)}." if self.labels else "",
            self._clock(),
            self.scale,
        ]
        if self.counts is not None:
            lines += _count_lines(self.counts)
            for label in in_order(self.counts.others):
                lines += _count_lines(self.counts.others[label], f" ({group_name(label)})")
        lines += [f"Alert {name}: {plural(count, 'time')}" for name, count in self.alerts.items()]
        lines += [f"Note: {note}" for note in self.notes()]
        return [*filter(None, lines), f"Results are in {self.folder}: {', '.join(self.written)}"]

    def _clock(self) -> str:
        if self.began is None or self.began_from is None:
            return "The footage doesn't say when it began. For clock times, give --start-clock."
        return f"It began at {self.began.isoformat(' ', 'seconds')}, by {CLOCK_SOURCES[self.began_from]}."


def _count_lines(counts: LabelCounts, whose: str = "") -> list[str]:
    lines = [
        f"Line {name}{whose}: " + ", ".join(f"{count} {way}" for way, count in ways.items())
        for name, ways in counts.crossings.items()
    ]
    return lines + [f"Zone {name}{whose}: {plural(count, 'visit')}" for name, count in counts.entries.items()]


def set_aside_note(place: Path) -> str:
    reviewed = " and ".join(
        name for name in (layout.CORRECTIONS, layout.SCENE_FILE) if (place / name).exists()
    )
    return f"The earlier run{f', with its {reviewed},' if reviewed else ''} was moved to {place}"
