import copy
import random
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from benchmarks.cvat_model import between, shown_polygons
from benchmarks.peers import in_peers
from benchmarks.timing import run as run_command
from pipelines.formats.corrections import NEW, Delete, Draw, DrawnRow, Label, Merge, Split
from pipelines.formats.imports.annotations import read_annotations
from pipelines.formats.imports.tracks import CvatTrack, Shape
from pipelines.formats.manifest import Source
from pipelines.formats.reader import open_run
from tests.clips import numbered, write_clip
from tests.commands import contents, snaketrack
from tests.runs import SIZE, block, write_run, write_segment
from tracker.results import Track

LENGTH = 20
XML = Path("out/annotations.xml")


def walker(frame):
    """Changes shape as it goes, and is hidden in frames 8 and 9."""
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    ring = np.column_stack([8 + frame + (5 + np.sin(frame)) * np.cos(turn), 14 + 10 * np.sin(turn)])
    is_hidden = frame in (8, 9)
    return Track(
        1, (frame + 2, 4, 12, 20), () if is_hidden else (ring,), 0.8, "occluded" if is_hidden else "observed"
    )


FRAMES = [
    [walker(frame), *[block(2, 45, 6)] * (frame < 8), *[block(3, 45, 8, label="vehicle")] * (frame > 11)]
    for frame in range(LENGTH)
]


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    video = write_clip(Path("a.mp4"), numbered(LENGTH, SIZE), rate=10)
    return write_run(Path("run"), FRAMES, sources=(Source.of(video),))


def tracks(folder="run"):
    """Each track's label, and its row in each frame."""
    run, found = open_run(folder), {}
    for row in run.rows():
        for track in row.tracks:
            found.setdefault(track.id, (track.label, {}))[1][row.frame] = DrawnRow.of(track)
    return found


def exported(*options, folder="run"):
    snaketrack("export", folder, "--format", "cvat", "-o", "out", "--overwrite", *options)
    return ElementTree.parse(XML).getroot()


def imported(root, *options, folder="run", status=0):
    ElementTree.ElementTree(root).write("edited.xml")
    return snaketrack("import", folder, "edited.xml", *options, status=status)


def of(root, track):
    return root.find(f"track[@id='{track}']")


def points(ring):
    return ";".join(f"{x:.2f},{y:.2f}" for x, y in ring)


def add(root, label, kind, *shapes):
    track = ElementTree.SubElement(root, "track", id=str(len(root) + 50), label=label)
    for shape in shapes:
        ElementTree.SubElement(
            track, kind, {"keyframe": "1", **{key: str(value) for key, value in shape.items()}}
        )
    return track


def box(frame, left, **more):
    return {"frame": frame, "xtl": left, "ytl": 20, "xbr": left + 8, "ybr": 30, **more}


def nudge(track, frame, by=3):
    shape = track.find(f"polygon[@frame='{frame}']")
    ring = np.array([pair.split(",") for pair in shape.get("points").split(";")], float)
    shape.attrib |= {"points": points(ring + by), "keyframe": "1"}


def through_cvat(root):
    """As CVAT gives a file back: its own polygons between the keyframes, its own ids and its own header."""
    ElementTree.ElementTree(root).write("task.xml")
    shown, root = shown_polygons(Path("task.xml")), copy.deepcopy(root)
    root.find("meta/task/name").text = "My task"
    for number, track in enumerate(root.iter("track")):
        for shape in track.iterfind("polygon[@keyframe='0']"):
            shape.set("points", points(shown[int(shape.get("frame")), int(track.get("id"))]))
        track.set("id", str(number))
    return root


def all_keyframes(root):
    for shape in root.iter("polygon"):
        shape.set("keyframe", "1")
    return root


def rounded(root):
    for shape in root.iter("polygon"):
        shape.set(
            "points", points(np.array([p.split(",") for p in shape.get("points").split(";")], float).round())
        )
    return root


def bare(root):
    root.find("meta/task/name").text = "My task"
    for shape in root.iter("polygon"):
        shape[:] = []
    return root


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--only", "person", "--label", "walker"),
        ("--first", 3, "--last", 14, "--stride", 4),
        ("--first", 3, "--stride", 3, "--images"),
        ("--mean-iou", 0.3),
    ],
    ids=str,
)
def test_export_then_import_changes_nothing_whatever_a_tool_did_in_between(run, options):
    root = exported(*options)
    before = contents(run)
    for ways in (), (through_cvat,), (all_keyframes,), (through_cvat, all_keyframes, bare), (rounded, bare):
        changed = copy.deepcopy(root)
        for way in ways:
            changed = way(changed)
        assert "nothing changed" in imported(changed), ways
    assert contents(run) == before


def test_a_vertex_that_cvat_may_keep_or_drop_is_no_edit():
    chance = np.random.default_rng(0)
    for _ in range(150):  # a quarter of the way, two points of a bunch are exactly at the limit
        first, last = (chance.uniform(0, 90, (chance.integers(5, 30), 2)).round(1) for _ in range(2))
        track = CvatTrack("person", [Shape(0, "polygon", first), Shape(4, "polygon", last)])
        shown = np.array(between(first.tolist(), last.tolist(), 0.25))
        assert track.may_show(Shape(1, "polygon", shown))
        assert not track.may_show(Shape(1, "polygon", shown + 2))


def edit(root):
    root.remove(of(root, 2))
    of(root, 3).set("label", "bicycle")
    nudge(of(root, 1), 19)
    add(root, "dog", "box", *(box(frame, 2 * frame) for frame in range(2, 7)), box(7, 14, outside=1))
    return root


def check_edited(before, after):
    assert after.keys() == {1, 3, 4}
    assert after[3] == ("bicycle", before[3][1])
    assert (after[4][0], {frame: row.box for frame, row in after[4][1].items()}) == (
        "dog",
        {frame: (2 * frame, 20, 8, 10) for frame in range(2, 7)},
    )
    assert all(after[1][1][frame] == before[1][1][frame] for frame in range(11))
    assert after[1][1][19].box[1] == pytest.approx(7, abs=0.5)


def test_edits_come_back_as_one_step_and_only_once(run):
    before, root = tracks(), edit(exported())
    assert "1 track added, 1 track deleted, 1 track relabelled, 1 track redrawn" in imported(root)
    check_edited(before, after := tracks())
    assert "nothing changed" in imported(root)
    open_run(run).undo()
    assert tracks() == before
    imported(root)
    assert tracks() == after
    assert "nothing changed" in imported(exported())


@pytest.mark.usefixtures("peers")
def test_an_edited_file_that_datumaro_has_rewritten_comes_back_right(run):
    before, root = tracks(), exported()
    shutil.copy(XML, "plain.xml")
    for label in "dog", "bicycle":
        root.find("meta/task/labels").append(definition := copy.deepcopy(root.find("meta/task/labels/label")))
        definition.find("name").text = label
    ElementTree.ElementTree(edit(root)).write("edited.xml")
    run_command(in_peers("rewrite_cvat.py", *SIZE, Path("plain.xml").resolve(), Path("edited.xml").resolve()))
    for layout in "tracks", "images":
        assert "nothing changed" in snaketrack("import", run, *Path(f"plain-{layout}").glob("*.xml"))
        snaketrack("import", run, *Path(f"edited-{layout}").glob("*.xml"))
        check_edited(before, tracks())
        open_run(run).undo()


def test_shapes_are_interpolated_as_cvat_does_and_an_open_track_runs_to_the_end():
    root, first, last = exported(), [(1, 1), (9, 2), (5, 9)], [(21, 21), (29, 20), (30, 28), (22, 29)]
    add(
        root, "person", "polygon", {"frame": 2, "points": points(first)}, {"frame": 6, "points": points(last)}
    )
    add(root, "person", "box", box(0, 0), box(1, 40, keyframe=0), box(4, 8, rotation=90, outside=1))
    add(
        root,
        "person",
        "mask",
        {"frame": 19, "rle": "1, 2, 1, 2", "left": 5, "top": 6, "width": 3, "height": 2},
    )
    add(root, "person", "polyline", {"frame": 1, "points": "1,1;2,2"})
    assert "1 of <polyline>" in imported(root)
    polygons, boxes, masks = (tracks()[track][1] for track in (4, 5, 6))
    assert list(polygons) == list(range(2, LENGTH))
    assert np.allclose(polygons[3].to_track(4, "").outline[0], between(first, last, 0.25), atol=0.051)
    assert list(boxes) == [0, 1, 2, 3]
    assert boxes[2].box == pytest.approx((8 - 6.36, 25 - 6.36, 12.73, 12.73), abs=0.02)
    assert masks[19].box == (6, 6, 2, 2)


def test_a_split_and_a_merge_in_cvat_keep_the_trackers_own_rows():
    before, root = tracks(), exported()
    root.append(tail := copy.deepcopy(of(root, 1)))
    tail[:] = [shape for shape in tail if int(shape.get("frame")) >= 10]
    of(root, 1)[:] = [shape for shape in of(root, 1) if int(shape.get("frame")) < 10]
    of(root, 2).extend(of(root, 3))
    root.remove(of(root, 3))
    imported(root)
    assert tracks() == {
        1: ("person", {frame: before[1][1][frame] for frame in range(8)}),
        4: ("person", {frame: before[1][1][frame] for frame in range(10, 20)}),
        2: ("person", before[2][1] | before[3][1]),
    }


def test_what_was_corrected_in_review_since_the_export_is_kept(run):
    root, reviewed = exported(), open_run(run)
    for correction in Split(1, 10), Merge(3, 2), Label(1, "staff"), Draw.of(NEW, 0, [block(0, 30)]):
        reviewed.correct(correction)
    before = tracks()
    assert "nothing changed" in imported(root)
    nudge(of(root, 1), 19)
    root.remove(of(root, 3))
    imported(root)
    after = tracks()
    assert (after[1], after[5], list(after[2][1])) == (before[1], before[5], list(range(8)))
    assert after[4][1][19] != before[4][1][19]
    open_run(run).correct(Delete(2))
    of(root, 2).set("label", "dog")
    assert "stays deleted" in imported(root)


@pytest.mark.parametrize("seed", range(8))
def test_after_any_edits_the_run_shows_what_cvat_does(run, seed):
    chance, root = random.Random(seed), exported()
    for _ in range(4):
        track = chance.choice(root.findall("track"))
        shape = chance.choice(track.findall("polygon"))
        place, way = list(track).index(shape), chance.randrange(5)
        if way == 0:
            nudge(track, int(shape.get("frame")), chance.choice([2, 4]))
        elif way == 1:
            shape.attrib |= {"keyframe": "1", "outside": "10"[int(shape.get("outside"))]}
        elif way == 2 and place:
            root.append(tail := copy.deepcopy(track))
            tail[:], track[:] = tail[place:], track[: place + 1]
            tail[0].set("keyframe", "1")
            shape.attrib |= {"keyframe": "1", "outside": "1"}
        elif way == 3 and len(root.findall("track")) > 1:
            root.remove(track)
        elif place:
            shape.set("keyframe", "0")
        imported(root)
        assert "nothing changed" in imported(root)
        shown = [
            sorted(frame for _, _, span in one.spans() for frame in span)
            for one in (replace(one, stop=LENGTH) for one in read_annotations(Path("edited.xml")).tracks)
        ]
        held = [[frame for frame, row in rows.items() if row.outline] for _, rows in tracks().values()]
        assert sorted(filter(None, held)) == sorted(filter(None, shown))


def test_work_goes_on_in_the_same_task_after_an_import():
    root = exported()
    add(root, "person", "box", box(2, 2), box(4, 4, outside=1))
    second = add(root, "person", "box", box(12, 2), box(14, 4, outside=1))
    imported(root)
    root.remove(second)
    root[-1][1].set("frame", "6")
    imported(root)
    assert {track: list(rows) for track, (_, rows) in tracks().items() if track > 3} == {4: [2, 3, 4, 5]}


def test_only_what_was_exported_can_be_deleted():
    before, root = (
        tracks(),
        exported("--only", "person", "--first", 4, "--last", 15, "--stride", 2, "--images"),
    )
    root.remove(of(root, 1))
    add(root, "person", "box", box(1, 0), box(2, 8), box(3, 8, outside=1))
    imported(root)
    after = tracks()
    assert (list(after[1][1]), after[2], after[3]) == ([0, 1, 2, 3, 16, 17, 18, 19], before[2], before[3])
    assert {frame: row.box[0] for frame, row in after[4][1].items()} == {6: 0, 7: 4, 8: 8, 9: 8}


def test_a_job_speaks_only_of_its_own_frames():
    before, root = tracks(), exported()
    job = root.find("meta/task")
    job.tag, job.find("start_frame").text, job.find("size").text = "job", "10", "10"
    root[:] = [element for element in root if element.get("id") not in ("2", "3")]
    of(root, 1)[:] = [shape for shape in of(root, 1) if int(shape.get("frame")) >= 10]
    imported(root)
    assert tracks() == {1: before[1], 2: before[2]}


def test_a_live_folder_takes_edits_after_its_oldest_segment_has_expired():
    segments = [write_segment(Path("live"), n, [[block(n + 1)]] * 4) for n in range(3)]
    root = exported(folder="live")
    shutil.rmtree(segments[0])
    root.remove(of(root, 3))
    add(root, "person", "box", box(2, 2), box(9, 9, outside=1))
    imported(root, folder="live")
    assert [list(rows) for _, rows in tracks("live").values()] == [[0, 1, 2, 3], [0, 1, 2, 3, 4]]


def test_a_file_from_no_known_export_removes_tracks_only_when_told_to(run):
    shutil.copytree(run, "copy")
    root = exported("--only", "person")
    assert "add --whole" in imported(root, folder="copy", status=1)
    imported(root, "--whole", folder="copy")
    assert tracks("copy").keys() == {1, 2}


@pytest.mark.parametrize(
    ("frames", "size", "way", "reason"),
    [
        (FRAMES, SIZE, lambda root: root, "exported from another video"),
        (FRAMES, (SIZE[0] * 2, SIZE[1]), bare, "its pictures are"),
        (FRAMES[:-1], SIZE, bare, "its frames are 0 to 18"),
        ([[block(1, 30, 28)]] * LENGTH, SIZE, bare, "not where the run has anyone"),
    ],
)
def test_a_file_of_other_footage_is_refused(run, frames, size, way, reason):
    exported()
    write_run(Path("other"), frames, size=size)
    before = contents(run)
    assert reason in imported(way(exported(folder="other")), "--whole", status=1)
    assert contents(run) == before


def test_the_zip_that_cvat_gives_is_taken(run):
    before = tracks()
    with zipfile.ZipFile("task.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("annotations.xml", ElementTree.tostring(edit(exported())))
        archive.writestr("__MACOSX/._annotations.xml", "")
        archive.writestr("images/frame_000000.PNG", "")
    snaketrack("import", run, "task.zip")
    check_edited(before, tracks())


def in_track(shape):
    return f'<annotations><track id="0" label="a">{shape}</track></annotations>'


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not CVAT's XML"),
        ("<html/>", "<annotations>"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>', "DOCTYPE"),
        ('<?xml version="1.0" encoding="none"?><annotations/>', "encoding"),
        ("<annotations>" + "<a>" * 99, "too deeply"),
        ('<annotations a="' + "b" * 5_000_000, "megabytes"),
        (in_track('<polygon frame="0" points="1,2;nan,4;5,6"/>'), "out of range"),
        (in_track('<polygon frame="0" points="1,2;3"/>'), "damaged in 'track 0'"),
        (in_track('<mask frame="0" rle="1" left="0" top="0" width="99999" height="99999"/>'), "masks cover"),
        (in_track('<box frame="0"/>'), "lacks 'xtl'"),
        (
            in_track('<mask frame="0" rle="9" left="0" top="0" width="1" height="8"/>'),
            "runs",
        ),
        (in_track('<polygon frame="99999999999999999999" points="1,2;3,4;5,9"/>'), "after the last"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_the_cause(run, text, reason):
    Path("bad.xml").write_text(text)
    assert reason in snaketrack("import", run, "bad.xml", status=1)


def test_a_zip_bomb_is_refused_unread(run):
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("annotations.xml", b"<annotations>" + b"<a/>" * 3_000_000)
    assert "times its size" in snaketrack("import", run, "bomb.zip", status=1)


def test_a_huge_file_is_refused_unread(run):
    with Path("huge.xml").open("wb") as file:
        file.truncate(1_000_000_001)
    assert "over 1,000 MB" in snaketrack("import", run, "huge.xml", status=1)
