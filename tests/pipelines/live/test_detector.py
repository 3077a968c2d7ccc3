"""`live --detector`, with a real model."""

from itertools import islice

import av
import pytest

from pipelines import open_run
from tests.live import live_here


@pytest.fixture
def photograph(data, tmp_path):
    """Four seconds in which real people stand quite still."""
    with av.open(str(next((data / "tracking" / "tud-stadtmitte").glob("video.*")))) as source:
        [frame] = islice(source.decode(video=0), 150, 151)
    with av.open(str(tmp_path / "still.mp4"), "w") as container:
        stream = container.add_stream("libx264", 10, {"preset": "ultrafast"})
        stream.codec_context.width, stream.codec_context.height = frame.width, frame.height
        for _ in range(40):
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(format="bgr24"), "bgr24"))
            )
        container.mux(stream.encode())
    return tmp_path / "still.mp4"


def test_a_camera_with_a_detector_outlines_people_who_never_move(photograph, data, tmp_path):
    model = data / "detectors" / "yolov8n_int8.tflite"
    assert live_here(photograph, "--detector", model, "--no-video", "-o", tmp_path / "out").exit_code == 0
    *_, last = open_run(tmp_path / "out").rows()
    assert sum(track.label == "person" and bool(track.outline) for track in last.tracks) >= 3


def test_a_model_that_cannot_be_read_is_refused_before_anything_is_written(clip, tmp_path):
    result = live_here(clip, "--detector", tmp_path / "none.onnx", "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert "none.onnx" in result.stderr
    assert not (tmp_path / "out").exists()
