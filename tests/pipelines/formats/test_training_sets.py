import json
from pathlib import Path

import pytest
import yaml

from benchmarks.peers import in_peers
from benchmarks.timing import run as run_command
from pipelines.formats.manifest import Source
from tests.clips import numbered, write_clip
from tests.commands import contents, snaketrack
from tests.runs import SIZE, block, write_run

both = pytest.mark.parametrize("kind", ["yolo", "coco"])


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    """Of two videos that have one name."""
    monkeypatch.chdir(tmp_path)
    for first, label in enumerate(["vehicle", "dog"]):
        Path(label).mkdir()
        video = write_clip(Path(label, "front door.mp4"), numbered(4, SIZE, first=first), rate=10)
        write_run(Path(label, "run"), [[block(1, label=label)]] * 4, sources=(Source.of(video),))


def export(kind, label, *options, status=0):
    return snaketrack("export", f"{label}/run", "--format", kind, "-o", kind, *options, status=status)


def held(kind, part=""):
    """The class and the frame, from 1, of each picture in a part."""
    folder = Path(kind, part)
    if kind == "yolo":
        names = yaml.safe_load(Path("yolo/data.yaml").read_text())["names"]
        found = {path.stem: names[int(path.read_text().split()[0])] for path in folder.glob("labels/*")}
    else:
        data = json.loads(path.read_text()) if (path := folder / "annotations.json").exists() else {}
        names = {one["id"]: one["name"] for one in data.get("categories", ())}
        stems = {one["id"]: Path(one["file_name"]).stem for one in data.get("images", ())}
        found = {stems[one["image_id"]]: names[one["category_id"]] for one in data.get("annotations", ())}
    assert found.keys() == {path.stem for path in folder.glob("images/*")}
    return sorted((label, int(stem[-6:])) for stem, label in found.items())


@pytest.mark.usefixtures("peers")
def test_ultralytics_and_pycocotools_load_a_set_of_two_videos():
    for kind in "yolo", "coco":
        export(kind, "vehicle", "--val", 0.25)
        export(kind, "dog", "--val", 0.5, "--add")
    folders = (Path(kind).resolve() for kind in ("yolo", "coco"))
    read = json.loads(run_command(in_peers("read_training_sets.py", *folders)))
    assert read["yolo"] == read["coco"]
    assert all(name.startswith("front_door-") for name in read["yolo"]["train"])
    assert sorted((*labels, name[-5]) for name, labels in read["yolo"]["val"].items()) == [
        ("dog", "3"),
        ("dog", "4"),
        ("vehicle", "4"),
    ]
    assert len(read["yolo"]["train"]) == 5


@both
def test_adding_a_run_again_replaces_only_its_own_files(kind):
    export(kind, "vehicle", "--last", 1)
    assert "--add" in export(kind, "dog", status=1)
    export(kind, "dog", "--add", "--val", 0.5)
    export(kind, "vehicle", "--add", "--first", 3)
    assert (held(kind), held(kind, "val")) == (
        [("dog", 1), ("dog", 2), ("vehicle", 4)],
        [("dog", 3), ("dog", 4)],
    )
    export(kind, "dog", "--add", "--last", 0)
    assert (held(kind), held(kind, "val")) == ([("dog", 1), ("vehicle", 4)], [])
    assert not Path(kind, "val").exists()


@both
def test_overwrite_begins_the_set_again(kind):
    export(kind, "vehicle", "--add", "--val", 0.5)
    export(kind, "dog", "--overwrite", "--last", 0)
    assert (held(kind), held(kind, "val")) == ([("dog", 1)], [])


def test_a_data_yaml_of_the_users_is_followed_and_never_changed():
    Path("yolo").mkdir()
    Path("yolo/data.yaml").write_text(
        mine := "names: {0: cat, 1: dog}  # mine\ntrain: [own, ./images]\nval: own\n"
    )
    before = contents(Path("yolo"))
    assert "the class 'vehicle' and val/images under val" in export(
        "yolo", "vehicle", "--add", "--val", 0.5, status=1
    )
    assert contents(Path("yolo")) == before
    export("yolo", "dog", "--add", "--last", 0)
    assert (held("yolo"), Path("yolo/data.yaml").read_text()) == ([("dog", 1)], mine)


def test_a_set_whose_classes_are_unknown_is_not_added_to():
    export("yolo", "vehicle")
    Path("yolo/data.yaml").unlink()
    assert "has lost its data.yaml" in export("yolo", "dog", "--add", status=1)
