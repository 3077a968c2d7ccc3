import json

import msgspec
import pytest

from pipelines import Settings, load_settings
from pipelines.config.bundled import bundled
from pipelines.config.loading import preset_names, restore_settings
from pipelines.errors import Failure, Misuse
from pipelines.reference.__main__ import reference

SCENE = """\
# Entrée côté café
seed: 3
lines:
  entrée: [[10, 20], [30.5, 40]]
video:
  trail: 2e0
"""


def load(tmp_path, content, *overrides):
    path = tmp_path / "scene.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_settings(path, overrides=overrides)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it(encoding, newline, tmp_path):
    settings = load(tmp_path, SCENE.replace("\n", newline).encode(encoding))
    assert (settings.seed, settings.video.trail) == (3, 2.0)
    assert settings.lines == {"entrée": ((10, 20), (30.5, 40))}


def test_later_sources_win_and_sections_merge(tmp_path):
    (tmp_path / "scene.yaml").write_text(SCENE, "utf-8")
    overrides = ["video.quality=33", "lines.gate=[[1, 2], [3, 4]]"]
    settings = load_settings("small-video", tmp_path / "scene.yaml", overrides=overrides)
    assert (settings.video.speed, settings.video.trail, settings.video.quality) == ("veryfast", 2, 33)
    assert list(settings.lines) == ["entrée", "gate"]


@pytest.mark.parametrize("content", ["", "# nothing\n", "lines:\nzones:\nexclude:\nvideo:\n", "---\n"])
def test_empty_headings_change_nothing(content, tmp_path):
    assert load(tmp_path, content) == Settings()


def test_names_that_yaml_would_take_for_other_things_stay_text(tmp_path):
    names = ["no", "on", "01", "1.10", "12:30", "null"]
    settings = load(tmp_path, "lines:\n" + "".join(f"  {name}: [[0, 0], [5, 5]]\n" for name in names))
    assert list(settings.lines) == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("seed: 1\nvideo:\n  qualty: 3", "line 3: there is no setting video.qualty. Did you mean quality?"),
        ("quality: 3", "line 1: there is no setting quality. Did you mean video.quality?"),
        ("video.quality: 3", "line 1: write video.quality as nested keys"),
        ("\nrefine: Partikles", "line 2: refine: there is no choice 'Partikles'. Did you mean particles?"),
        ("video: {layers: [outline]}", "Did you mean outlines?"),
        ("video:\n  quality: 99", "line 2: video.quality: expected a whole number <= 51"),
        ("video:\n  trail: 1,5", "line 2: video.trail: expected a number, got text"),
        ("video:\n  trail: 0:30", "line 2: video.trail: expected a number, got text"),
        ("video:\n  trail: .nan", "line 2: video.trail: expected a number"),
        ("zones:\n  till: [[0, 0], [5, 5]]", "line 2: zone 'till' needs three points"),
        ("lines:\n  door: [[0, 0]]", "line 2: lines.door: expected a list of length 2"),
        ("lines:\n  a: [[0, 0], [5, 5]]\n  a: [[1, 1], [5, 5]]", "line 3: lines.a is given twice"),
        ("video:\n\tquality: 3", "line 2: YAML does not allow tabs"),
        ("seed:3", "line 1: expected `key: value` lines"),
        ("lines:\n  a: [[0, 0], [5, 5]\nseed: 3", "from line 2"),
        ("seed: !!python/object/apply:os.getpid []", "line 1: seed: could not determine a constructor"),
        ("seed: " + "[" * 5000, "nested too deeply"),
        ("seed: 1\n# café\n".encode("cp1252"), "line 2: this is not UTF-8 text"),
    ],
)
def test_a_mistake_is_named_with_its_line(content, message, tmp_path):
    with pytest.raises(Misuse) as refusal:
        load(tmp_path, content)
    assert message in str(refusal.value)
    assert "scene.yaml, line" in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "content",
    [
        "seed: rtsp://a:hunter2@b: x",
        "{seed:rtsp://a:hunter2@b}",
        "{seed: 1,hunter2,x@b}",
        "lines: {r://a:hunter2@b: 1}",
    ],
)
def test_a_faulty_line_is_not_quoted_since_it_may_hold_a_password(content, tmp_path):
    with pytest.raises(Misuse) as refusal:
        load(tmp_path, content)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed", "KEY=VALUE"),
        ("sed=1", "Did you mean seed"),
        ("seed=", "expected a whole number, got nothing"),
    ],
)
def test_a_faulty_override_is_named(override, message):
    with pytest.raises(Misuse, match=message):
        load_settings(overrides=[override])


def test_numbers_with_leading_zeros_are_decimal(tmp_path):
    content = "seed: 0080\nlines:\n  a: [[070, 020], [-010, 090.5]]\nvideo: {trail: 010}"
    settings = load(tmp_path, content, "live.keep_days=030", "exclude=[[[010, 08], [020, 09], [0, 077]]]")
    assert (settings.seed, settings.video.trail, settings.live.keep_days) == (80, 10, 30)
    assert settings.lines == {"a": ((70, 20), (-10, 90.5))}
    assert settings.exclude == (((10, 8), (20, 9), (0, 77)),)


def shapes(key, count):
    points = [[0, 0], [5, 5], [0, 5]]
    if key == "exclude":
        return {key: [points] * count}
    return {key: {f"n{number}": points[: 2 + (key == "zones")] for number in range(count)}}


@pytest.mark.parametrize("key", ["lines", "zones", "exclude"])
def test_the_number_of_shapes_has_a_limit_that_stored_runs_are_spared(key, tmp_path):
    assert len(getattr(load(tmp_path, json.dumps(shapes(key, 200))), key)) == 200
    with pytest.raises(Misuse, match=r"there are 201 .*, and the limit is 200"):
        load(tmp_path, json.dumps(shapes(key, 201)))
    stored = restore_settings(shapes(key, 300))
    assert len(getattr(load_settings(overrides=["seed=1"], base=stored), key)) == 300


def test_the_limit_holds_for_all_sources_together(tmp_path):
    with pytest.raises(Misuse, match="201 lines"):
        load(tmp_path, json.dumps(shapes("lines", 200)), "lines.more=[[0, 0], [1, 1]]")


def test_a_misspelt_preset_gets_the_nearest():
    with pytest.raises(Failure, match="Did you mean small-video"):
        load_settings("smal-video")


@pytest.mark.parametrize("name", preset_names())
def test_only_the_reference_leaves_the_defaults_as_they_are(name):
    assert (load_settings(name) == Settings()) == (name == "reference")


def test_the_reference_is_current():
    written = (bundled("configs") / "reference.yaml").read_text("utf-8")
    assert written == reference(), "run: python -m pipelines.reference > configs/reference.yaml"


def test_saved_settings_open_although_some_are_gone(tmp_path):
    settings = load(tmp_path, SCENE)
    saved = msgspec.json.decode(msgspec.json.encode(settings))
    saved["retired"] = saved["video"]["retired"] = 1
    assert restore_settings(saved) == settings


@pytest.mark.parametrize(("typed", "meant"), [("off", False), ("true", True), ("ha", "ha")])
def test_discovery_is_a_switch_or_a_prefix(typed, meant):
    assert load_settings(overrides=[f"notify.discovery={typed}"]).notify.discovery == meant


def test_a_variable_between_braces_is_named_as_the_cause():
    with pytest.raises(Misuse, match="needs quotes"):
        load_settings(overrides=["notify={mqtt: mqtt://me:${PASSWORD}@broker.example}"])
