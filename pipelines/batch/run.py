"""A whole batch: find the recordings, hand them out, and write the summary."""

import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from pipelines.batch.archive import Archive, survey
from pipelines.batch.cluster import Cluster
from pipelines.batch.job import Job, Outcome, process, run_of_another_archive
from pipelines.batch.local import Processes, usable_cores
from pipelines.config.arguments import parse_path
from pipelines.config.settings import Settings
from pipelines.detector.search import Detector
from pipelines.errors import Failure, Misuse
from pipelines.formats.folders import new_folder
from pipelines.formats.layout import RUN, SUMMARY, writing
from pipelines.formats.ownership import Claim, holding
from pipelines.formats.spreadsheet import write_table
from pipelines.runtime.progress import Progress
from pipelines.stream.phrases import plural

_CRASHED = Outcome("failed", notes=("its worker crashed or was killed, twice",))


@dataclass(frozen=True, slots=True, kw_only=True)
class BatchOptions:
    """The options of the `batch` command."""

    workers: int | None = None
    scheduler: str | None = None
    video: bool = True
    online: bool = False
    fps: float | None = None
    overwrite: bool = False
    configs: tuple[Path, ...] = ()


def run_batch(
    top: Path,
    output: Path | None,
    settings: Settings,
    options: BatchOptions,
    stop: threading.Event,
    progress: Progress,
) -> tuple[Path, dict[Path, Outcome | None]]:
    """Track `top/NAME` into the folder `output/NAME`.

    Returns the summary's path, and the outcome for each name: None if `stop` came first.
    """
    settings = _with_checked_model(settings)
    archive = _survey(top, output, progress)
    outcomes: dict[Path, Outcome | None] = dict.fromkeys(archive.recordings)
    outcomes |= {name: Outcome("failed", notes=(cause,)) for name, cause in archive.unreadable.items()}
    with (
        closing(_workers(options, progress)) as workers,
        holding(output := output or new_folder(top.resolve().name), RUN),
        Claim(output, "batch", [SUMMARY], overwrite=True) as claim,
    ):
        chosen = options.video, options.online, options.fps, options.overwrite, options.configs
        drafts = claim.drafts
        jobs = [
            Job(top.absolute() / name, output.absolute() / name, drafts.absolute(), settings, *chosen)
            for name in archive.recordings
        ]
        if not options.overwrite and (clash := run_of_another_archive(jobs)):
            raise Failure(
                f"{clash} is the run of another recording of that name: "
                "choose another folder, or add --overwrite"
            )
        try:
            for number, (job, outcome) in enumerate(_outcomes(workers, jobs, stop), 1):
                name = job.source.relative_to(top.absolute())
                outcomes[name] = outcome
                progress.note(f"[{number}/{len(jobs)}] {name}: {outcome.status}")
        finally:
            workers.close()  # before their drafts are taken away
            with writing(output / SUMMARY):
                _write_summary(drafts / SUMMARY, outcomes)
            claim.publish()
    return output / SUMMARY, outcomes


def _with_checked_model(settings: Settings) -> Settings:
    """A bad model is refused once, not for each file. Workers may have another working directory."""
    if settings.detector.model is None:
        return settings
    Detector.open(settings.detector)
    model = str(parse_path(settings.detector.model).absolute())
    return replace(settings, detector=replace(settings.detector, model=model))


def _survey(top: Path, output: Path | None, progress: Progress) -> Archive:
    if output and output.resolve() == top.resolve():
        raise Misuse("the results need a folder of their own: choose another with -o")
    archive = survey(top, output)
    if Path() in archive.unreadable:
        raise Failure(f"{top}: {archive.unreadable[Path()]}")
    suffixes = ", ".join(suffix or "no suffix" for suffix, _ in archive.others.most_common(8))
    others = f", and {plural(archive.others.total(), 'other file')} ({suffixes})" if suffixes else ""
    if not archive.recordings:
        raise Failure(f"{top} holds no recordings{others}")
    progress.note(f"Found {plural(len(archive.recordings), 'recording')}{others}.")
    return archive


def _workers(options: BatchOptions, progress: Progress) -> Processes | Cluster:
    if options.scheduler is None:
        return Processes(options.workers or usable_cores())
    cluster = Cluster(options.scheduler)
    if not cluster.has_workers():
        progress.note("The cluster has no workers yet. Waiting for some.")
    return cluster


def _outcomes(
    workers: Processes | Cluster, jobs: list[Job], stop: threading.Event
) -> Iterator[tuple[Job, Outcome]]:
    """The largest go first, so that no core is left with a long one at the end."""
    interrupted = []
    for job, outcome in workers.each(process, sorted(jobs, key=_size, reverse=True), stop):
        if outcome is None:
            interrupted.append(job)
        else:
            yield job, outcome
    # One at a time, since a death may have been the doing of another file, or of too many at once.
    for job in interrupted:
        yield from ((job, outcome or _CRASHED) for _, outcome in workers.each(process, [job], stop))


def _size(job: Job) -> int:
    try:
        return job.source.stat().st_size
    except OSError:  # its worker will say so
        return 0


def _write_summary(path: Path, outcomes: dict[Path, Outcome | None]) -> None:
    columns = list({name: None for outcome in outcomes.values() if outcome for name in outcome.figures})
    others = list({name: None for outcome in outcomes.values() if outcome for name in outcome.others})

    def row(name: Path, outcome: Outcome | None) -> list[object]:
        cells = [outcome.figures.get(column, "") if outcome else "" for column in columns]
        cells += [outcome.others.get(column, 0) if outcome and outcome.figures else "" for column in others]
        if outcome and outcome.status == "failed":
            return [name.as_posix(), "failed", *cells, *outcome.notes]
        return [name.as_posix(), "done" if outcome else "unfinished", *cells, ""]

    header = ["file", "status", *columns, *others, "problem"]
    write_table(path, header, (row(*entry) for entry in outcomes.items()))
