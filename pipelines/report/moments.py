"""When something happened at a line or a zone, for `render --around`."""

from collections.abc import Sequence

import numpy as np

from pipelines.errors import Failure
from pipelines.formats.reader import Run
from pipelines.formats.survey_settings import Given
from pipelines.report.findings import count_recordings
from pipelines.report.recordings import Recordings
from pipelines.report.rows import where
from tracker.arrays import Floats


def moments_at(run: Run, given: Given, names: Sequence[str], only_people: bool) -> Floats:
    """The (n, 2) starts and ends of the crossings and visits that a report has, by the run's times."""
    findings = count_recordings(Recordings.of_run(run), given)
    findings, known = findings.people if only_people else findings, [*findings.lines, *findings.zones]
    spans = []
    for name in names:
        if name not in known:
            there_is = f"it has {', '.join(map(repr, known))}" if known else "give some with --config"
            raise Failure(f"{run.folder} has no line or zone called {name!r}: {there_is}")
        crossings, visits = where(findings.crossings, line=name), where(findings.visits, zone=name)
        spans += [
            np.column_stack([crossings.time] * 2),
            np.column_stack([visits.time, visits.time + visits.dwell]),
        ]
    if not any(map(len, spans)):
        raise Failure(f"there is nothing to render: nothing happened at {' or '.join(map(repr, names))}")
    return np.concatenate(spans)
