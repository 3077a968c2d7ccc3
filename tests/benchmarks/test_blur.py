"""No labelled head may stay sharp. `python -m benchmarks.blur` has the longer sequences."""

import pytest

from benchmarks.blur import labelled, survival, swaying, track, without_tracks

pytestmark = pytest.mark.usefixtures("data")


def test_even_without_tracks_no_head_is_sharp_and_the_scene_is(tmp_path):
    clip = labelled("tud-stadtmitte")  # one man stands at a window throughout
    folder = track(clip, tmp_path / "run")
    plain = survival(clip, folder)
    assert plain.sharp_heads == len(plain.heads) > 1000
    blind = survival(clip, without_tracks(folder, tmp_path / "blind"), "--blur")
    assert blind.sharp_heads == 0
    assert blind.scene > 0.6


def test_no_head_is_sharp_while_the_camera_sways(tmp_path):
    clip = swaying(labelled("pets09-s2l1", frames=120), 40, first=80)
    blurred = survival(clip, track(clip, tmp_path / "run"), "--blur")
    assert blurred.sharp_heads == 0
    assert blurred.scene > 0.3
