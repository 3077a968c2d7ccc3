import av
import cv2
import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

from pipelines import Settings
from pipelines.cli import main
from pipelines.formats.corrections import Delete
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.reader import open_run
from pipelines.formats.replay import Replay
from pipelines.formats.writer import RunWriter
from tests.clips import SIZE, loudness, number_of, numbered, read_clip, write_clip
from tracker.results import Moment, Track

BOX = (50, 6, 8, 20)
RING = np.array([(50.0, 6), (58, 6), (58, 26), (50, 26)])
PRESENT = {**dict.fromkeys(range(20, 25), 1), **dict.fromkeys(range(80, 85), 2)}
"""Who is in which frame."""


def store(source, frames=range(100), present=PRESENT, **manifest):
    folder = source.parent / "run"
    with RunWriter(folder, Manifest(sources=(Source.of(source),), size=SIZE, **manifest)) as run:
        for frame in frames:
            tracks = (Track(present[frame], BOX, (RING,), 1.0),) if frame in present else ()
            run.write(Moment(frame / 10, tracks))
        run.finish()
    return folder


def render(folder, *arguments):
    command = ["render", str(folder), "--set", "video.quality=10", *map(str, arguments)]
    return CliRunner().invoke(main, command, catch_exceptions=False)


def rendered(folder, *arguments):
    result = render(folder, "--overwrite", *arguments)
    assert result.exit_code == 0, result.output
    return read_clip(folder / "rendered.mp4")


def is_coloured(image):
    return np.ptp(image, axis=2).max() > 60


@pytest.fixture
def source(tmp_path):
    return write_clip(tmp_path / "door.mp4", numbered(100))


def test_the_chosen_layers_are_drawn_from_the_corrected_tracks(source):
    folder = store(source)
    open_run(folder).correct(Delete(2))
    images = rendered(folder, "--layers", "outlines,boxes")[1]
    assert [number for number, image in enumerate(images) if is_coloured(image)] == list(range(20, 25))
    assert not any(is_coloured(image) for image in rendered(folder, "--layers", "none")[1])
    assert "Did you mean outlines" in render(folder, "--layers", "outline").stderr


def test_the_runs_own_lines_are_drawn(source):
    settings = msgspec.to_builtins(Settings(lines={"a": ((30, 30.5), (96, 30.5))}))
    assert rendered(store(source, settings=settings))[1][0][30, 92].max() > 150


@pytest.mark.parametrize("name", ["door.mp4", "door.ts"])
def test_only_the_stretches_with_people_are_kept_with_their_sound(name, tmp_path):
    folder = store(write_clip(tmp_path / name, numbered(100), sound="aac"))
    times, images = rendered(folder, "--only-people", "--layers", "none")
    assert [number_of(image) for image in images] == [*range(10, 35), *range(70, 95)]
    assert times == pytest.approx(np.arange(50) / 10)
    assert all(loudness(folder / "rendered.mp4")[:9])
    with av.open(folder / "rendered.mp4") as container:
        assert container.duration / av.time_base == pytest.approx(5, abs=0.2)


def test_blur_covers_more_than_the_track_in_space_and_in_time(tmp_path):
    chequers = cv2.cvtColor(
        (np.indices(SIZE[::-1]).sum(axis=0) % 2 * 200).astype(np.uint8), cv2.COLOR_GRAY2BGR
    )
    folder = store(write_clip(tmp_path / "a.mp4", [chequers] * 40), range(40))
    images = rendered(folder, "--blur", "--layers", "none")[1]
    covered = {number for number, image in enumerate(images) if image[2:30, 46:62].std() < 10}
    assert set(range(11, 34)) <= covered <= set(range(10, 35))
    assert images[22][:, :40].std() > 90
    assert images[12][2:30, 34:74].std() < 10


def test_a_run_too_short_to_know_the_scene_is_blurred_whole_and_says_so(source):
    assert "Blurred 10 frames whole" in render(store(source, range(10)), "--blur").output
    assert np.abs(np.diff(read_clip(source.parent / "run/rendered.mp4")[1][5].astype(int), axis=0)).max() < 30


def test_a_moved_source_is_noticed_and_can_be_named(source, tmp_path):
    folder = store(source)
    moved = source.rename(tmp_path / "archived.mp4")
    assert "door.mp4 has been moved" in render(folder).stderr
    assert len(rendered(folder, "--source", moved)[0]) == 100


def test_a_changed_source_is_noticed(source):
    folder = store(source)
    write_clip(source, numbered(100, first=1))
    result = render(folder)
    assert (result.exit_code, "door.mp4 has changed" in result.stderr) == (1, True)
    assert not (folder / "rendered.mp4").exists()


def test_a_live_run_says_that_it_has_no_clean_pictures(source):
    assert "clean pictures weren't kept" in render(store(source, live=True)).stderr


def test_nothing_is_replaced_by_accident_and_the_source_never(source):
    folder, before = store(source), source.read_bytes()
    assert render(folder).exit_code == 0
    assert "--overwrite" in render(folder).stderr
    assert "is an input" in render(folder, "-o", source, "--overwrite").stderr
    assert source.read_bytes() == before


def test_a_run_without_people_has_no_stretches_but_can_be_blurred(source):
    folder = store(source, present={})
    assert "has no people" in render(folder, "--only-people").stderr
    assert len(rendered(folder, "--blur")[0]) == 100


def test_replay_gives_one_picture_a_row_whatever_the_decoder_finds(source):
    replay = Replay(open_run(store(source, [40, 41, 41.5, 42, 50, 51], start=4)))
    assert [number_of(picture.to_image()) for picture in replay.pictures()] == [40, 41, 42, 42, 50, 51]
    assert [number_of(picture.to_image()) for picture in replay.pictures(4, 5)] == [50]


@pytest.mark.parametrize(("version", "expected"), [(1, [0, 50, 1, 2]), (2, [0, 1, 2])])
def test_a_run_is_replayed_as_its_release_read_the_footage(version, expected, tmp_path):
    (source := tmp_path / "frames").mkdir()
    for name, number in {"0.png": 0, "0x.png": 50, "1.png": 1, "2.png": 2}.items():
        cv2.imwrite(str(source / name), next(numbered(1, first=number)))
    folder = store(source, range(len(expected)), forced_frame_rate=10, format_version=version)
    assert [number_of(image) for image in rendered(folder, "--layers", "none")[1]] == expected


def test_around_keeps_the_moments_at_one_line_or_zone(source):
    folder = store(source, present={**PRESENT, 50: 3})
    zone = "--set", "zones.mat=[[40, 16], [63, 16], [63, 40], [40, 40]]"
    open_run(folder).correct(Delete(3))
    images = rendered(folder, *zone, "--around", "mat", "--layers", "none")[1]
    assert [number_of(image) for image in images] == [*range(45), *range(60, 100)]
    assert "no line or zone called 'till': it has 'mat'" in render(folder, *zone, "--around", "till").stderr
    assert "nothing happened" in render(folder, "--set", "lines.a=[[9, 0], [9, 40]]", "--around", "a").stderr


def test_what_is_excluded_since_tracking_is_not_drawn(source):
    images = rendered(store(source), "--set", "exclude=[[[40, 0], [64, 0], [64, 40], [40, 40]]]")[1]
    assert not any(map(is_coloured, images))
