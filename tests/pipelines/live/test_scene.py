"""The shapes that are in force, after changes in the preview, in review and in the settings."""

import threading

import pytest

from pipelines.config.loading import apply_changes
from pipelines.config.settings import Settings
from pipelines.formats.reader import open_run
from pipelines.formats.scene_file import save_scene, scene_of, settings_by_segment
from pipelines.live.cameras import load_cameras
from pipelines.live.feeds import feed_for
from pipelines.live.scene import KeptScene
from pipelines.live.session import watch
from pipelines.live.watcher import Outputs, Watcher

SIZE = 256, 192
WHOLE = ((0, 0), (256, 0), (256, 192), (0, 192))


def line(x):
    return (x, 0), (x, 192)


def kept(folder, size=SIZE, **lines):
    return KeptScene(folder, apply_changes(Settings(), {"lines": lines}), size, None)


def record(clip, folder, *overrides, change=None, when=None, duration=None):
    """`change` is drawn as soon as `when` holds for a result."""
    [camera], stop = load_cameras(str(clip), overrides=["live.record=none", *overrides]), threading.Event()
    watcher = Watcher(camera, feed_for(camera.source, camera.settings), Outputs(folder), stop)
    note, changes = watcher.monitor.note_result, [change] if change else []

    def note_and_draw(latest, lag):
        note(latest, lag)
        if changes and when(latest.result):
            watcher.scene.redraw(watcher.scene.current, watcher.scene.current.shapes | changes.pop())

    watcher.monitor.note_result = note_and_draw
    watch([watcher], stop, duration)
    return open_run(folder)


def test_the_settings_alone_leave_no_file(tmp_path):
    assert kept(tmp_path, a=line(1)).current.settings.lines == {"a": line(1)}
    assert not list(tmp_path.iterdir())


def test_a_scene_yaml_that_is_not_reviews_is_left_out(tmp_path):
    (tmp_path / "scene.yaml").write_text("something: else")
    assert not kept(tmp_path).is_drawn


def test_what_was_changed_last_holds_shape_by_shape(tmp_path):
    scene = kept(tmp_path, moved=line(1), removed=line(2), edited=line(3), dropped=line(4))
    drawn = {"moved": line(11), "edited": line(13), "dropped": line(4), "drawn": line(15)}
    scene.redraw(scene.current, {"lines": drawn})
    for _ in range(2):
        again = kept(tmp_path, moved=line(1), removed=line(2), edited=line(23), added=line(26))
        expected = {"moved": line(11), "edited": line(23), "drawn": line(15), "added": line(26)}
        assert again.current.settings.lines == expected


def test_drawn_shapes_follow_a_camera_to_another_size(tmp_path):
    scene = kept(tmp_path)
    scene.redraw(scene.current, {"lines": {"a": line(10)}, "exclude": [WHOLE], "exclude_names": ["tree"]})
    settings = kept(tmp_path, (512, 384)).current.settings
    assert (settings.lines, settings.exclude_names) == ({"a": ((20, 0), (20, 384))}, ("tree",))
    assert settings.exclude[0][2] == (512, 384)


def test_a_scene_file_that_the_user_has_edited_is_taken_in_and_kept(tmp_path):
    (tmp_path / "live-scene.yaml").write_text(text := "lines: {mine: [[5, 0], [5, 192]]}  # my note\n")
    scene = kept(tmp_path)
    assert scene.current.settings.lines == {"mine": line(5)}
    assert (tmp_path / "live-scene.yaml").read_text() == text
    scene.redraw(scene.current, {})
    assert (tmp_path / "earlier-scenes/1/live-scene.yaml").read_text() == text


def test_review_draws_on_the_past_and_the_next_start_and_the_preview_only_from_now_on(clip, tmp_path):
    save_scene(record(clip, tmp_path, duration=0.2), {"lines": {"gate": line(50)}})
    moved = {"lines": {"gate": line(90)}}
    run = record(clip, tmp_path, change=moved, when=lambda _: True, duration=0.4)
    assert [segment.manifest.settings["lines"].get("gate", [[0]])[0][0] for segment in run.segments] == [
        0,
        50,
        90,
    ]
    counted = [(len(segments), settings.lines) for segments, settings in settings_by_segment(run)]
    assert [lines["gate"][0][0] for count, lines in counted for _ in range(count)] == [50, 50, 90]
    assert scene_of(run)["lines"]["gate"][0][0] == 90
    assert kept(tmp_path).current.settings.lines == moved["lines"]


@pytest.mark.parametrize(
    "change",
    [{"lines": {"gate": line(200)}}, {"exclude": [((0, 0), (20, 0), (0, 20))], "exclude_names": ["tree"]}],
)
def test_redrawing_does_not_announce_again_whoever_is_there(clip, tmp_path, change):
    rule = f"zones.all={[list(corner) for corner in WHOLE]}", "alerts.arrival.zone=all"
    run = record(
        clip, tmp_path, *rule, change=change, when=lambda r: any(e.kind == "alert" for e in r.moment.events)
    )
    kinds = [event.kind for event in run.events()]
    assert (kinds.count("alert"), kinds.count("zone_entered"), kinds.count("zone_left")) == (1, 2, 2)
    assert kinds.count("line_crossed") == len(change.get("lines", ()))


def test_an_excluded_area_holds_at_once(clip, tmp_path):
    everything = {"exclude": [WHOLE], "exclude_names": ["all"]}
    run = record(clip, tmp_path, change=everything, when=lambda result: result.moment.tracks, duration=2.5)
    assert len(run.boxes()) == 1
