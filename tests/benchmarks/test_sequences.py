"""The scoring itself, on results whose scores can be worked out by hand."""

import av
import cv2
import numpy as np
import pytest

from benchmarks.accuracy import score_peer
from benchmarks.sequences import Sequence, sequence


@pytest.mark.usefixtures("peers")
def test_the_truth_of_a_variant_is_cut_and_scaled_like_its_video(tmp_path):
    (tmp_path / "gt.txt").write_text(
        "".join(f"{n},7,{40 * n + 1},1,20,60,1,-1,-1,-1\n" for n in range(1, 13))
    )
    # Frames 3, 5, 7 and 9 at half size, with the id changing half way.
    result = tmp_path / "result.txt"
    result.write_text("1,1,61,1,10,30\n2,1,101,1,10,30\n3,2,141,1,10,30\n4,2,181,1,10,30\n")
    scores = Sequence(tmp_path, scale=0.5, first=2, stop=10, step=2).judge(result)
    assert (scores["HOTA"], scores["MOTA"], scores["IDF1"]) == pytest.approx((100 * 0.5**0.5, 75, 50))


def test_pixels_that_are_neither_object_nor_background_are_not_scored(tmp_path):
    truth = np.tile(np.array([255, 255, 255, 170, 0, 0], np.uint8), (2, 1))
    with av.open(tmp_path / "truth.mkv", "w") as container:
        stream = container.add_stream("ffv1", width=6, height=2, pix_fmt="gray")
        container.mux(stream.encode(av.VideoFrame.from_ndarray(truth, format="gray")) + stream.encode())
    cv2.imwrite(str(tmp_path / "000001.png"), np.tile(np.array([0, 0, 256, 2, 2, 0], np.uint16), (2, 1)))
    assert Sequence(tmp_path).judge(tmp_path) == pytest.approx(
        {"F": 0.4, "precision": 1 / 2, "recall": 1 / 3}
    )


@pytest.mark.usefixtures("data", "peers")
def test_the_peer_keeps_its_known_score():
    scores = score_peer(sequence("tud-stadtmitte"))
    assert (scores["HOTA"], scores["MOTA"], scores["IDF1"]) == pytest.approx((14.5, -76.6, 7.8), abs=0.5)
