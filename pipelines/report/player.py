"""The videos that the page plays, and the addresses of moments in them."""

from bisect import bisect_right
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import av

from pipelines.config.loading import restore_settings
from pipelines.formats.drawn_from import counted_by, is_current
from pipelines.formats.layout import BADGE, ORIGINAL, RENDERED, VIDEO
from pipelines.formats.run_tags import badge_size, is_own_video
from pipelines.report.timeline import Reel, Scene, Timeline

_PLAYS_ON = 3
"""The videos after its own into which a moment can play on. Each must be opened to be vouched for."""


class Video(NamedTuple):
    name: str
    """Within the report's folder."""
    seconds: float
    size: tuple[int, int]
    is_outdated: bool
    """Whether its lines, counts or ids aren't the report's."""
    lead: float | None = None
    """Of a camera's own stream, which has nothing drawn on it: the seconds before the first frame."""


class Player:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._spans = sorted(timeline.spans, key=lambda span: span.start)
        self._videos: dict[int, Video | None] = {}
        """By reel, of those that have been asked for."""

    def link_at(self, at: float | None, lead_in: float = 0) -> str | None:
        if at is None:
            return None
        begun = bisect_right(self._spans, at, key=lambda span: span.start)
        span = next((self._spans[n] for n in reversed(range(begun)) if at < self._spans[n].end), None)
        return self.link(span.reel, span.time + max(at - span.start - lead_in, 0)) if span else None

    def link(self, reel: int, time: float) -> str | None:
        """The address of a moment in the video, relative to the page."""
        # A player shows the last picture that is due, so a time that was rounded down shows the one before.
        if (video := self.video(reel)) is None:
            return None
        seconds = time - self._timeline.reels[reel].start + (video.lead or 0) + 0.001
        return f"{quote(video.name)}#t={seconds:.3f}" if seconds < video.seconds else None

    def video(self, reel: int) -> Video | None:
        if reel not in self._videos:
            self._videos[reel] = self._open(self._timeline.reels[reel])
        return self._videos[reel]

    def playlist(self) -> dict[str, Any]:
        """For the page's script, once all links are made: what to expect of each video, and what follows."""
        videos, scenes, reachable = {}, dict[Scene, int](), set(self._videos)
        for _ in range(_PLAYS_ON):
            reachable |= {self._follows[number] for number in reachable if number in self._follows}
        for number in sorted(reachable):
            reel, after = self._timeline.reels[number], self._follows.get(number, -1)
            if video := self.video(number):
                following = self.video(after) if after in reachable else None
                videos[quote(video.name)] = {
                    "seconds": round(video.seconds, 2) if reel.manifest.finished else None,
                    "size": video.size,
                    "lead": video.lead,
                    "badge": badge_size(reel.manifest),
                    "next": following and quote(following.name),
                    "scene": scenes.setdefault(reel.scene, len(scenes)) if video.is_outdated else None,
                }
        return {"videos": videos, "badge": BADGE, "scenes": [_shapes(scene) for scene in scenes]}

    @cached_property
    def _follows(self) -> dict[int, int]:
        pairs = pairwise(self._timeline.spans)
        return {
            one.reel: after.reel for one, after in pairs if one.reel != after.reel and one.end == after.start
        }

    def _open(self, reel: Reel) -> Video | None:
        """The annotated video or the camera's own, unless only `render` has drawn a current one."""
        folder, manifest, settings = reel.folder, reel.manifest, reel.scene.settings
        is_outdated = reel.is_corrected or counted_by(settings) != counted_by(
            restore_settings(manifest.settings)
        )
        annotated = self._video_at(folder / VIDEO, reel, is_outdated)
        is_wanted = (is_outdated or not annotated) and not reel.is_corrected_outside
        if is_wanted and is_current(folder / RENDERED, folder, manifest, settings):
            return self._video_at(folder / RENDERED, reel, is_outdated=False)
        if not annotated and manifest.original_lead is not None:
            original = self._video_at(folder / ORIGINAL, reel, is_outdated=True)
            return original and original._replace(lead=manifest.original_lead)
        return annotated

    def _video_at(self, path: Path, reel: Reel, is_outdated: bool) -> Video | None:
        with suppress(av.FFmpegError, IndexError), av.open(path.absolute()) as container:
            if path.name != VIDEO or is_own_video(container, reel.folder, reel.manifest):
                name = path.relative_to(self._timeline.recordings.folder).as_posix()
                coded, seconds = container.streams.video[0].codec_context, container.duration or 0
                return Video(name, seconds / av.time_base, (coded.width, coded.height), is_outdated)
        return None


def _shapes(scene: Scene) -> dict[str, Any]:
    settings = scene.settings
    return {"size": scene.size, "shapes": [*settings.lines.values(), *settings.zones.values()]}
