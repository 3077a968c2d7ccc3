"""The work on one recording. It is safe to run twice, and to kill at any point."""

from collections.abc import Iterable
from contextlib import suppress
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
from pipelines.formats.manifest import Manifest, Source, measures_of
from pipelines.formats.ownership import Record
from pipelines.formats.reader import open_run
from pipelines.formats.writer import claim_run, set_review_aside
from pipelines.report.findings import Findings, count_run
from pipelines.stream.summary import set_aside_note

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
    configs: tuple[Path, ...]


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Literal["tracked", "skipped", "failed"]
    figures: Figures = field(default_factory=dict)
    """The recording's cells of the summary table."""
    notes: tuple[str, ...] = ()
    """Why it failed, or what there is to doubt."""
    others: dict[str, int] = field(default_factory=dict)
    """The cells of the labels other than `person`. They are 0 for a recording that lacks the label."""


def process(job: Job) -> Outcome:
    """Bring the run folder up to date and sum it up. Whatever goes wrong with one file is only reported."""
    try:
        if not job.drafts.is_dir():
            raise Failure(f"a worker can't see {job.drafts.parent}: it must be on shared storage")
        if not job.overwrite and _is_up_to_date(job):
            return _outcome("skipped", job)
        set_aside = _track(job)
        return _outcome("tracked", job, *([set_aside_note(set_aside)] if set_aside else []))
    except Failure as failure:
        problem = failure.message
    except OSError as error:
        problem = explain(error)
    except Exception as error:
        problem = f"unexpected {type(error).__name__}: {error}"
    return Outcome("failed", notes=(problem.removeprefix(f"{job.source}: "),))


def run_of_another_archive(jobs: Iterable[Job]) -> Path | None:
    """One of the runs that these jobs would replace, if none of those is of its job's file or of a copy."""
    clash = None
    for job in jobs:
        with suppress(Failure):  # its worker will say that the file can't be read
            if (done := _earlier(job)) is not None:
                is_in_place = [source.path for source in done.sources] == [str(job.source.resolve())]
                if is_in_place or _has_same_footage(done, job):
                    return None
                clash = clash or job.folder
    return clash


def _earlier(job: Job) -> Manifest | None:
    with suppress(Failure):
        return load_document(job.folder / layout.MANIFEST, Manifest)
    return None


def _has_same_footage(done: Manifest, job: Job) -> bool:
    return [source.fingerprint for source in done.sources] == [Source.of(job.source).fingerprint]


def _is_up_to_date(job: Job) -> bool:
    done = _earlier(job)
    return (
        done is not None
        and done.finished
        and all((job.folder / name).exists() for name in (layout.TRACKS, *[layout.VIDEO] * job.video))
        and _has_same_footage(done, job)
        and (done.online, done.forced_frame_rate, done.start, done.end) == (job.online, job.fps, None, None)
        and _bearing_on_runs(restore_settings(done.settings)) == _bearing_on_runs(job.settings)
        and _has_same_detector(done, job)
    )


def _has_same_detector(done: Manifest, job: Job) -> bool:
    """A model is known by its content, wherever it lies."""
    used, model = done.settings.get("detector", {}).get("used"), job.settings.detector.model
    if used is None or model is None:
        return used is None and model is None
    return bool(used.get("fingerprint") == Source.of(Path(model)).fingerprint)


def _bearing_on_runs(settings: Settings) -> Settings:
    """A file may also hold settings for cameras and pictures, which are no reason to track again."""
    defaults = Settings()
    detector = replace(settings.detector, model=None)
    return replace(
        settings, live=defaults.live, notify=defaults.notify, segment=defaults.segment, detector=detector
    )


def _track(job: Job) -> Path | None:
    """Earlier results stay until the new ones are whole. Returns where they went, if they were kept."""
    # Slow to load, and a second run may not need it.
    from pipelines.stream.recording import videos_of
    from pipelines.stream.track_files import TrackOptions, track_files

    claim = claim_run(job.folder, videos_of(job.video), overwrite=True, inputs=[job.source])
    record = Record(job.folder)
    claim.check(record)
    _spare_later_work(record, job)
    with TemporaryDirectory(dir=job.drafts, ignore_cleanup_errors=True) as temporary:
        options = TrackOptions(video=job.video, online=job.online, fps=job.fps)
        track_files([job.source], Path(temporary), job.settings, options)
        done = _earlier(job)
        # The file that it was made from has been replaced, so the run could never be made again.
        is_unique = not job.overwrite and done is not None and not _has_same_footage(done, job)
        with claim, claim.publishing(Path(temporary)) as record:
            _spare_later_work(record, job)
            set_aside = set_review_aside(record, job.configs, whole=is_unique)
            record.remove(claim.check(record))  # so that the earlier run.json never vouches for new tracks
    return set_aside


def _spare_later_work(record: Record, job: Job) -> None:
    """A run can be made again, but not what the user has made of it."""
    made = [name for name in (layout.CORRECTIONS, *layout.DERIVED) if record.holds_run and record.owns(name)]
    if made and not job.overwrite:
        raise Failure(
            f"the file or the settings have changed, but {job.folder} has {', '.join(made)}: "
            "move that folder away, or add --overwrite"
        )


def _outcome(status: Literal["tracked", "skipped"], job: Job, *news: str) -> Outcome:
    run = open_run(job.folder)
    remarks = run.manifest.remarks if status == "tracked" else []
    findings = count_run(run)
    return Outcome(status, _figures(findings.people), (*remarks, *news), _other_figures(findings))


def _figures(findings: Findings) -> Figures:
    run, stays = findings.run, [person.seconds for person in findings.tracks]
    figures: Figures = {
        "start": run.start_clock.isoformat(timespec="seconds") if run.start_clock else "",
        "start from": run.manifest.start_clock_from or "",
        "seconds": round(float(findings.durations.sum()), 2),
        "frames": run.frame_count,
        "damaged frames": run.manifest.frames_damaged + run.manifest.frames_dropped,
        "people": len(stays),
        "most at once": int(findings.in_view.max()),
        "median stay": round(median(stays), 2) if stays else "",
    }
    for line, both_ways in findings.crossing_times().items():
        figures |= {f"line {line} {direction}": len(times) for direction, times in both_ways.items()}
    for zone in findings.zones:
        dwells = findings.visits_to(zone).dwell.tolist()
        figures[f"zone {zone} visits"] = len(dwells)
        figures[f"zone {zone} median dwell"] = round(median(dwells), 2) if dwells else ""
    figures |= {"notes": " ".join(run.manifest.remarks), "doubts": " ".join(run.manifest.doubts)}
    measures = measures_of(run.manifest.health).items()
    return figures | {name.replace("_", " "): "" if value is None else value for name, value in measures}


def _other_figures(findings: Findings) -> dict[str, int]:
    figures = {}
    for label, found in findings.others.items():
        figures[f"tracks ({label})"] = len(found.tracks)
        for line, both_ways in found.crossing_times().items():
            figures |= {f"line {line} {way} ({label})": len(times) for way, times in both_ways.items()}
        figures |= {f"zone {zone} visits ({label})": len(found.visits_to(zone)) for zone in found.zones}
    return figures
