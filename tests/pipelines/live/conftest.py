import pytest

from benchmarks.cameras import RtspServer, as_camera_clip
from benchmarks.scenes import Scene, Walker
from tests.live import PASSWORD, Command, needs


@pytest.fixture(scope="session")
def scene():
    """Four seconds: empty at first, then one person walks across and leaves."""
    return Scene([Walker((0.4, -0.1, 0.75), (3.6, 1.1, 0.75))], size=(256, 192), fps=10, seconds=4)


@pytest.fixture(scope="session")
def clip(scene, tmp_path_factory):
    """The scene as a camera would encode it."""
    return as_camera_clip(scene, tmp_path_factory.mktemp("live") / "walk.mp4", keyframe_seconds=0.5)


@pytest.fixture
def rtsp(clip, tmp_path):
    """A real RTSP server with a password, not yet started."""
    needs("mediamtx", "ffmpeg")
    with RtspServer(clip, tmp_path, password=PASSWORD) as server:
        yield server


@pytest.fixture
def start(tmp_path):
    """Starts snaketrack in the background, with its results in `tmp_path / "out"`."""
    commands = []

    def start(*arguments, **options):
        commands.append(
            Command(arguments, tmp_path / "out", tmp_path / f"command-{len(commands)}", **options)
        )
        return commands[-1]

    yield start
    for command in commands:
        command.process.kill()
        command.process.wait()
