"""The sound of a video that is being written."""

from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

RATE = 32_000
SLACK = 0.1
"""Seconds by which sound may be early or late before it is put back in step."""
LONGEST_SILENCE = 60.0
"""A longer gap is jumped over rather than encoded."""


class SoundTrack:
    """Encodes any source's sound as AAC, which browsers play, and keeps it in step across gaps and joins."""

    def __init__(self, container: OutputContainer) -> None:
        self._container = container
        self._stream = container.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="stereo")
        self._stream.codec_context.bit_rate = 64_000
        self._resampler = av.AudioResampler()
        self._kind: tuple[str, str, int] | None = None
        self._written = 0  # samples

    def write(self, time: float, samples: av.AudioFrame) -> None:
        if time < self._written / RATE - SLACK:
            return
        self.keep_up(time)
        kind = samples.format.name, samples.layout.name, samples.sample_rate
        if kind != self._kind:
            self._kind, self._resampler = kind, av.AudioResampler("fltp", "stereo", RATE)
        samples.pts = None
        for converted in self._resampler.resample(samples):
            self._encode(converted)

    def keep_up(self, time: float) -> None:
        """Be silent up to `time`, if nothing has been heard until then."""
        missing = round(time * RATE) - self._written
        if missing > SLACK * RATE:
            silence = np.zeros((2, min(missing, round(LONGEST_SILENCE * RATE))), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, "fltp", "stereo")
            samples.sample_rate = RATE
            self._written += missing - samples.samples
            self._encode(samples)

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))

    def _encode(self, samples: av.AudioFrame) -> None:
        samples.pts, samples.time_base = self._written, Fraction(1, RATE)
        self._written += samples.samples
        self._container.mux(self._stream.encode(samples))
