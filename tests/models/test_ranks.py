import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau, spearmanr

from vidsum_core.models.ranks import Ratings, rank_correlation


@given(st.integers(0, 999), st.integers(2, 60), st.integers(2, 60), st.sampled_from([0, 0.3]))
def test_equals_scipy_on_the_labelled_frames(seed, score_levels, rating_levels, unlabelled):
    random = np.random.default_rng(seed)
    scores = np.repeat(random.integers(score_levels, size=40), 3).astype(float)
    ratings = np.repeat(random.integers(rating_levels, size=(3, 30)), 4, axis=1).astype(float)
    ratings[random.random(ratings.shape) < unlabelled] = np.nan
    scores[random.random(120) < unlabelled] = np.nan
    for row, found in zip(ratings, Ratings(ratings).correlations(scores), strict=True):
        both = ~np.isnan(row + scores)
        expected = kendalltau(scores[both], row[both])[0], spearmanr(scores[both], row[both])[0]
        assert found == pytest.approx(expected, abs=1e-12)


def test_constant_scores_get_zero_and_constant_ratings_are_left_out():
    assert rank_correlation([1, 1, 1], [1, 2, 3]) == (0, 0)
    assert rank_correlation([1, 2, 3], [[5, 5, 5], [3, 2, 1]]) == pytest.approx((-1, -1))
    assert np.isnan(rank_correlation([1, 2, 3], [np.nan] * 3)).all()
