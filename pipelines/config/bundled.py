"""Where the presets and the sample are: inside the package once installed, beside it in a checkout."""

from pathlib import Path


def bundled(folder: str) -> Path:
    """The `configs` or `videos` folder."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder
