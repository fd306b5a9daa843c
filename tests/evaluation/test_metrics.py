import numpy as np
import pytest

from tests.datasets.made import rated_video
from vidsum_core.datasets.completion import completed
from vidsum_core.evaluation.intervals import bootstrap
from vidsum_core.evaluation.metrics import Judge, papers_selection, video_tau
from vidsum_core.evaluation.product_selection import product_selection

SHOTS = [[0, 2], [3, 5], [6, 19]]


def summary(*frames):
    return np.isin(np.arange(20), frames)


def test_f_scores_worked_by_hand():
    summaries = [summary(0, 1, 2), summary(2, 3), summary(9)]
    judge = Judge(rated_video(summaries, SHOTS, summaries))
    figures = judge.figures(summary(0, 1, 2) + 0.1)
    # Frames 0 to 2 are chosen. Against the second annotator P = 1/3 and R = 1/2, so F = 40.
    assert figures[:2] == pytest.approx((100, (100 + 40 + 0) / 3))
    assert judge.human()[:2] == pytest.approx(((40 + 40 + 0) / 3, (20 + 20 + 0) / 3))


def test_one_annotator_gives_no_human_figures():
    assert np.isnan(Judge(rated_video([summary(1)], SHOTS, [summary(1)])).human()).all()


@pytest.mark.parametrize("selection", [papers_selection, product_selection])
def test_scores_in_unlabelled_stretches_change_no_figure(selection):
    random = np.random.default_rng(0)
    ratings = np.repeat(random.random((2, 40)), 5, axis=1)
    ratings[0, 92:] = ratings[1, :31] = ratings[1, 143:] = np.nan
    video = completed(rated_video(ratings, [[first, first + 4] for first in range(0, 200, 5)]))
    scores = random.random(200)
    changed = np.concatenate([scores[:143], 10 * random.random(57)])
    judge = Judge(video, selection)
    assert judge.figures(scores) == judge.figures(changed)
    assert judge.figures(scores) != judge.figures(scores[::-1])
    assert 0 < judge.chosen(changed).sum() <= 0.15 * 143
    assert video_tau(video, changed) == pytest.approx(judge.figures(scores).kendall_tau)


def test_an_interval_covers_the_true_mean_about_nineteen_times_in_twenty():
    random, names = np.random.default_rng(0), list(map(str, range(40)))
    intervals = [bootstrap(random.normal(0.2, 0.1, 40), names) for _ in range(200)]
    assert 0.9 <= np.mean([interval.low < 0.2 < interval.high for interval in intervals]) <= 0.99


def test_testing_a_video_again_does_not_narrow_the_interval():
    once = bootstrap([0.1, 0.2, 0.6, np.nan], list("abcd"))
    assert once.video_count == 3
    assert bootstrap([0.1, 0.2, 0.6] * 5, list("abc") * 5) == pytest.approx(once)
