"""Gain: the mean rating of the chosen time, scaled so that a random choice gives 0 and the best-rated 15% gives 1.

Budget that is left unspent counts as a random choice. Unlabelled frames, whose rating is NaN, count for nothing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.editing.keyshots import PAPERS_SHARE
from vidsum_core.models.ranks import known_mean


def gain(chosen: NDArray[Any], ratings: NDArray[Any]) -> float:
    """`chosen` is a mask of the frames, or the chance of each to be chosen. NaN if all ratings are alike."""
    known = ~np.isnan(ratings)
    if not known.any() or np.ptp(ratings[known]) == 0:
        return np.nan
    above = ratings[known] - ratings[known].mean(dtype=np.float64)
    return float(above @ chosen[known] / (above @ top_share(above)))


def human_gain(annotations: NDArray[Any]) -> float:
    """Each annotator's top 15%, judged by the mean of the others. `annotations` is (annotators, frames)."""
    sums, counts = np.nansum(annotations, axis=0), np.sum(~np.isnan(annotations), axis=0)
    gains = []
    for own in annotations:
        both = ~np.isnan(own) & (counts > 1)
        if both.any() and np.ptp(own[both].astype(float)):
            gains.append(gain(top_share(own[both]), (sums[both] - own[both]) / (counts[both] - 1)))
    return known_mean(gains)


def mean_ratings(annotations: NDArray[Any]) -> NDArray[np.float64]:
    counts = np.sum(~np.isnan(annotations), axis=0)
    return np.where(
        counts > 0, np.nansum(annotations, axis=0, dtype=np.float64) / np.maximum(counts, 1), np.nan
    )


def top_share(values: NDArray[Any]) -> NDArray[np.float64]:
    """The chance of each frame to be among the top 15%, with ties drawn at random."""
    size = PAPERS_SHARE * len(values)
    edge = np.partition(values, -int(size) - 1)[-int(size) - 1]
    above, tied = values > edge, values == edge
    return np.asarray(above + tied * (size - above.sum()) / tied.sum())
