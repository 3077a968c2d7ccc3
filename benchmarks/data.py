"""Where to find the two things that a checkout lacks: real footage, and the peers' environment."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]


class MissingError(Exception):
    """Something that a benchmark needs is not on this machine."""


def required(path: Path, remedy: str = "set SNAKETRACK_DATA (see videos/README.md)") -> Path:
    """The path, if it exists."""
    if not path.exists():
        raise MissingError(f"there is no {path}: {remedy}")
    return path


def data_folder() -> Path:
    """The folder of real footage and pictures, laid out as videos/README.md describes. It may be absent."""
    return Path(os.environ.get("SNAKETRACK_DATA", CHECKOUT.parent / "shared" / "data")).resolve()


def peers_python() -> Path:
    """The interpreter that has benchmarks/peers/requirements.txt. It may be absent.

    Those packages bring other builds of `cv2`, so they cannot share an environment with ours.
    """
    environment = Path(os.environ.get("SNAKETRACK_PEERS", CHECKOUT / ".venv-peers")).absolute()
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
