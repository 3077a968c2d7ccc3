"""Small videos as recorders and phones save them, made and read back with PyAV alone."""

from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import Interpolation

SIZE = (96, 64)
GREY = 50
EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def numbered(count, size=SIZE, first=0):
    """Grey pictures with their number in eight bars below, and a white mark in the top left corner."""
    for number in range(first, first + count):
        image = np.full((size[1], size[0], 3), GREY, np.uint8)
        bits = number >> (np.arange(size[0]) * 8 // size[0]) & 1
        image[size[1] // 2 :] = 255 * bits[:, None]
        image[: size[1] // 4, : size[0] // 4] = 255
        yield image


def number_of(image):
    height, width = image.shape[:2]
    return sum(int(image[3 * height // 4, (2 * bit + 1) * width // 16, 0] > 127) << bit for bit in range(8))


def write_clip(
    path,
    images,
    *,
    rate=10,
    times=None,
    codec="libx264",
    pixels="yuv420p",
    options=None,
    rotation=0,
    aspect=None,
    sound=None,
    tags=None,
    muxing=None,
):
    """`sound` is a codec's name: a tone then lasts as long as the pictures."""
    images = list(images)
    ticks = Fraction(1, 1000) if times else 1 / Fraction(rate)
    times = times or [number / Fraction(rate) for number in range(len(images))]
    with av.open(f"file:{path}", "w", container_options=muxing) as container:
        container.metadata.update(tags or {})
        defaults = {"crf": "12", "preset": "veryfast", "g": "10"} if codec == "libx264" else {}
        video = container.add_stream(codec, Fraction(rate), defaults | (options or {}))
        context = video.codec_context
        context.height, context.width = images[0].shape[:2]
        context.pix_fmt, context.time_base, context.thread_count = pixels, ticks, 1
        if aspect:
            context.sample_aspect_ratio = aspect
        if rotation:
            video.set_display_rotation(rotation)
        audio = sound and container.add_stream(sound, 8000, layout="mono")
        for time, image in zip(times, images, strict=True):
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts, frame.time_base = round(time / ticks), ticks
            container.mux(video.encode(frame))
            if audio:
                container.mux(audio.encode(_tone(time, 1 / rate)))
        container.mux(video.encode())
        if audio:
            container.mux(audio.encode())
    return path


def _tone(start, seconds):
    first = round(start * 8000)
    wave = 10_000 * np.sin(np.arange(first, first + round(seconds * 8000)) * 2 * np.pi * 440 / 8000)
    frame = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], "s16", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 8000, first, Fraction(1, 8000)
    return frame


def read_clip(path):
    """The times and BGR pictures of a video, as far as it plays."""
    times, images = [], []
    with av.open(f"file:{path}") as container:
        try:
            for frame in container.decode(video=0):
                times.append(frame.time)
                images.append(frame.to_ndarray(format="bgr24", interpolation=EXACT))
        except av.InvalidDataError:
            pass
    return times, images


def loudness(path):
    """Whether there is sound in each whole half second."""
    with av.open(f"file:{path}") as container:
        half = container.streams.audio[0].codec_context.sample_rate // 2
        wave = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    return (wave[: len(wave) // half * half].reshape(-1, half).std(axis=1) > 0.1).tolist()


def zero_packets(path, numbers):
    """Overwrite these video packets of an MP4 with zeros, as a bad sector would."""
    with av.open(f"file:{path}") as container:
        places = [(packet.pos, packet.size) for packet in container.demux(video=0)]
    with path.open("r+b") as file:
        for number in numbers:
            file.seek(places[number][0])
            file.write(bytes(places[number][1]))
    return path
