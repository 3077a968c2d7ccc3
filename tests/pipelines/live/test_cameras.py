import re

import pytest

from benchmarks.data import CHECKOUT
from pipelines.errors import Failure
from pipelines.live.cameras import load_cameras

LIST = """
seed: 1
live: {segment_seconds: 60, keep_days: 7}
cameras:
  door:
    source: rtsp://admin:hunter2@door.example/stream
    live: {keep_days: 30}
    lines: {threshold: [[0, 5], [9, 5]]}
  Café 2:
    source: clip.mp4
  desk:
    source: 0
"""


def test_each_camera_has_the_shared_settings_under_its_own_and_the_command_lines_on_top(tmp_path):
    (tmp_path / "clip.mp4").touch()
    (tmp_path / "cameras.yaml").write_text(LIST, encoding="utf-8-sig", newline="\r\n")
    door, cafe, desk = load_cameras(str(tmp_path / "cameras.yaml"), overrides=["seed=5"])
    assert [camera.name for camera in (door, cafe, desk)] == ["door", "Café 2", "desk"]
    assert [camera.source.kind for camera in (door, cafe, desk)] == ["url", "file", "webcam"]
    assert (door.settings.live.keep_days, door.settings.live.segment_seconds) == (30, 60)
    assert (cafe.settings.live.keep_days, cafe.settings.seed) == (7, 5)
    assert (list(door.settings.lines), list(cafe.settings.lines)) == (["threshold"], [])
    assert "hunter2" not in repr(door)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("seed: 1", "lists no cameras"),
        ("cameras: {door: {seed: 1}}", "door has no `source:`"),
        ("cameras: {../door: {source: 0}}", "cannot be a folder's"),
        ("cameras: {door: {source: 0}, Door: {source: 1}}", "differ only in case"),
        ("cameras:\n  door:\n    sauce: URL", "line 3.*Did you mean source"),
        ("cameras:\n  door: URL", "line 2"),
        ("cameras:\n  - URL", "line 2"),
        ("cameras:\n  door:\n    source: 'URL\n", "not valid YAML"),
        ("cameras:\n  URL:\n    source: 0", "cannot be a folder's"),
        ("cameras:\n  door: {source:URL}", "line 2"),
    ],
)
def test_a_mistake_in_the_list_is_named_without_the_password(tmp_path, text, complaint):
    path = tmp_path / "cameras.yml"
    path.write_text(text.replace("URL", "rtsp://admin:hunter2@door.example/stream"))
    with pytest.raises(Failure, match=complaint) as caught:
        load_cameras(str(path))
    assert "hunter2" not in caught.value.message


def test_the_manuals_cameras_load_and_its_service_waits_for_the_clock(tmp_path, monkeypatch):
    monkeypatch.setenv("DOOR_PASSWORD", "secret")
    pages = {
        name: (CHECKOUT / f"docs/{name}.md").read_text("utf-8") for name in ("alerts", "live", "service")
    }
    for page in pages.values():
        (tmp_path / "cameras.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
        assert load_cameras(str(tmp_path / "cameras.yaml"))[0].name == "door"
    assert "systemctl enable systemd-time-wait-sync" in pages["service"]
