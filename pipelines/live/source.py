"""Where a camera is, and how to speak of it without giving its password away."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from pipelines.errors import Failure
from pipelines.runtime.addresses import SCHEME, expanded, masked, resolved, scrubbed


@dataclass(frozen=True, slots=True)
class Source:
    """A camera, or a file that stands in for one. Only `address` holds secrets, and only FFmpeg gets it."""

    kind: Literal["url", "webcam", "file"]
    shown: str
    address: str = field(repr=False)

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> Self:
        """Take a URL, a webcam's number or device, or the name of a file in `folder`.

        `${NAME}` stands for an environment variable, as the whole source or as any part of a URL.
        """
        text = text.strip()
        if not SCHEME.match(text):
            text = expanded(text).strip()
        if SCHEME.match(text):
            return cls("url", masked(text), resolved(text))
        if text.isdecimal() or text.startswith(("/dev/video", "/dev/v4l/", "video=")):
            return cls("webcam", f"webcam {text}", text)
        path = folder / os.path.expanduser(text)  # noqa: PTH111 (pathlib raises for an unknown user)
        if not text or not os.path.exists(path):  # noqa: PTH110 (pathlib's errors would repeat the text)
            raise Failure(f"{masked(text)}: no such file. A camera's address begins like rtsp:// or http://")
        return cls("file", str(path), str(path.absolute()))

    def scrub(self, text: str) -> str:
        """Make safe a text that we did not write, such as a traceback."""
        return scrubbed(text, self.address, self.shown) if self.kind == "url" else text
