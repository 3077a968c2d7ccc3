import numpy as np
import pytest
from msgspec.structs import replace

from pipelines.formats.corrections import Delete, Label, Merge, Split, Swap
from pipelines.formats.reader import open_run
from pipelines.web.review.desk import Desk
from pipelines.web.review.gestures import Extend
from tests.pipelines.web.review.staged import stage, walk


@pytest.fixture
def doubts_of(tmp_path):
    return lambda *walks, **facts: Desk(stage(tmp_path / "run", walks, **facts)).doubt_search()()


def test_an_empty_scene_raises_no_doubt(doubts_of):
    assert doubts_of() == []


def test_nor_do_people_who_pass_through_or_are_there_at_either_end(doubts_of):
    across, upward = walk(1, (1, 10, 100), (9, 630, 100)), walk(2, (1, 60, 370), (4, 60, 280), (10, 60, 280))
    assert doubts_of(across, upward, walk(3, (0, 300, 300), (10, 400, 300))) == []


@pytest.mark.parametrize("rate", [5, 10, 60])
def test_a_broken_track_is_one_moment_that_offers_both_halves(doubts_of, rate):
    halves = walk(1, (0, 100, 200), (4, 260, 200)), walk(2, (5, 300, 200), (10, 500, 200))
    (doubt,) = doubts_of(*halves, times=np.arange(10 * rate) / rate)
    assert (doubt.kind, doubt.tracks, doubt.time, doubt.frame) == ("break", (1, 2), 5, 5 * rate)
    assert doubt.reasons == ("2 may be 1 again", "1 ends mid-picture")
    assert doubt.fix == Merge(2, into=1)


def test_births_and_deaths_far_apart_are_not_paired(doubts_of):
    found = doubts_of(walk(1, (0, 100, 100), (4, 120, 100)), walk(2, (5, 500, 300), (10, 520, 300)))
    assert [(doubt.kind, doubt.tracks) for doubt in found] == [("birth", (2,)), ("death", (1,))]
    assert [doubt.fix for doubt in found] == [Extend(2, forward=False), Extend(1, forward=True)]


def test_two_who_bounce_off_each_other_rank_above_two_who_pass(doubts_of):
    passing = walk(1, (0, 100, 100), (10, 500, 100)), walk(2, (0, 500, 100), (10, 100, 100))
    bouncing = (walk(n, (0, x, 300), (5, 300, 300), (10, x, 300)) for n, x in ((3, 100), (4, 500)))
    first, second = doubts_of(*passing, *bouncing)
    assert (first.kind, first.tracks, first.frame, second.tracks) == ("contact", (3, 4), 50, (1, 2))
    assert first.weight > 2 * second.weight
    assert first.fix == Swap(3, 4, 50)


def test_a_gap_ranks_higher_if_the_track_comes_back_somewhere_unexpected(doubts_of):
    steady = walk(1, (0, 100, 100), (10, 500, 100), hidden=(4, 6))
    strayed = walk(2, (0, 100, 300), (4, 260, 300), (6, 150, 300), (10, 100, 300), hidden=(4, 6))
    found = doubts_of(steady, strayed)
    assert [(doubt.kind, doubt.tracks, doubt.frame) for doubt in found] == [
        ("gap", (2,), 60),
        ("gap", (1,), 60),
    ]


def test_a_door_in_mid_picture_ranks_below_a_birth_from_nowhere(doubts_of):
    leavers = [walk(n, (20 * n, 300, 100), (20 * n + 4, 630, 100)) for n in range(1, 21)]
    found = doubts_of(*leavers, walk(99, (50, 300, 300), (54, 10, 300)), times=np.arange(0, 420, 0.5))
    assert found[0].tracks == (99,)
    assert found[0].weight > 1.5 * found[1].weight


def test_a_merge_settles_a_doubt_and_a_split_is_not_offered_for_merging(tmp_path):
    halves = walk(1, (0, 100, 200), (5, 300, 200)), walk(2, (5, 300, 200), (10, 500, 200))
    desk = Desk(stage(tmp_path / "run", halves))
    desk.correct(Merge(2, into=1))
    assert desk.doubt_search()() == []
    desk.correct(Split(1, frame=30))
    assert {doubt.kind for doubt in desk.doubt_search()()} == {"birth", "death"}


def test_single_frames_and_tracks_never_observed_are_coped_with(doubts_of):
    blink, unseen = (
        walk(1, (5, 300, 200), (5.05, 300, 200)),
        walk(2, (4, 300, 200), (6, 300, 200), hidden=(0, 10)),
    )
    found = doubts_of(blink, unseen)
    assert {track for doubt in found for track in doubt.tracks} == {1, 2}
    assert all(np.isfinite(doubt.weight) for doubt in found)


def labelled(at, label_at):
    return lambda time: replace(at(time), label=label_at(time))


def test_an_unsure_label_is_doubted_until_the_user_gives_one(tmp_path):
    wavering = labelled(
        walk(1, (0, 100, 100), (10, 500, 100)), lambda time: "person" if time < 4 else "vehicle"
    )
    steady = labelled(walk(2, (0, 100, 200), (10, 500, 200)), lambda _: "vehicle")
    nameless = labelled(walk(3, (0, 100, 300), (10, 500, 300)), lambda _: "other")
    desk = Desk(stage(tmp_path / "run", [wavering, steady, nameless]))
    first, second = desk.doubt_search()()
    assert first.reasons == ("1 is “vehicle”, but “person” in 40% of its frames",)
    assert (first.fix, second.fix) == (Label(1, "person"), Label(3, "person"))
    desk.correct(Label(1, "vehicle"))
    desk.correct(Label(3, "other"))
    assert desk.doubt_search()() == []


def test_doubts_that_are_kept_up_to_date_are_those_found_afresh(tmp_path):
    walks = [
        walk(n, (19 * n, 100, 200), (19 * n + 18, 110, 200), hidden=(19 * n + 3, 19 * n + 6))
        for n in range(1, 20)
    ]
    desk = Desk(stage(tmp_path / "run", walks, times=np.arange(0, 400, 0.5)))
    desk.doubt_search()()
    for correction in Merge(7, into=6), Delete(12), Split(3, frame=140):
        desk.correct(correction)
    fresh = Desk(open_run(tmp_path / "run"))
    kept, found = ({(doubt.frame, doubt.reasons) for doubt in one.doubt_search()()} for one in (desk, fresh))
    assert kept == found
