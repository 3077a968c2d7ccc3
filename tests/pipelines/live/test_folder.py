import shutil
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from pipelines.config.live import LiveSettings
from pipelines.errors import Failure
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.writer import RunWriter
from pipelines.live.folder import LEDGER, LiveFolder
from tests.commands import snaketrack
from tracker.results import Moment, Track


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    """One that has been up for a day."""
    machine = SimpleNamespace(up=86400.0)
    monkeypatch.setattr("pipelines.live.steady.uptime", lambda: machine.up)
    monkeypatch.setattr("pipelines.live.steady._boot_name", lambda: "this start")
    return machine


def add_segment(path, days_ago, *, live=True, track=1, steady=None, boot=None):
    """One of just over a megabyte."""
    start = datetime.now(UTC) - timedelta(days=days_ago)
    segment = LiveFolder(path, LiveSettings()).new_segment(start)
    manifest = Manifest(
        sources=(Source("webcam 0"),),
        size=(8, 8),
        live=live,
        start_clock=start,
        steady_start=steady,
        boot=boot,
    )
    with RunWriter(segment, manifest, videos=["annotated.mp4"]) as run:
        run.write(Moment(0.0, (Track(track, (1, 1, 2, 2), (), 1.0),)))
        (segment / "annotated.mp4").write_bytes(bytes(1_000_000))
        run.finish()
    return segment


def prune(path, recording=None, **caps):
    LiveFolder(path, LiveSettings(**caps)).prune(recording)


@pytest.mark.parametrize(
    ("caps", "kept"),
    [({}, 4), ({"keep_days": 2.5}, 2), ({"keep_gigabytes": 0.0035}, 3), ({"keep_gigabytes": 1e-9}, 1)],
)
def test_the_oldest_segments_go_first(tmp_path, caps, kept):
    segments = [add_segment(tmp_path, days) for days in (4, 3, 2, 1)]
    prune(tmp_path, **caps)
    assert sorted(tmp_path.iterdir()) == segments[-kept:]


def test_after_a_restart_with_the_clock_put_back_the_new_segments_are_still_the_newest(tmp_path):
    add_segment(tmp_path, days_ago=-1)
    with LiveFolder(tmp_path, LiveSettings(keep_gigabytes=0.0015)) as folder:
        newest = add_segment(tmp_path, 0, steady=folder.clock.read() + 1)
        folder.prune()
    assert list(tmp_path.iterdir()) == [newest]


@pytest.mark.parametrize(("step", "passed", "kept"), [(365, 0, True), (-365, 2, False)])
def test_segments_age_with_the_time_that_passes_whatever_the_clock_does(
    tmp_path, monkeypatch, machine, step, passed, kept
):
    segment, now = add_segment(tmp_path, 2), time.time()
    with LiveFolder(tmp_path, LiveSettings(keep_days=3)) as folder:
        monkeypatch.setattr(time, "time", lambda: now + step * 86400)
        machine.up += passed * 86400
        folder.prune()
    assert segment.exists() == kept


def test_a_restart_with_the_clock_far_ahead_expires_nothing(tmp_path, monkeypatch):
    with LiveFolder(tmp_path, LiveSettings()) as folder:
        segment = add_segment(tmp_path, 0, steady=folder.clock.read(), boot=folder.clock.boot)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 365 * 86400)
    prune(tmp_path, keep_days=3)
    assert segment.exists()


@pytest.mark.parametrize("is_put_right", [True, False])
def test_after_a_boot_a_long_pause_counts_only_if_the_clock_still_says_so_later(
    tmp_path, monkeypatch, machine, is_put_right
):
    segment, now, machine.up = add_segment(tmp_path, 1), time.time(), 30.0
    monkeypatch.setattr(time, "time", lambda: now + 365 * 86400)
    with LiveFolder(tmp_path, LiveSettings(keep_days=3)) as folder:
        folder.prune()
        assert segment.exists()
        add_segment(tmp_path, 0, steady=folder.clock.read(), boot=folder.clock.boot)
        machine.up += 3600
        if is_put_right:
            monkeypatch.setattr(time, "time", lambda: now + 3600)
        folder.prune()
        assert segment.exists() == is_put_right
        machine.up += 3 * 86400
        folder.prune()
        assert not segment.exists()


def test_a_segment_that_a_power_cut_left_without_a_manifest_still_expires(tmp_path):
    (add_segment(tmp_path, 5) / "run.json").write_text("")
    newest = add_segment(tmp_path, 1)
    prune(tmp_path, keep_days=3)
    assert list(tmp_path.iterdir()) == [newest]


def test_the_record_of_a_cvat_export_goes_with_the_last_of_its_segments(tmp_path):
    camera = tmp_path / "door"
    for days_ago in 9, 5:
        add_segment(camera, days_ago)
    snaketrack("export", camera, "--format", "cvat", "-o", tmp_path / "cvat")
    add_segment(camera, 1)
    for keep_days, records in (7, 1), (3, 0):
        prune(camera, keep_days=keep_days)
        assert len(list(camera.glob(".snaketrack-cvat-*"))) == records


def test_only_our_own_segments_are_deleted(tmp_path):
    folder = tmp_path / "live"
    ours, recording = add_segment(folder, 9), add_segment(folder, 8)
    (ours / "notes.txt").write_text("mine")
    add_segment(folder, 7, live=False)
    add_segment(folder, 6).rename(folder / "burglary")
    elsewhere = add_segment(tmp_path, 5)
    (folder / elsewhere.name).symlink_to(elsewhere)
    (folder / "20200101T000000Z").mkdir()
    (folder / "20200101T000000Z" / "annotated.mp4").write_text("mine")
    before = {path for path in tmp_path.rglob("*") if ours not in path.parents}

    prune(folder, recording, keep_days=1, keep_gigabytes=1e-9)
    assert set(tmp_path.rglob("*")) == before | {ours / "notes.txt"}


def test_ids_are_not_reused_after_a_crash_or_when_every_segment_is_gone(tmp_path):
    with LiveFolder(tmp_path / "live", LiveSettings()) as folder:
        assert folder.next_id == 1
        folder.use_ids_below(8)
        shutil.copytree(tmp_path / "live", tmp_path / "crashed")
    with LiveFolder(tmp_path / "live", LiveSettings()) as folder:
        assert folder.next_id == 8
    with LiveFolder(tmp_path / "crashed", LiveSettings()) as folder:
        assert folder.next_id >= 8


def test_without_the_ledger_ids_go_on_from_the_segments(tmp_path):
    add_segment(tmp_path, 2, track=41)
    add_segment(tmp_path, 1, track=7)
    assert not (tmp_path / LEDGER).exists()
    with LiveFolder(tmp_path, LiveSettings()) as folder:
        assert folder.next_id == 42


def test_a_folder_in_use_or_of_a_single_run_is_refused(tmp_path):
    with LiveFolder(tmp_path, LiveSettings()), pytest.raises(Failure, match="another snaketrack command"):
        LiveFolder(tmp_path, LiveSettings()).__enter__()
    with pytest.raises(Failure, match="single run"):
        LiveFolder(add_segment(tmp_path, 1), LiveSettings()).__enter__()


def test_a_clock_set_back_does_not_overwrite_a_segment(tmp_path):
    folder, start = LiveFolder(tmp_path, LiveSettings()), datetime(2030, 1, 2, 3, 4, 5, tzinfo=UTC)
    folder.new_segment(start).mkdir()
    assert folder.new_segment(start).name == "20300102T030406Z"
