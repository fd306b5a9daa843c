"""Kendall's tau-b and Spearman's rho, equal to SciPy's on whole frames but computed on runs of them.

Scores and ratings stay constant for seconds, so each run counts once, weighted by its length. With W the
total weight, and t the weight of a group of tied values:

    tau = 2 (concordant - discordant) / sqrt((W^2 - sum t_x^2) (W^2 - sum t_y^2))
    rho = Pearson's correlation of the mid-ranks
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray


class Ratings:
    """Annotators' ratings, of shape (annotators, n), prepared to be compared with many sets of scores."""

    def __init__(self, ratings: ArrayLike) -> None:
        values = np.atleast_2d(ratings)
        self._length = values.shape[1]
        self._starts = _run_starts(values)
        runs = values[:, self._starts]
        levels = np.unique(runs, return_inverse=True)[1].reshape(runs.shape)
        self._levels = np.where(np.isnan(runs), -1, levels).astype(np.int64)

    def correlations(self, scores: ArrayLike) -> NDArray[np.float64]:
        """(annotators, 2): tau and rho, wherever both the scores and that annotator are not NaN.

        NaN for an annotator who ranks nothing there. Constant scores rank nothing either, and get 0.
        """
        values = np.asarray(scores, np.float64)
        if values.shape != (self._length,):
            raise ValueError(f"expected {self._length} scores, got shape {values.shape}")
        starts = np.union1d(self._starts, _run_starts(values[None]))
        weights = np.diff(starts, append=self._length).astype(np.float64)
        order = np.argsort(values[starts])[: np.count_nonzero(~np.isnan(values[starts]))]
        starts = starts[order]
        levels = self._levels.take(np.searchsorted(self._starts, starts, side="right") - 1, axis=1)
        return np.asarray(_correlations(values[starts], weights[order], levels))


def rank_correlation(scores: ArrayLike, ratings: ArrayLike) -> tuple[float, float]:
    """Tau and rho against ratings of shape (n,), or their means over ratings of shape (annotators, n)."""
    tau, rho = Ratings(ratings).correlations(scores).T
    return known_mean(tau), known_mean(rho)


def known_mean(values: ArrayLike) -> float:
    """The mean of what is not NaN, or NaN."""
    array = np.asarray(values, np.float64)
    known = array[~np.isnan(array)]
    return float(known.mean()) if known.size else np.nan


def _run_starts(rows: NDArray[Any]) -> NDArray[np.intp]:
    before, after = rows[:, :-1], rows[:, 1:]
    changed = (before != after) & ((before == before) | (after == after))  # NaN continues a run of NaN
    return np.flatnonzero(np.append(True, changed.any(axis=0)))


@njit(cache=True, nogil=True)
def _correlations(
    scores: NDArray[np.float64], weights: NDArray[np.float64], levels: NDArray[np.int64]
) -> NDArray[np.float64]:
    """`scores` ascend. A Fenwick tree holds the weight, by level, of the runs with lower scores."""
    result = np.full((len(levels), 2), np.nan)
    if len(scores) == 0:
        return result
    for annotator, level_of in enumerate(levels):
        level_count = level_of.max() + 1
        level_weights = np.zeros(level_count)
        for run, level in enumerate(level_of):
            if level >= 0:
                level_weights[level] += weights[run]
        if np.count_nonzero(level_weights) < 2:
            continue
        total = level_weights.sum()
        level_ranks = 2 * np.cumsum(level_weights) - level_weights - total  # centred and doubled
        tree, passed_at = np.zeros(level_count + 1), np.zeros(level_count)
        passed = surplus = untied = covariance = variance = 0.0
        first = 0
        while first < len(scores):
            end, tied, rank_sum = first, 0.0, 0.0
            while end < len(scores) and scores[end] == scores[first]:
                level = level_of[end]
                if level >= 0:
                    below, node = 0.0, level
                    while node > 0:
                        below += tree[node]
                        node -= node & -node
                    surplus += weights[end] * (2 * below + passed_at[level] - passed)
                    tied += weights[end]
                    rank_sum += weights[end] * level_ranks[level]
                end += 1
            for run in range(first, end):
                if level_of[run] >= 0:
                    passed_at[level_of[run]] += weights[run]
                    node = level_of[run] + 1
                    while node <= level_count:
                        tree[node] += weights[run]
                        node += node & -node
            rank = 2 * passed + tied - total
            covariance += rank * rank_sum
            variance += tied * rank**2
            untied += tied * (total - tied)
            passed += tied
            first = end
        if untied == 0:
            result[annotator] = 0.0
        else:
            result[annotator, 0] = 2 * surplus / np.sqrt(untied * (total**2 - (level_weights**2).sum()))
            result[annotator, 1] = covariance / np.sqrt(variance * (level_weights * level_ranks**2).sum())
    return result
