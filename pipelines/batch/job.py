"""The work on one recording. It is safe to run twice, and to kill at any point."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Literal, TypeAlias

from msgspec.structs import replace

from pipelines.config.loading import restore_settings
from pipelines.config.settings import Settings
from pipelines.errors import Failure, explain
from pipelines.formats import layout
from pipelines.formats.documents import load_document
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.reader import open_run
from pipelines.report.findings import Findings, count_run

Figures: TypeAlias = dict[str, str | int | float]


@dataclass(frozen=True, slots=True)
class Job:
    source: Path
    folder: Path
    drafts: Path
    """Where the run is written, on the same disk as `folder`, until it is whole."""
    settings: Settings
    video: bool
    online: bool
    fps: float | None
    overwrite: bool


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Literal["tracked", "skipped", "failed"]
    figures: Figures = field(default_factory=dict)
    """The recording's cells of the summary table."""
    notes: tuple[str, ...] = ()
    """Why it failed, or what there is to doubt."""


def process(job: Job) -> Outcome:
    """Bring the run folder up to date and sum it up. Whatever goes wrong with one file is only reported."""
    try:
        if not job.drafts.is_dir():
            raise Failure(f"a worker can't see {job.drafts.parent}: it must be on shared storage")
        if not job.overwrite and _is_up_to_date(job):
            return Outcome("skipped", _figures(count_run(open_run(job.folder))))
        if not job.overwrite and (job.folder / layout.CORRECTIONS).exists():
            raise Failure(
                f"the file or the settings have changed, but {job.folder} has corrections: "
                "move that folder away, or add --overwrite"
            )
        warnings = _track(job)
        return Outcome("tracked", _figures(count_run(open_run(job.folder))), warnings)
    except Failure as failure:
        problem = failure.message
    except OSError as error:
        problem = explain(error)
    except Exception as error:
        problem = f"unexpected {type(error).__name__}: {error}"
    return Outcome("failed", notes=(problem.removeprefix(f"{job.source}: "),))


def _is_up_to_date(job: Job) -> bool:
    if not (job.folder / layout.MANIFEST).exists():
        return False
    try:
        done = load_document(job.folder / layout.MANIFEST, Manifest)
    except Failure:
        return False
    return (
        done.finished
        and all((job.folder / name).exists() for name in (layout.TRACKS, *[layout.VIDEO] * job.video))
        and [source.fingerprint for source in done.sources] == [Source.of(job.source).fingerprint]
        and (done.online, done.forced_frame_rate, done.start, done.end) == (job.online, job.fps, None, None)
        and _bearing_on_runs(restore_settings(done.settings)) == _bearing_on_runs(job.settings)
    )


def _bearing_on_runs(settings: Settings) -> Settings:
    """A file may also hold settings for cameras and pictures, which are no reason to track again."""
    defaults = Settings()
    return replace(settings, live=defaults.live, segment=defaults.segment)


def _track(job: Job) -> tuple[str, ...]:
    """Returns the warnings. Earlier results stay until the new ones are whole, and run.json moves last."""
    # Slow to load, and a second run may not need it.
    from pipelines.stream.track_files import TrackOptions, track_files

    with TemporaryDirectory(dir=job.drafts, ignore_cleanup_errors=True) as temporary:
        options = TrackOptions(video=job.video, online=job.online, fps=job.fps)
        summary = track_files([job.source], Path(temporary), job.settings, options)
        job.folder.mkdir(parents=True, exist_ok=True)
        (job.folder / layout.MANIFEST).unlink(missing_ok=True)
        layout.remove_results(job.folder)
        for path in sorted(Path(temporary).iterdir(), key=lambda path: path.name == layout.MANIFEST):
            path.replace(job.folder / path.name)
    return tuple(summary.warnings())


def _figures(findings: Findings) -> Figures:
    run, stays = findings.run, [person.seconds for person in findings.people]
    figures: Figures = {
        "start": run.start_clock.isoformat(timespec="seconds") if run.start_clock else "",
        "seconds": round(float(findings.durations.sum()), 2),
        "frames": run.frame_count,
        "damaged frames": run.manifest.frames_damaged + run.manifest.frames_dropped,
        "people": len(stays),
        "most at once": int(findings.in_view.max()),
        "median stay": round(median(stays), 2) if stays else "",
    }
    for line, both_ways in findings.crossing_times().items():
        figures |= {f"line {line} {direction}": len(times) for direction, times in both_ways.items()}
    for zone, visits in findings.visits_by_zone().items():
        figures[f"zone {zone} visits"] = len(visits)
        figures[f"zone {zone} median dwell"] = round(median(v.dwell for v in visits), 2) if visits else ""
    return figures
