"""The limit: bare decoding, and x264 at its fastest. python -m benchmarks.speed.codec VIDEO [OUTPUT]"""

import sys
from collections import deque
from collections.abc import Iterator

import av
from av.video.frame import PictureType


def decode(source: str, threads: str = "AUTO") -> Iterator[av.VideoFrame]:
    with av.open(source) as container:
        container.streams.video[0].codec_context.thread_type = threads
        yield from container.decode(video=0)


def encode(frames: Iterator[av.VideoFrame], output: str) -> None:
    with av.open(output, "w") as container:
        stream = container.add_stream("libx264", options={"preset": "ultrafast"})
        encoder = stream.codec_context
        encoder.thread_type = "AUTO"
        for frame in frames:
            if not encoder.is_open:
                encoder.width, encoder.height, encoder.time_base = frame.width, frame.height, frame.time_base
            frame.pict_type = PictureType.NONE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


if __name__ == "__main__":
    if len(sys.argv) > 2:
        encode(decode(sys.argv[1]), sys.argv[2])
    else:
        deque(decode(sys.argv[1]), maxlen=0)
