"""The one rule for writing, as each command keeps it."""

import json
import random
import shutil
from pathlib import Path

import cv2
import pytest

from pipelines.errors import Failure
from pipelines.formats import layout
from pipelines.formats.corrections import Label
from pipelines.formats.exports import FORMATS
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.ownership import RECORD, Claim
from pipelines.formats.reader import open_run
from pipelines.formats.scene_file import save_scene
from pipelines.formats.writer import RunWriter
from tests.clips import numbered, write_clip
from tests.commands import GATE, contents, snaketrack, table
from tests.runs import GROUND, SIZE, block, write_run

FRAMES = [[block(1)], [block(1, left=2)]]
DRAWN = {"lines": {"drawn": ((10.0, 0.0), (10.0, 40.0))}}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clip(Path("a.mp4"), numbered(2, SIZE))


@pytest.fixture
def run():
    return write_run(Path("run"), FRAMES, sources=(Source.of(Path("a.mp4")),))


def plant(*names):
    """Make files of the user's, and return what they hold."""
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# my own {path}")
    return {Path(name): Path(name).read_bytes() for name in names}


def is_intact(files):
    return all(path.is_file() and path.read_bytes() == content for path, content in files.items())


def refused(*arguments):
    """What a command says when it refuses, having changed nothing."""
    before = contents(Path())
    said = snaketrack(*arguments, status=1)
    assert contents(Path()) == before
    return said


def frames_folder(path):
    path.mkdir(parents=True)
    for number, image in enumerate(numbered(2, SIZE), 1):
        cv2.imwrite(str(path / f"{number:06}.png"), image)
    return path


@pytest.mark.parametrize(
    ("kind", "name"),
    [("yolo", "images/000900.jpg"), ("yolo", "labels/000900.txt"), ("masks", "20260314.png")],
)
def test_an_export_leaves_numbered_files_that_are_not_its_own(run, kind, name):
    mine = plant(f"set/{name}")
    snaketrack("export", run, "--format", kind, "-o", "set")
    snaketrack("export", run, "--format", kind, "-o", "set", "--overwrite", "--last", 0)
    assert is_intact(mine)
    assert list(Path("set").rglob("000001.*"))
    assert not list(Path("set").rglob("000002.*"))


@pytest.mark.parametrize("name", ["data.yaml", "images/000002.jpg", "labels"])
def test_a_clash_with_the_users_data_set_is_refused_by_name_before_any_work(run, name):
    plant(f"set/{name}")
    said = refused("export", run, "--format", "yolo", "-o", "set", "--overwrite")
    assert f"set/{name} is" in said
    assert "Exporting" not in said


def test_a_result_that_the_user_has_edited_is_theirs_and_a_copy_of_one_is_still_ours(run):
    snaketrack("export", run, "--format", "yolo", "-o", "first")
    shutil.copytree("first", "set", copy_function=shutil.copyfile)
    label = Path("set/labels/000002.txt")
    label.write_bytes(mended := b"1" + label.read_bytes()[1:])
    again = "export", run, "--format", "yolo", "-o", "set", "--overwrite"
    assert "000002.txt has been changed" in refused(*again)
    snaketrack(*again, "--last", 0)
    assert label.read_bytes() == mended
    assert not Path("set/images/000002.jpg").exists()


def test_exports_of_two_formats_share_a_folder(run):
    for kind in "masks", "coco":
        snaketrack("export", run, "--format", kind, "-o", "set")
    snaketrack("export", run, "--format", "masks", "-o", "set", "--overwrite", "--last", 0)
    assert len(list(Path("set/images").iterdir())) == 2


@pytest.mark.parametrize("how", ["renamed", "moved far", "exported by us"])
def test_an_export_never_goes_among_the_frames_of_the_footage(run, how):
    if how == "exported by us":
        snaketrack("export", run, "--format", "masks", "-o", "old/frames")
    else:
        frames_folder(Path("old/frames"))
    write_run(Path("old/run"), FRAMES, sources=(Source.of(Path("old/frames")),))
    Path("old").rename("new")
    frames = Path("new/frames").rename("elsewhere") if how == "moved far" else "new/frames"
    assert "frames of the footage" in refused(
        "export", "new/run", "--format", "masks", "-o", frames, "--overwrite"
    )


@pytest.mark.parametrize("name", ["scene.yaml", "corrections.json", "visits.csv", "tracks.jsonl", RECORD])
def test_an_export_cannot_take_a_name_of_the_run_folder(run, name):
    assert name in refused("export", run, "--format", "csv", "-o", run / name, "--overwrite")


def test_track_leaves_the_users_files_that_have_a_reports_names():
    mine = plant("out/visits.csv", "out/report.html", "out/rendered.mp4")
    for options in [], ["--overwrite"]:
        snaketrack("track", "a.mp4", "-o", "out", *options)
    assert "visits.csv is not Snaketrack's" in refused("report", "out", "--overwrite")
    assert "rendered.mp4 is not Snaketrack's" in refused("render", "out", "--overwrite")
    assert is_intact(mine)


@pytest.mark.parametrize("name", ["run.json", "annotated.mp4", "scene.jpg", "corrections.json"])
def test_track_refuses_a_name_that_the_user_has_taken(name):
    plant(f"out/{name}")
    assert f"out/{name} is not Snaketrack's" in refused("track", "a.mp4", "-o", "out", "--overwrite")


def test_a_new_run_moves_the_review_aside_and_says_where(run):
    for number in 1, 2:
        write_run(run, FRAMES, overwrite=True)
        open_run(run).correct(Label(1, f"staff {number}"))
        save_scene(open_run(run), DRAWN)
        snaketrack("report", run)
        said = snaketrack("track", "a.mp4", "-o", run, "--overwrite", "--quiet")
        place = run / "earlier-runs" / str(number)
        assert f"corrections.json and scene.yaml, was moved to {place}" in said
        assert open_run(place).labels == {1: f"staff {number}"}
        assert "drawn" in (place / "scene.yaml").read_text()
        assert not any((run / name).exists() for name in ("corrections.json", "scene.yaml", "report.html"))


@pytest.mark.parametrize("why", ["given as the config", "written by the user"])
def test_a_scene_that_the_user_relies_on_stays_where_it_is(run, why):
    scene, options = run / "scene.yaml", []
    if why == "given as the config":
        save_scene(open_run(run), DRAWN)
        options = ["--config", scene]
    else:
        scene.write_text("seed: 1")
    before = scene.read_bytes()
    assert "scene.yaml stays" in snaketrack("track", "a.mp4", "-o", run, "--overwrite", *options)
    assert scene.read_bytes() == before


def test_drawing_keeps_the_scene_file_that_the_user_wrote(run):
    (run / "scene.yaml").write_text("seed: 1  # measured twice")
    for _ in range(2):
        save_scene(open_run(run), DRAWN)
    assert [path.read_text() for path in run.glob("earlier-scenes/*/*")] == ["seed: 1  # measured twice"]


@pytest.fixture
def archive():
    Path("archive").mkdir()
    shutil.copy("a.mp4", "archive")
    return "archive"


def test_batch_leaves_the_users_summary_and_drafts(archive):
    mine = plant("out/summary.csv", "out/.drafts/letter.txt", "out/.lock")
    assert "summary.csv is not Snaketrack's" in refused("batch", archive, "-o", "out", "--overwrite")
    Path("out/summary.csv").unlink()
    del mine[Path("out/summary.csv")]
    snaketrack("batch", archive, "-o", "out")
    assert is_intact(mine)


@pytest.mark.parametrize(("command", "name"), [("render", "rendered.mp4"), ("report", "report.html")])
def test_batch_with_new_settings_keeps_what_was_made_of_a_run(archive, command, name):
    snaketrack("batch", archive, "-o", "out")
    snaketrack(command, "out/a.mp4")
    before = contents(Path("out/a.mp4"))
    assert name in snaketrack("batch", archive, "-o", "out", *GATE, status=1)
    assert contents(Path("out/a.mp4")) == before
    snaketrack("batch", archive, "-o", "out", *GATE, "--overwrite")
    assert not Path("out/a.mp4", name).exists()


def test_batch_keeps_the_runs_of_another_archive_with_the_same_names(archive):
    snaketrack("batch", archive, "-o", "out")
    Path("other").mkdir()
    write_clip(Path("other/a.mp4"), numbered(3, SIZE))
    assert "another recording of that name" in refused("batch", "other", "-o", "out")

    shutil.copy("other/a.mp4", archive)  # as when another card is put in
    assert "earlier-runs/1" in snaketrack("batch", archive, "-o", "out")
    assert [open_run(f"out/a.mp4/{place}").frame_count for place in ("earlier-runs/1", ".")] == [2, 3]
    assert Path("out/a.mp4/earlier-runs/1/annotated.mp4").exists()
    assert table(Path("out/summary.csv"))[0]["frames"] == "3"


@pytest.mark.parametrize(
    "second", [("track", "a.mp4", "--overwrite"), ("batch", "archive")], ids=lambda c: c[0]
)
def test_a_run_folder_has_one_writer_at_a_time(archive, second):
    with RunWriter(Path("out"), Manifest(sources=(), size=SIZE)):
        assert "another snaketrack command is writing to out" in refused(*second, "-o", "out")
    snaketrack(*second, "-o", "out")


def test_track_keeps_out_of_its_own_frames_and_of_its_own_input(run):
    frames = frames_folder(Path("frames"))
    assert "among the frames" in refused("track", frames, "-o", frames)
    snaketrack("render", run)
    assert "is an input" in refused("track", run / "rendered.mp4", "-o", run, "--overwrite")


def test_what_is_made_of_a_run_that_has_been_replaced_is_not_saved(run):
    stale = open_run(run)
    write_run(run, FRAMES, overwrite=True, sources=stale.manifest.sources)
    before = contents(run)
    for change in lambda: stale.correct(Label(1, "staff")), lambda: save_scene(stale, DRAWN):
        with pytest.raises(Failure, match="has been replaced"):
            change()
    assert contents(run) == before


def test_a_file_that_appears_during_the_work_is_not_replaced():
    with Claim(Path("out"), "export", ["a.txt"], overwrite=True) as claim:
        (claim.drafts / "a.txt").write_text("ours")
        mine = plant("out/a.txt")
        with pytest.raises(Failure, match="not Snaketrack's"):
            claim.publish()
    assert contents(Path("out")) == mine


def test_a_record_vouches_for_nothing_outside_its_folder_and_a_damaged_one_for_nothing(run):
    mine = plant("thesis.txt")
    record = json.loads((run / RECORD).read_text())
    record["files"] |= {name: ["run", []] for name in ("../thesis.txt", str(Path("thesis.txt").resolve()))}
    (run / RECORD).write_text(json.dumps(record))
    snaketrack("track", "a.mp4", "-o", run, "--overwrite")
    (run / RECORD).write_text("")
    snaketrack("track", "a.mp4", "-o", run, "--overwrite")
    assert is_intact(mine)


COMMANDS = {
    "track": ("track", "a.mp4", "-o", "out", "--diagnose"),
    "track again": ("track", "a.mp4", "-o", "out", "--no-video"),
    "batch": ("batch", "archive", "-o", "out"),
    "report": ("report", "out"),
    "report again": ("report", "out", "--title", "Again"),
    "render": ("render", "out"),
    "render elsewhere": ("render", "run", "-o", "out/film.mp4"),
    "segment": ("segment", "dot.png", "-o", "out"),
    **{kind: ("export", "run", "--format", kind, "-o", "out") for kind in ("masks", "coco", "cvat", "yolo")},
    **{
        f"add to {kind}": ("export", "run", "--format", kind, "-o", "out", "--add", "--val", 0.5)
        for kind in ("coco", "yolo")
    },
    "import": ("import", "out", "edited.xml"),
    **{f"{kind} file": ("export", "run", "--format", kind, "-o", "out/people.json") for kind in FORMATS},
    "pedpy file": (
        "export",
        "run",
        "--format",
        "pedpy",
        "--set",
        f"ground={GROUND['ground']}",
        "-o",
        "out/people.json",
    ),
    "live": ("live", "a.mp4", "-o", "out", "--no-preview", "--set", "live.keep_days=1e-9"),
}
LIKELY_NAMES = [
    *layout.WRITERS,
    *("000001.png", "000002.png", "000003.png", "20260314.png", "ids.csv", "data.yaml", "film.mp4"),
    *("images/000001.jpg", "images/000007.jpg", "labels/000001.txt", "labels/000007.txt", "labels.json"),
    *("val/annotations.json", "val/images/000002.jpg", "val/labels/000002.txt"),
    *("annotations.json", "annotations.xml", "people.json", "people.ids.csv", "people.images/000009.jpg"),
    *("summary.csv", ".drafts/letter", ".lock", "live.lock", "a.mp4/visits.csv", "a.mp4/annotated.mp4"),
    *("dot.json", "dot.labels.png", "dot.evolution.mp4", "earlier-reports/1/report.html"),
    *(
        "earlier-runs/1/run.json",
        "20200101T000000Z/annotated.mp4",
        "20200101T000000Z/earlier-reports/1/visits.csv",
    ),
]


@pytest.mark.parametrize("name", COMMANDS)
def test_no_command_harms_a_foreign_file(run, archive, name, monkeypatch):
    """Foreign files arrive before and between the commands, beside our files and in their place."""
    monkeypatch.setattr("pipelines.live.session.warm_up", lambda *_: None)
    cv2.imwrite("dot.png", next(numbered(1, (16, 16))))
    snaketrack("export", run, "--format", "cvat", "-o", "task.xml")
    Path("edited.xml").write_text(Path("task.xml").read_text().replace('label="person"', 'label="staff"'))
    chance, succeeded = random.Random(name), 0
    quick = [other for other in COMMANDS if other not in ("live", "segment")]
    for count in 0, 4, 12:
        mine = {}
        if name.startswith(("report", "render", "import")):
            write_run(Path("out"), FRAMES, sources=(Source.of(Path("a.mp4")),))
        for step, command in enumerate([name, name, chance.choice(quick), name]):
            holds_run = Path("out/run.json").exists()
            names = [
                f"out/{n}" for n in chance.sample(LIKELY_NAMES, count) if not (holds_run and n in layout.CORE)
            ]
            mine |= plant(*(n for n in names if not (Path(n).is_dir() or Path(n).parent.is_file())))
            overwrite = ["--overwrite"] * (step > 0 and command not in ("live", "import"))
            said = snaketrack(*COMMANDS[command], *overwrite, status=None)
            assert is_intact(mine), (command, said)
            assert not list(Path().rglob(".snaketrack-*.drafts"))
            succeeded += command == name and "Error" not in said
        shutil.rmtree("out", ignore_errors=True)
    assert succeeded >= 2
