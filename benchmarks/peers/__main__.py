"""Make the peers' environment: python -m benchmarks.peers"""

import subprocess
import venv
from importlib.metadata import version

from benchmarks.data import peers_python
from benchmarks.peers import FOLDER


def pip(*arguments: object) -> None:
    subprocess.run([peers_python(), "-m", "pip", "--quiet", *map(str, arguments)], check=True)


if __name__ == "__main__":
    venv.create(peers_python().parents[1], with_pip=True)
    pip("install", "--requirement", FOLDER / "requirements.txt")
    pip("install", "--no-deps", "--requirement", FOLDER / "requirements-bare.txt")
    # Those bring two builds of OpenCV that overwrite each other. The peer gets ours, so that timings compare.
    pip("uninstall", "--yes", "opencv-python", "opencv-python-headless")
    pip("install", "--no-deps", f"opencv-python-headless=={version('opencv-python-headless')}")
    print(f"The peers' environment is ready: {peers_python()}")
