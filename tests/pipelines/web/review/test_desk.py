import pytest

from pipelines.config.loading import load_settings
from pipelines.errors import Failure
from pipelines.formats.corrections import Merge, Split
from pipelines.formats.reader import open_run
from pipelines.web.review.desk import Desk
from pipelines.web.shapes import Shape
from tests.pipelines.web.review.staged import stage, stage_live, walk

ENDS = ((10, 20), (30.5, 40))
CORNERS = ((0, 0), (50, 0), (50, 50))


@pytest.fixture
def desk(tmp_path):
    return Desk(stage(tmp_path, settings={"lines": {"old": ENDS}}))


@pytest.mark.parametrize("name", ["door", "no", "12", "1e3", "<<", "a: b # c", "вход 门", "<b>&'\""])
def test_a_drawn_scene_is_a_settings_file(desk, tmp_path, name):
    drawn = [Shape("line", name, ENDS), Shape("zone", name, CORNERS), Shape("exclude", name, CORNERS)]
    assert desk.reshape(desk.shapes(), drawn) == drawn
    settings = load_settings(tmp_path / "scene.yaml")
    assert (settings.lines, settings.zones, settings.exclude) == ({name: ENDS}, {name: CORNERS}, (CORNERS,))


def test_the_runs_own_line_is_shown_and_stays_removed(desk, tmp_path):
    assert desk.shapes() == [Shape("line", "old", ENDS)]
    desk.reshape(desk.shapes(), [])
    assert Desk(open_run(tmp_path)).shapes() == []


def test_what_else_was_written_in_the_file_is_kept(desk, tmp_path):
    stale = desk.shapes()
    (tmp_path / "scene.yaml").write_text("seed: 7\nlines: {typed: [[1, 2], [3, 4]]}\n")
    with pytest.raises(Failure, match="changed elsewhere"):
        desk.reshape(stale, [])
    desk.reshape(desk.shapes(), [*desk.shapes(), Shape("line", "drawn", ENDS)])
    settings = load_settings(tmp_path / "scene.yaml")
    assert (settings.seed, list(settings.lines)) == (7, ["typed", "drawn"])


@pytest.mark.parametrize(
    ("shapes", "reason"),
    [
        ([Shape("line", "a", ENDS), Shape("line", "a", ENDS)], "already"),
        ([Shape("line", "", ENDS)], "needs a name"),
        ([Shape("line", "a", ((1, 1), (1, 1)))], "same point"),
        ([Shape("zone", "a", ENDS)], "three points"),
        ([Shape("exclude", "tree", ((0, 0), (1, 1), (2, 2)))], "enclose"),
        ([Shape("line", str(number), ENDS) for number in range(201)], "200 shapes"),
    ],
)
def test_an_impossible_shape_is_refused_with_the_reason(desk, tmp_path, shapes, reason):
    with pytest.raises(Failure, match=reason):
        desk.reshape(desk.shapes(), shapes)
    assert not (tmp_path / "scene.yaml").exists()


def test_a_live_folders_frames_are_numbered_through(tmp_path):
    stage_live(tmp_path, [walk(1, (0, 100, 200), (10, 500, 200), hidden=(2, 3))])
    answer = Desk(open_run(tmp_path)).correct(Split(1, frame=70))
    assert [answer["text"]] == answer["history"] == ["Split 1000000001 off 1 at frame 70"]
    spans = [(track["first"], track["last"], track["hidden"]) for track in answer["tracks"]]
    assert spans == [(0, 69, [(20, 29)]), (70, 99, [])]


def test_a_run_without_frames_is_refused(tmp_path):
    with pytest.raises(Failure, match="no frames"):
        Desk(stage(tmp_path, times=[]))


def test_an_edits_answer_has_only_the_tracks_that_it_changed(tmp_path):
    desk = Desk(stage(tmp_path, [walk(n, (n, 100, 200), (n + 1, 120, 200)) for n in range(1, 9)]))
    for answer, tracks, gone in (desk.correct(Merge(3, into=2)), [2], [3]), (desk.undo(), [2, 3], []):
        assert ([track["id"] for track in answer["tracks"]], answer["gone"]) == (tracks, gone)
