import json
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageOps

from pipelines.cli import main
from pipelines.stills.outputs import distinct_stems

TRUTH = np.zeros((101, 161), np.uint8)
cv2.circle(TRUTH, (45, 55), 28, 1, cv2.FILLED)
cv2.circle(TRUTH, (120, 35), 17, 2, cv2.FILLED)
GREY = np.where(TRUTH, 200, 40).astype(np.uint8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("discs.png", cv2.circle(GREY.copy(), (130, 85), 2, 200, cv2.FILLED))


def run(*arguments):
    return CliRunner().invoke(main, ["segment", *arguments], catch_exceptions=False)


def labels_of(stem):
    return np.asarray(Image.open(f"out/{stem}.labels.png"))


def document_of(stem):
    return json.loads(Path(f"out/{stem}.json").read_text())


def test_the_three_files_agree():
    result = run("discs.png", "-o", "out")
    assert (result.exit_code, result.stdout) == (0, "discs.png: 2 objects\n")
    labels, document = labels_of("discs"), document_of("discs")
    assert labels.dtype == np.uint16
    assert np.mean(labels == TRUTH) > 0.995
    assert [(c["id"], c["area"]) for c in document["contours"]] == [(n, np.sum(labels == n)) for n in (1, 2)]
    assert document["contours"][0]["box"] == pytest.approx([17.5, 27.5, 56, 56], abs=1)
    assert {key for stroke in document["strokes"] for key in stroke["weights"]} == {"1", "2"}
    red = cv2.inRange(cv2.imread("out/discs.overlay.png"), (0, 0, 200), (70, 70, 255))
    assert np.count_nonzero(red) == np.count_nonzero(red[78:92, 123:137]) > 0


def turned(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return lambda name: image.transpose(Image.Transpose.ROTATE_90).save(name, exif=exif)


PLAIN = Image.fromarray(GREY)
CUT_OUT = Image.fromarray(np.dstack([GREY * 0, np.uint8(255) * (TRUTH > 0)]))
SAVERS = {
    "turned.jpg": turned(PLAIN),
    "turned.tif": turned(PLAIN),
    "cut-out.png": turned(CUT_OUT.convert("RGBA")),
    "cut-out.tif": CUT_OUT.save,
    "print.jpg": PLAIN.convert("CMYK").save,
    "palette.gif": ImageOps.colorize(PLAIN, "blue", "orange").save,
    "вход 门.bmp": PLAIN.convert("1", dither=None).save,
    "float.tif": Image.fromarray(GREY / np.float32(255)).save,
    "deep.tif": Image.fromarray(GREY.astype(">u2") + 1000).save,
    "deep.png": lambda name: cv2.imwrite(name, GREY.astype(np.uint16) * 16),
    "deep-colour.png": lambda name: cv2.imwrite(name, np.dstack([GREY, GREY // 2, GREY]).astype(np.uint16)),
    "deep-colour.tif": lambda name: cv2.imwrite(name, np.dstack([GREY, GREY // 2, GREY]).astype(np.uint16)),
    "pages.tif": lambda name: PLAIN.save(name, save_all=True, append_images=[Image.new("L", PLAIN.size)]),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_kind_of_file_gives_the_same_objects(name):
    SAVERS[name](name)
    result = run(name, "-o", "out")
    assert result.exit_code == 0
    assert np.mean(labels_of(Path(name).stem) == TRUTH) > 0.995
    assert ("several pages" in result.stderr) == (name == "pages.tif")


def test_bad_pictures_are_named_and_the_rest_are_done():
    Path("text.png").write_text("no picture")
    Path("cut.png").write_bytes(Path("discs.png").read_bytes()[:300])
    Image.new("1", (7000, 7000)).save("huge.png")
    Image.new("L", (50, 50)).save("blank.png")
    result = run("text.png", "cut.png", "gone.png", "huge.png", "blank.png", "discs.png", "-o", "out")
    assert result.exit_code == 1
    for cause in (
        "text.png: not a picture",
        "cut.png: the picture is damaged",
        "gone.png: No such",
        "megapixels",
    ):
        assert cause in result.stderr
    assert [len(document_of(stem)["contours"]) for stem in ("blank", "discs")] == [0, 2]
    assert len(list(Path("out").glob("[!.]*"))) == 6


def test_a_folder_under_runs_is_made_only_for_results():
    assert run("gone.png").exit_code == 1
    assert not Path("runs").exists()
    assert run("discs.png", "-q").output == ""
    assert Path("runs/segment/discs.json").exists()


def test_earlier_results_and_inputs_are_kept():
    run("discs.png", "-o", "out")
    refused = run("discs.png", "-o", "out", "--set", "seed=3")
    assert (refused.exit_code, document_of("discs")["settings"]["seed"]) == (1, 0)
    assert "--overwrite" in refused.stderr
    run("discs.png", "-o", "out", "--set", "seed=3", "--overwrite")
    assert document_of("discs")["settings"]["seed"] == 3
    assert "is an input" in run("discs.png", "out/discs.overlay.png", "-o", "out", "--overwrite").stderr


def test_pictures_of_one_name_get_results_of_their_own():
    assert distinct_stems(map(Path, ["a/x.png", "b/X.jpg", "x-2.png", "x.tif"])) == ["x", "X-3", "x-2", "x-4"]


@pytest.mark.parametrize("method", ["contours", "geometric"])
def test_the_evolution_is_a_video(method):
    assert run("discs.png", "-o", "out", "--evolution", "--method", method).exit_code == 0
    with av.open("out/discs.evolution.mp4") as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert len(frames) > 20
    assert cv2.absdiff(frames[0], frames[-1]).mean() > 1


@pytest.mark.parametrize("method", ["particles", "geometric"])
def test_a_level_set_starts_from_the_border_or_a_mask(method):
    cv2.imwrite("plain.png", GREY)
    run("plain.png", "-o", "out", "--method", method)
    assert np.mean(labels_of("plain") == TRUTH) > 0.98
    cv2.imwrite("start.png", cv2.circle(np.zeros_like(GREY), (120, 35), 22, 1, cv2.FILLED))
    run("plain.png", "-o", "out", "--method", method, "--mask", "start.png", "--overwrite")
    assert np.mean(labels_of("plain") == (TRUTH == 2)) > 0.98


def test_a_mask_that_cannot_be_used_is_explained():
    cv2.imwrite("small.png", TRUTH[:50])
    assert run("discs.png", "--mask", "small.png").exit_code == 2
    assert "161×50" in run("discs.png", "--mask", "small.png", "--method", "geometric").stderr
