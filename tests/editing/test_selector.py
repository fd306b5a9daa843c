from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidsum_core.analysis.shots import shot_starts
from vidsum_core.editing.selector import select_parts
from vidsum_core.editing.timeline import Timeline
from vidsum_core.media.info import COPY_END, COPY_START, KEY, FrameTable, VideoInfo
from vidsum_core.models.salience import Salience
from vidsum_core.store.analysis import MEASURES, Analysis
from vidsum_core.store.features import Features
from vidsum_core.store.space import FeatureSpace

RATE = 24


def analysis_of(shot_frames, seed=0, cards=(), looks=None):
    """Shots of known lengths, sampled twice a second, with a keyframe at each cut and every two seconds."""
    random = np.random.default_rng(seed)
    shot_of = np.repeat(np.arange(len(shot_frames)), shot_frames)
    picks = np.arange(0, len(shot_of), RATE // 2)
    looks = np.arange(len(shot_frames)) if looks is None else np.array(looks)
    vectors = random.normal(size=(len(shot_frames), 64))[looks[shot_of[picks]]]
    vectors += 0.05 * random.normal(size=vectors.shape)
    measures = np.zeros(len(picks), MEASURES)
    measures["contrast"] = np.where(np.isin(shot_of[picks], cards), 0, 0.8)
    measures["jump"] = np.where(np.diff(shot_of[picks], prepend=0), 0.2, 0.004)
    measures["jump_seconds"] = np.searchsorted(shot_of, shot_of[picks]) / RATE
    index = np.arange(len(shot_of))
    is_key = (index % (2 * RATE) == 0) | (np.diff(shot_of, prepend=0) > 0)
    flags = is_key * (KEY | COPY_START) | (is_key | (index % 3 == 1)) * COPY_END
    info = VideoInfo(
        width=2, height=2, frame_rate=Fraction(RATE), declared_seconds=None, start_timecode=None,
        first_frame_seconds=0, has_sound=False,
    )  # fmt: skip
    features = Features.from_vectors(picks / RATE, vectors, FeatureSpace.external("test"))
    frames = FrameTable(index / RATE, flags.astype(np.uint8))
    return Analysis("", info, len(shot_of) / RATE, None, features, measures, frames), shot_of


def select(analysis, scores, budget_seconds, copied=False):
    return select_parts(
        Timeline.of_analysis(analysis, shot_starts(analysis), copied=copied), scores, budget_seconds
    )


def total(parts):
    return sum(part.duration_seconds for part in parts)


def shots_in(part, shot_of):
    return shot_of[round(part.start_seconds * RATE) : round(part.end_seconds * RATE)]


@settings(max_examples=120)
@given(st.lists(st.integers(1, 400), min_size=1, max_size=25), st.floats(0.005, 1), st.integers(0, 999))
def test_never_empty_and_never_over_budget(shot_frames, share, seed):
    random = np.random.default_rng(seed)
    analysis, _ = analysis_of(shot_frames, seed, cards=np.flatnonzero(random.random(len(shot_frames)) < 0.2))
    budget = share * analysis.duration_seconds
    parts = select(analysis, random.random(len(analysis.features)), budget)
    assert 0 < total(parts) <= budget + 1e-5
    assert parts[0].start_seconds >= 0 and parts[-1].end_seconds <= analysis.duration_seconds + 1e-6
    assert all(part.duration_seconds > 0 for part in parts)
    assert all(first.end_seconds < second.start_seconds for first, second in pairwise(parts))


@settings(max_examples=120)
@given(st.lists(st.integers(30, 400), min_size=8, max_size=25), st.floats(0.1, 0.55), st.integers(0, 999))
def test_full_clean_and_free_of_cards(shot_frames, share, seed):
    cards = [0, 5]
    analysis, shot_of = analysis_of([48, *shot_frames[1:5], 48, *shot_frames[6:], 240], seed, cards)
    budget = share * analysis.duration_seconds
    parts = select(analysis, np.random.default_rng(seed).random(len(analysis.features)), budget)
    assert total(parts) >= 0.85 * budget
    for part in parts:
        shown = shots_in(part, shot_of)
        assert part.duration_seconds > 1.45
        assert not np.isin(shown, cards).any()
        assert min((shown == shown[0]).sum(), (shown == shown[-1]).sum()) >= RATE * 0.7


@given(st.lists(st.integers(60, 400), min_size=3, max_size=12), st.floats(0.15, 1), st.integers(0, 999))
def test_copied_parts_keep_to_the_streams_cut_points(shot_frames, share, seed):
    analysis, _ = analysis_of(shot_frames, seed)
    budget = share * analysis.duration_seconds
    parts = select(analysis, np.random.default_rng(seed).random(len(analysis.features)), budget, copied=True)
    assert 0.6 * budget < total(parts) <= budget + 1e-5
    flags = np.append(analysis.frames.flags, COPY_END)
    assert all(flags[round(part.start_seconds * RATE)] & COPY_START for part in parts)
    assert all(flags[round(part.end_seconds * RATE)] & COPY_END for part in parts)


@pytest.mark.parametrize("frames", [24, 240, 24 * 600])
def test_a_single_still_take_fills_its_budget(frames):
    analysis, _ = analysis_of([frames])
    budget = 0.15 * analysis.duration_seconds
    parts = select(analysis, np.full(len(analysis.features), 0.5), budget)
    assert min(0.95 * budget, budget - 1 / RATE) <= total(parts) <= budget


def test_the_whole_budget_gives_the_whole_video():
    analysis, _ = analysis_of([50, 20, 100])
    [part] = select(analysis, np.ones(len(analysis.features)), analysis.duration_seconds)
    assert (part.start_seconds, part.end_seconds) == (0, pytest.approx(analysis.duration_seconds))


def test_a_slightly_better_shot_does_not_take_the_whole_summary():
    analysis, shot_of = analysis_of([720] * 4)
    scores = np.where(shot_of[:: RATE // 2] == 0, 0.53, 0.5)
    assert {shots_in(part, shot_of)[0] for part in select(analysis, scores, 18)} == {0, 1, 2, 3}


@pytest.mark.parametrize(("high", "low"), [(0.9, 0.2), (0.75, 0.3)])
def test_high_scores_keep_every_goal_though_they_look_alike(high, low):
    goals = list(range(1, 16, 2))
    looks = [1 if shot in goals else shot for shot in range(17)]
    analysis, shot_of = analysis_of([96 if shot in goals else 1200 for shot in range(17)], looks=looks)
    parts = select(analysis, np.where(np.isin(shot_of[:: RATE // 2], goals), high, low), 34)
    assert set(goals) <= {shot for part in parts for shot in shots_in(part, shot_of)}


def test_a_rare_event_in_an_hour_of_stillness_is_found():
    analysis, shot_of = analysis_of([50_000, 72, 36_000], looks=[0, 1, 0])
    analysis.features.lengths[:] = np.random.default_rng(0).normal(8, 0.05, len(analysis.features))
    parts = select(analysis, Salience().score(analysis.features), 20)
    assert sum((shots_in(part, shot_of) == 1).sum() for part in parts) >= 36


def test_a_clearly_better_stretch_gets_the_summary():
    analysis, shot_of = analysis_of([720] * 4)
    scores = np.where(shot_of[:: RATE // 2] == 2, 0.7, 0.5)
    assert {shot for part in select(analysis, scores, 18) for shot in shots_in(part, shot_of)} == {2}


@given(
    st.lists(st.integers(8, 90), min_size=60, max_size=90),
    st.sampled_from([0.7, 0.8, 0.99]),
    st.integers(0, 999),
)
def test_large_budgets_are_filled_despite_quick_cuts_and_skip_nothing_short(shot_frames, share, seed):
    analysis, _ = analysis_of([48, *shot_frames, 48], seed)
    budget = share * analysis.duration_seconds
    parts = select(analysis, np.random.default_rng(seed).random(len(analysis.features)), budget)
    assert budget - 4 < total(parts) <= budget
    assert all(second.start_seconds - first.end_seconds > 1.3 for first, second in pairwise(parts))


@given(
    st.lists(st.tuples(st.floats(0.4, 3), st.floats(1, 9)), min_size=6, max_size=20),
    st.floats(0.3, 0.95),
    st.integers(0, 999),
)
def test_no_edge_lies_within_a_sentence_wherever_the_cuts_fall(pauses_and_lengths, share, seed):
    random = np.random.default_rng(seed)
    sentences = np.cumsum(pauses_and_lengths).reshape(-1, 2)
    shot_frames = random.integers(12, 200, 1000)
    analysis, _ = analysis_of(
        shot_frames[: np.searchsorted(shot_frames.cumsum(), RATE * (sentences.max() + 1)) + 1],
        seed,
        cards=[2],
    )
    timeline = Timeline.of_analysis(analysis, shot_starts(analysis), sentences=sentences)
    budget = max(share * analysis.duration_seconds, 10)
    parts = select_parts(timeline, random.random(len(analysis.features)), budget)
    edges = np.array([(part.start_seconds, part.end_seconds) for part in parts]).reshape(-1, 1)
    assert not ((sentences[:, 0] - 0.1 < edges) & (edges < sentences[:, 1] + 0.1)).any()
    assert 0 < total(parts) <= budget + 1e-5
