"""The clips that are timed, and the runs that several groups share."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import av

from benchmarks.clips import cached, looped, transcode
from benchmarks.data import CHECKOUT, data_folder, required
from benchmarks.scenes import DISTANT, Scene, crowd
from benchmarks.sequences import sequence
from benchmarks.timing import SNAKETRACK, Cost, measure

SAMPLE = CHECKOUT / "videos" / "sample.mp4"
FULL_HD = (1920, 1080)
_QUICK_FRAMES = 12


@dataclass(frozen=True)
class Clip:
    name: str
    path: Path

    @property
    def frames(self) -> int:
        with av.open(self.path) as container:
            return container.streams.video[0].frames

    def looped(self, times: int) -> "Clip":
        return Clip(f"{self.name} ×{times}", looped(self.path, times))


@dataclass(frozen=True)
class Tracked:
    folder: Path
    cost: Cost


@dataclass
class Workbench:
    """With `quick`, clips are a few frames long: enough to show that everything runs, and no more."""

    scratch: Path
    quick: bool
    _runs: dict[tuple[object, ...], Tracked] = field(default_factory=dict)

    def new_path(self, name: str = "output") -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch), name)

    def snaketrack(self, *arguments: object) -> Cost:
        return measure([*SNAKETRACK, *arguments])

    def track(self, clip: Clip, *options: str) -> Tracked:
        """Time the whole command, unless another group already has."""
        key = (clip.path, *options)
        if key not in self._runs:
            folder = self.new_path()
            self._runs[key] = Tracked(folder, self.snaketrack("track", clip.path, "-o", folder, *options))
        return self._runs[key]

    def warm_up(self, *options: str) -> None:
        """Compile the kernels that these options need, so that no timing includes that."""
        self.track(Clip("sample", SAMPLE), *options)

    def pets(self, size: tuple[int, int] = (768, 576), frames: int = 795) -> Clip:
        """PETS as H.264, at any size."""
        frames = _QUICK_FRAMES if self.quick else frames
        filters = f"trim=end_frame={frames},scale={size[0]}:{size[1]}"
        return Clip(f"PETS {size[1]}p", transcode(sequence("pets09-s2l1").video, filters))

    def adl(self) -> Clip:
        return self._as_it_is("adl-rundle-6", sequence("adl-rundle-6").video)

    def footage(self, name: str) -> Clip:
        return self._as_it_is(name, required(data_folder() / "footage" / name))

    def camera(self, name: str) -> Clip:
        return self._as_it_is(name, next(required(data_folder() / "cameras" / name).glob("video.*")))

    def crowd(self, people: int) -> Clip:
        """Eight seconds of a rendered square at 1080p, the same but for the number of people in it."""
        seconds = _QUICK_FRAMES / 25 if self.quick else 8
        scene = Scene(crowd(people, seconds, DISTANT), view=DISTANT, size=FULL_HD, fps=25, seconds=seconds)
        renderer = [path.read_bytes() for path in sorted((CHECKOUT / "benchmarks" / "scenes").glob("*.py"))]
        return Clip(
            f"{people} people", cached((people, seconds, renderer), lambda to: scene.write(to, crf=23))
        )

    def _as_it_is(self, name: str, path: Path) -> Clip:
        return Clip(name, transcode(path, f"trim=end_frame={_QUICK_FRAMES}") if self.quick else path)
