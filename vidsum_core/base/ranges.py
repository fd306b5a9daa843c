"""Ranges as arrays of shape (n, 2): starts and ends, in order, with no overlap."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ranges = NDArray[np.float64]
NO_RANGES: Ranges = np.empty((0, 2))


def runs_of(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The first index of each run of True, and the one after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def merged(ranges: Ranges, gap: float = 0) -> Ranges:
    """From ranges in any order. Those that overlap, or lie at most `gap` apart, become one."""
    if not len(ranges):
        return NO_RANGES
    starts, ends = ranges[np.argsort(ranges[:, 0])].T
    ends = np.maximum.accumulate(ends)
    is_apart = starts[1:] - ends[:-1] > gap
    return np.stack([starts[np.append(True, is_apart)], ends[np.append(is_apart, True)]], axis=1)


def covered(ranges: Ranges, times: ArrayLike) -> NDArray[np.bool_]:
    """A range holds its start, and not its end."""
    return np.asarray(np.searchsorted(ranges.ravel(), np.asarray(times), "right") % 2 == 1)


def shared(first: Ranges, second: Ranges) -> Ranges:
    edges = np.union1d(first, second)
    return edges[runs_of(covered(first, edges[:-1]) & covered(second, edges[:-1]))]


def without(first: Ranges, second: Ranges) -> Ranges:
    edges = np.union1d(first, second)
    return edges[runs_of(covered(first, edges[:-1]) & ~covered(second, edges[:-1]))]


def lengths(ranges: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(ranges[:, 1] - ranges[:, 0])


def widened(ranges: Ranges, before: float, after: float) -> Ranges:
    """Negative amounts narrow them. What vanishes is dropped, and what comes to overlap is not merged."""
    moved = ranges + np.array([-before, after])
    return np.asarray(moved[lengths(moved) > 0])
