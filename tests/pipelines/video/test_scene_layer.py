from itertools import combinations
from unittest.mock import Mock

from pipelines.video.scene_layer import SceneLayer, caption_places
from tracker.analytics.counter import Counter

SIZE = (640, 480)


def test_captions_show_the_running_counts():
    counter = Counter(
        {"door": [[300, 100], [300, 400]]}, {"till": [[320, 200], [500, 200], [400, 400]]}, SIZE
    )
    for step, x in enumerate((200, 400)):
        counter.advance(step, [(1, x, 250, 100)])
    canvas = Mock(text_height=10)
    SceneLayer(counter, SIZE).draw(canvas, counter.counts)
    assert [call.args[:3] for call in canvas.label.call_args_list] == [
        ("till: 1 now, 1 in all", 320, 200),
        ("door: 1 right, 0 left", 300, 100),
    ]


def test_captions_keep_clear_of_each_other_and_of_the_edges():
    counter = Counter({x: [[x, -50], [x, 900]] for x in range(0, 641, 40)}, {}, SIZE)
    places = caption_places(counter.lines, [20] * len(counter.lines), 10, SIZE)
    assert all(50 <= x <= 590 and 12 <= y <= 120 for x, y in places)
    assert all(abs(a[0] - b[0]) > 100 or abs(a[1] - b[1]) > 12 for a, b in combinations(places, 2))
