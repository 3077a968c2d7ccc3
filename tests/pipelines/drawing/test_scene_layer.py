from unittest.mock import Mock

import pytest

from pipelines.drawing import fonts
from pipelines.drawing.scene_layer import SceneLayer
from tracker.analytics.counter import Counter
from tracker.analytics.settings import CountingSettings

SIZE = (640, 480)


def test_captions_show_the_running_counts():
    counter = Counter(
        {"door": [[300, 100], [300, 400]]}, {"till": [[320, 200], [500, 200], [400, 400]]}, SIZE
    )
    for step, x in enumerate((200, 400)):
        counter.advance(step, [(1, x, 250, 100, "person"), (2, x, 250, 100, "vehicle")])
    canvas = Mock(text_height=10)
    SceneLayer(counter, SIZE).draw(canvas, counter.counts)
    labels = {call.args[0]: call.args[1:3] for call in canvas.label.call_args_list}
    assert list(labels) == ["A", "A · door: 1 right, 0 left", "B", "B · till: 1 now, 1 in all"]
    assert (labels["A"], labels["B"]) == ((300, 100), (320, 200))


def test_a_name_that_no_font_has_is_left_to_its_letter(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    settings = CountingSettings(directions={"正面入口": {"right": "入", "left": "出"}})
    counter = Counter({"正面入口": [[300, 100], [300, 400]]}, {}, SIZE, settings)
    canvas = Mock(text_height=10)
    SceneLayer(counter, SIZE).draw(canvas, counter.counts)
    assert canvas.label.call_args.args[0] == "A: 0 right, 0 left"


def test_letters_that_opencv_lacks_come_from_the_computers_fonts():
    if not any(path.name == "DejaVuSans.ttf" for path in fonts._installed()):
        pytest.skip("DejaVu Sans is not installed")
    assert fonts.font_for("Café, вход?") is fonts.OWN_FONT
    assert fonts.font_for("Դուռ") not in (None, fonts.OWN_FONT)
