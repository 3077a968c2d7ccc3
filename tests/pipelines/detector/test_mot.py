"""Detections in MOTChallenge's form, as people save them."""

import pytest

from pipelines.detector.mot import DetectionFile
from pipelines.errors import Failure

CLEAN = "1,-1,11,21,30.5,40,0.5,-1,-1,-1\n3,-1,1,1,5,5,0.25,-1,-1,-1\n"


@pytest.fixture
def read(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "det.txt").write_bytes(text.encode(encoding))
        return DetectionFile(tmp_path / "det.txt")

    return saved


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",-1,-1,-1", ""),
        "Door 2\n\nframe,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n" + CLEAN + ",,,,\n",
        "\n".join(reversed(CLEAN.split())),
    ],
)
def test_each_way_of_saving_gives_the_same_boxes(read, text):
    file = read(text)
    first = file.in_frame(1)
    assert (first.boxes.tolist(), first.scores.tolist()) == ([[10, 20, 40.5, 60]], [0.5])
    assert first.labels == ("person",)
    assert file.in_frame(2) is None
    assert file.in_frame(3).scores.tolist() == [0.25]
    assert not file.remarks


def test_truth_that_is_marked_to_be_ignored_is_left_out(read):
    found = read("1,1,1,1,5,5,1,1,0.5\n1,2,9,9,5,5,0,7,1\n1,3,7,7,5,5,1,3,1\n").in_frame(1)
    assert (found.boxes[:, 0].tolist(), found.scores.tolist()) == ([0, 6], [1, 1])
    assert found.labels == ("person", "3")


@pytest.mark.parametrize(
    ("given", "taken", "remarks"),
    [
        ((-1, -1), (1, 1), 0),
        ((-1, 0.5), (1, 0.5), 0),
        ((-0.5, 2), (0.378, 0.881), 1),
        ((20, 80), (0.25, 1), 1),
    ],
)
def test_scores_are_brought_between_0_and_1(read, given, taken, remarks):
    file = read("".join(f"1,-1,1,1,5,5,{score}\n" for score in given))
    assert file.in_frame(1).scores == pytest.approx(taken, abs=0.001)
    assert len(file.remarks) == remarks


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,-1,1,one,5,5,1", "expected numbers"),
        ("2,-1,1,,5,5,1", "expected numbers"),
        ("2,-1,1", "expected numbers"),
        ("2,-1,1,1,nan,5,1", "missing"),
        ("0,-1,1,1,5,5,1", "count from 1"),
        ("0.04,-1,1,1,5,5,1", "whole numbers"),
        ("2,-1,1,1,-5,5,1", "negative"),
    ],
)
def test_a_bad_row_is_named(read, row, cause):
    with pytest.raises(Failure, match=f"det.txt, line 4: .*{cause}.*{row}"):
        read(f"{CLEAN}\n{row}\n{CLEAN}")


def test_other_columns_and_encodings_are_refused(read):
    with pytest.raises(Failure, match="line 1: expected frame, id, left"):
        read("frame,id,x1,y1,x2,y2,score\n" + CLEAN)
    with pytest.raises(Failure, match="UTF-8"):
        read(CLEAN, "utf-16")
