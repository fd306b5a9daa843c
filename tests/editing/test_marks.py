import math
from itertools import pairwise

import numpy as np
import pytest

from tests.editing.test_selector import RATE, analysis_of
from vidsum_core.analysis.shots import shot_starts
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.ranges import covered, lengths, shared, without
from vidsum_core.editing.marks import NO_MARKS, Mark
from vidsum_core.editing.selector import select_parts
from vidsum_core.editing.timeline import Timeline


@pytest.mark.parametrize("seed", range(20))
def test_each_second_has_the_verdict_that_it_was_given_last(seed):
    random, marks, expected = np.random.default_rng(seed), NO_MARKS, [None] * 30
    for _ in range(12):
        start, end = sorted(random.choice(31, 2, replace=False))
        verdict = ("keep", "drop", None)[random.integers(3)]
        marks, expected[start:end] = marks.marked(start, end, verdict), [verdict] * (end - start)
    edges = [index for index in range(31) if index in (0, 30) or expected[index] != expected[index - 1]]
    runs = [Mark(start, end, expected[start]) for start, end in pairwise(edges)]
    assert list(marks.ranges) == [run for run in runs if run.verdict]


@pytest.mark.parametrize(("start", "end"), [(-1, 2), (2, 2), (3, 2), (0, math.inf), (math.nan, 1)])
def test_a_range_that_is_none_is_refused(start, end):
    with pytest.raises(VidsumError, match="must start at 0 or later"):
        NO_MARKS.keep(start, end)


def ranges_of(parts):
    return np.array([(part.start_seconds, part.end_seconds) for part in parts])


def seconds_in(ranges):
    return lengths(ranges).sum()


def planted(seed, copied=False):
    random = np.random.default_rng(seed)
    analysis, _ = analysis_of(random.integers(30, 400, 30), seed)
    timeline = Timeline.of_analysis(analysis, shot_starts(analysis), copied=copied)
    return random, timeline, random.random(len(analysis.features)), analysis.duration_seconds


@pytest.mark.parametrize("seed", range(40))
def test_marks_bind_to_the_frame_and_the_budget_holds(seed):
    random, timeline, scores, duration = planted(seed)
    budget, marks = random.uniform(0.03, 1) * duration, NO_MARKS
    for _ in range(random.integers(1, 9)):
        start = int(random.integers(duration * RATE - 1))
        end = min(start + random.choice([1, 10, 100, 1500]), round(duration * RATE))
        marks = marks.marked(start / RATE, end / RATE, random.choice(["keep", "drop"]))
    kept, dropped = (np.reshape(marks.with_verdict(each), (-1, 2)) for each in ("keep", "drop"))
    shown = ranges_of(select_parts(timeline, scores, budget, marks))
    assert (np.diff(shown.ravel()) > 0).all()
    assert seconds_in(without(kept, shown)) + seconds_in(shared(dropped, shown)) < 1e-4
    assert seconds_in(shown) <= max(budget, seconds_in(kept)) + 1e-4
    assert seconds_in(shown) >= 0.75 * min(budget, duration - seconds_in(dropped))


@pytest.mark.parametrize("verdict", ["keep", "drop"])
@pytest.mark.parametrize("seed", range(20))
def test_one_small_mark_moves_little_else(seed, verdict):
    random, timeline, scores, duration = planted(seed)
    before = ranges_of(select_parts(timeline, scores, 0.2 * duration))
    start = random.uniform(0, duration - 2) if verdict == "keep" else random.choice(before[:, 0]) + 0.5
    after = ranges_of(
        select_parts(timeline, scores, 0.2 * duration, NO_MARKS.marked(start, start + 1, verdict))
    )
    # The mark's own second, and a scrap on each side of it.
    assert seconds_in(without(before, after)) <= 4.1 and seconds_in(without(after, before)) <= 4.5
    assert sum(part not in after.tolist() for part in before.tolist()) <= 4


def test_keeping_what_is_shown_or_dropping_what_is_not_changes_nothing():
    _, timeline, scores, _ = planted(0)
    parts = select_parts(timeline, scores, 40)
    marks = NO_MARKS.keep(*ranges_of(parts)[0]).drop(parts[1].end_seconds, parts[2].start_seconds)
    assert select_parts(timeline, scores, 40, marks) == parts


def test_kept_ranges_over_the_budget_are_the_whole_result():
    _, timeline, scores, _ = planted(1)
    assert ranges_of(select_parts(timeline, scores, 5, NO_MARKS.keep(3, 7).keep(20, 24))).tolist() == [
        [3, 7],
        [20, 24],
    ]


def test_dropping_nearly_all_leaves_the_rest_and_dropping_all_is_refused():
    _, timeline, scores, _ = planted(2)
    assert ranges_of(select_parts(timeline, scores, 9, NO_MARKS.drop(0, 50).drop(53, 1e4))).tolist() == [
        [50, 53]
    ]
    with pytest.raises(VidsumError, match="drop all of it"):
        select_parts(timeline, scores, 9, NO_MARKS.drop(0, 1e4))


@pytest.mark.parametrize("seed", range(8))
def test_copied_parts_obey_marks_and_begin_at_keyframes(seed):
    _, timeline, scores, _ = planted(seed, copied=True)
    start = select_parts(timeline, scores, 60)[-1].start_seconds + 0.3
    shown = ranges_of(select_parts(timeline, scores, 60, NO_MARKS.keep(5.1, 6.2).drop(start, start + 0.5)))
    assert np.isin(shown[:, 0], timeline.entries_seconds.round(6)).all()
    assert covered(shown, [5.1, 6.19]).all() and not covered(shown, [start, start + 0.49]).any()
