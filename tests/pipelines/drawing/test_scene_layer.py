from unittest.mock import Mock

from pipelines.drawing.scene_layer import SceneLayer
from tracker.analytics.counter import Counter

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
