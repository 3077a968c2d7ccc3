"""The points of the ground that give a run its metres."""

from typing import Any

from pipelines.errors import Failure
from pipelines.formats.layout import SCENE_FILE
from pipelines.formats.reader import Run
from pipelines.formats.scene_file import save_scene
from pipelines.formats.survey_settings import Given, survey_settings
from tracker.analytics.ground import Ground
from tracker.analytics.settings import GroundPoint


def ground_points(run: Run) -> list[GroundPoint]:
    *_, (_, settings) = survey_settings(run, Given())
    return list(settings.ground)


def fit_of(points: list[GroundPoint]) -> dict[str, Any]:
    """The misfit in metres, of all and of each, or else why the points won't do."""
    try:
        ground = Ground(points) if points else None
    except ValueError as error:
        return {"problem": str(error)}
    return {"misfit": ground.misfit, "misfits": ground.misfits.tolist()} if ground else {}


def save_ground(run: Run, before: list[GroundPoint], after: list[GroundPoint]) -> None:
    """No points at all take the metres away."""
    if before != ground_points(run):
        raise Failure(f"{SCENE_FILE} was changed elsewhere. This is what it holds now: try again")
    if problem := fit_of(after).get("problem"):
        raise Failure(problem)
    save_scene(run, {"ground": after})
