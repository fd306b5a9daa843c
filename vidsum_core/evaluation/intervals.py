"""Bootstrap confidence intervals. Videos are what is resampled: frames of one video are not independent."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 4000


class Interval(NamedTuple):
    """A mean and its 95% interval, which is NaN for fewer than two videos."""

    mean: float
    low: float
    high: float
    video_count: int

    @property
    def relation(self) -> str:
        """Of a paired difference, in words."""
        return "better than" if self.low > 0 else "worse than" if self.high < 0 else "not told apart from"


def bootstrap(values: ArrayLike, videos: Sequence[str]) -> Interval:
    """`videos` names the video of each value, and a video's values are drawn together. NaN is left out."""
    array = np.asarray(values, np.float64)
    known = ~np.isnan(array)
    video_of = np.unique(np.asarray(videos)[known], return_inverse=True)[1]
    sums, counts = np.bincount(video_of, array[known]), np.bincount(video_of)
    if len(sums) < 2:
        return Interval(float(array[known].mean()) if len(sums) else np.nan, np.nan, np.nan, len(sums))
    drawn = np.random.default_rng(0).integers(len(sums), size=(_RESAMPLES, len(sums)), dtype=np.int32)
    low, high = np.percentile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [2.5, 97.5])
    return Interval(float(array[known].mean()), float(low), float(high), len(sums))


def paired_bootstrap(own: Iterable[tuple[str, float]], theirs: Iterable[tuple[str, float]]) -> Interval:
    """Of own less theirs, on the videos that both have. Each value comes with its video's identity."""
    rival, pairs = dict(theirs), list(own)
    return bootstrap(
        [value - rival.get(video, np.nan) for video, value in pairs], [video for video, _ in pairs]
    )
