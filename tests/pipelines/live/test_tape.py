from types import SimpleNamespace

from pipelines.live import tape as module
from pipelines.live.tape import TICKS, Tape


def filled(seconds, tape=None):
    """A picture of 10 bytes each second, and a keyframe at every third. The tape holds five."""
    tape = tape or Tape(5)
    tape.encoding = "any"
    for second in seconds:
        tape.add(SimpleNamespace(is_keyframe=second % 3 == 0, size=10), second * TICKS, second * TICKS)
    return tape


def seconds_of(playback):
    return [chunk.shown // TICKS for chunk in playback.chunks]


def test_playback_begins_at_the_keyframe_before_and_goes_on():
    tape = filled(range(1, 20))
    playback = tape.play(16)
    filled([20], tape)
    assert seconds_of(playback) == [*range(15, 21)]
    assert seconds_of(tape.play(0))[0] == 15


def test_a_camera_that_sends_no_more_keyframes_does_not_fill_the_memory(monkeypatch):
    monkeypatch.setattr(module, "MOST_BYTES", 100)
    assert not filled([3, *range(4, 100, 3)]).play(0).chunks


def test_a_clip_does_not_begin_before_an_outage_and_no_file_spans_a_long_one():
    tape = filled(range(3, 9))
    playback = tape.play(3)
    assert seconds_of(filled([60, 61], tape).play(57)) == [60, 61]
    assert not playback.is_over
    filled([6000], tape)
    assert playback.is_over
