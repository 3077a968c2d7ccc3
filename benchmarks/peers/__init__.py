"""Scripts that run in the peers' environment, and so import nothing of ours."""

from pathlib import Path

from benchmarks.data import peers_python, required

FOLDER = Path(__file__).parent


def in_peers(script: str, *arguments: object) -> list[object]:
    """The command that runs one of this folder's scripts."""
    python = required(peers_python(), "run `python -m benchmarks.peers`, or set SNAKETRACK_PEERS")
    return [python, FOLDER / script, *arguments]
