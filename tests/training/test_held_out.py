from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from tests.datasets.made import rated_video
from vidsum_core.training.held_out import held_out_fold, is_held_out

PINNED = [3, 7, 10, 15]
LABELLED = rated_video([[0, 1]], [[0, 1]])
LABELLED = replace(LABELLED, targets=LABELLED.ratings[0])
UNLABELLED = replace(LABELLED, targets=None, ratings=None)


def videos(numbers, like=LABELLED):
    return [replace(like, content=f"video {number}") for number in numbers]


def identities(part):
    return [video.identity for video in part]


def test_the_choice_is_pinned_since_a_change_would_leak_old_training_videos():
    assert [number for number in range(20) if is_held_out(f"video {number}", 0.25)] == PINNED


def test_about_the_share_is_held_out():
    assert 900 < sum(is_held_out(str(number), 0.25) for number in range(4000)) < 1100
    assert not any(is_held_out(str(number), 0) for number in range(4000))


@given(st.sets(st.integers(20, 500), max_size=40), st.floats(0.25, 0.6), st.booleans())
def test_a_held_out_video_stays_out_as_the_archive_and_the_share_grow(more, share, supervised):
    before = held_out_fold(videos(range(20)), 0.25, supervised=supervised)
    after = held_out_fold(videos([*more, *range(20)]), share, supervised=supervised)
    assert set(identities(before.test)) <= set(identities(after.test))
    assert not set(identities(before.test)) & set(identities(after.train + after.validation))
    assert len(after.train + after.validation + after.test) == 20 + len(more)


@given(st.sets(st.integers(0, 5000), min_size=32, max_size=60), st.sets(st.integers(5001, 9000), max_size=30))
def test_32_labelled_videos_always_leave_8_that_no_earlier_model_trained_on(first, later):
    before, after = (
        held_out_fold(videos(each), 0.25, supervised=True, least=8) for each in (first, first | later)
    )
    assert len(before.test) >= 8
    assert len(set(identities(after.test)) - set(identities(before.train + before.validation))) >= 8


def test_a_video_is_held_out_before_it_has_labels():
    unlabelled = held_out_fold(videos(range(20), UNLABELLED), 0.25, supervised=False)
    assert identities(unlabelled.test) == [f"video {number}" for number in PINNED]


def test_the_order_of_the_videos_changes_nothing():
    one, other = (
        held_out_fold(videos(order), 0.25, supervised=True) for order in (range(20), range(19, -1, -1))
    )
    assert identities(one.train) == identities(other.train)
    assert identities(one.validation) == identities(other.validation) != []


def test_the_only_labelled_video_is_trained_on():
    fold = held_out_fold(videos(PINNED[:1]) + videos(range(20, 30), UNLABELLED), 0.25, supervised=True)
    assert f"video {PINNED[0]}" in identities(fold.train) and not fold.test
