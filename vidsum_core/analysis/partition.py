"""The dynamic programs under KTS.

band[j, l] is the scatter of the shot that ends with sample j and is l + 1 samples long, or infinity
where there may be no such shot.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.errors import VidsumError
from vidsum_core.store.features import Floats, split_vectors

_BLOCK = 128
_LARGEST_BAND_BYTES = 8 << 30
# Below this many samples, loading the compiler costs more than it saves.
_COMPILED_FROM = 600


def scatter_band(vectors: NDArray[Any], shortest: int, longest: int) -> Floats:
    count = len(vectors)
    precision = np.dtype(np.float32 if vectors.dtype == np.float16 else np.float64)
    if count * longest * precision.itemsize > _LARGEST_BAND_BYTES:
        raise VidsumError(
            f"{count} samples with shots of up to {longest} need over 8 GiB: set a lower `longest`"
        )
    band = np.full((count, longest), np.inf, precision)
    sums = np.zeros((2, longest + 1))
    fill = _runner(_fill_band, count)
    unit = np.empty((0, vectors.shape[1]), np.result_type(vectors.dtype, np.float32))
    for first in range(0, count, _BLOCK):
        block = vectors[first : first + _BLOCK].astype(unit.dtype)
        if not np.isfinite(block).all():
            raise VidsumError("features must be finite, and these hold NaN or infinity")
        unit = np.concatenate([unit[-longest:], split_vectors(block)[0]])
        fill(band[first : first + _BLOCK], unit[-len(block) :] @ unit.T, sums)
    band[:, : shortest - 1] = np.inf
    return band


def total_scatter(vectors: NDArray[Any]) -> float:
    """Of all the samples as one shot."""
    total, count = np.zeros(vectors.shape[1]), 0
    for first in range(0, len(vectors), _BLOCK):
        unit, lengths = split_vectors(vectors[first : first + _BLOCK].astype(np.float64))
        total, count = total + unit.sum(axis=0), count + int(np.count_nonzero(lengths))
    return float(count - total @ total / len(vectors))


def partition_at_price(band: Floats, price: float) -> tuple[NDArray[np.int64], float, bool]:
    """The change points that minimise scatter + price * their number, their scatter, and whether shots
    longer than the band's might have done better.
    """
    lengths, outgrown = _runner(_last_lengths, len(band))(band, price)
    ends = [len(band)]
    while ends[-1]:
        ends.append(ends[-1] - lengths[ends[-1] - 1])
    edges = np.array(ends[::-1], np.int64)
    return edges[1:-1], float(band[edges[1:] - 1, np.diff(edges) - 1].sum(dtype=np.float64)), outgrown


def partition_into(band: Floats, shots: int) -> NDArray[np.int64]:
    """The change points of least scatter for a fixed number of shots."""
    count, longest = band.shape
    best = np.full(longest + count, np.inf)  # best[longest - 1 + j] covers the first j samples
    best[longest - 1] = 0
    lengths = []
    for _ in range(shots):
        totals = np.lib.stride_tricks.sliding_window_view(best[:-1], longest)[:, ::-1] + band
        lengths.append(totals.argmin(axis=1) + 1)
        best = np.concatenate([np.full(longest, np.inf), totals.min(axis=1)])
    ends = [count]
    for layer in lengths[:0:-1]:
        ends.append(ends[-1] - layer[ends[-1] - 1])
    return np.array(ends[:0:-1], np.int64)


def _fill_band(rows: Floats, gram: Floats, sums: Floats) -> None:
    """sums[0, l] and sums[1, l] are the trace and the total of the Gram matrix of the latest l samples."""
    for row in range(len(rows)):
        own = gram.shape[1] - len(rows) + row
        reach = min(own + 1, rows.shape[1])
        backwards = np.cumsum(gram[row, own + 1 - reach : own + 1][::-1].astype(np.float64))
        sums[0, 1 : reach + 1] = sums[0, :reach] + backwards[0]
        sums[1, 1 : reach + 1] = sums[1, :reach] + 2 * backwards - backwards[0]
        rows[row, :reach] = sums[0, 1 : reach + 1] - sums[1, 1 : reach + 1] / np.arange(1, reach + 1)


def _last_lengths(band: Floats, price: float) -> tuple[NDArray[np.int64], bool]:
    count, longest = band.shape
    best = np.zeros(count + 1)  # stored backwards, so that both operands below are read forwards
    totals = np.empty(longest)
    lengths = np.empty(count, np.int64)
    may_prune, reach, outgrown = np.isfinite(band[0, 0]), 0, False
    for last in range(count):
        outgrown |= reach == longest
        reach, at = min(reach + 1, longest), count - last
        np.add(best[at : at + reach], band[last, :reach], totals[:reach])
        choice = totals[:reach].argmin()
        best[at - 1], lengths[last] = totals[choice] + price, choice + 1
        # Splitting a shot never adds scatter, so a start that loses to a new shot here loses for good (PELT).
        while may_prune and totals[reach - 1] > best[at - 1]:
            reach -= 1
    return lengths, outgrown


def _runner(function: Callable[..., Any], count: int) -> Callable[..., Any]:
    return _compiled(function) if count >= _COMPILED_FROM else function


@cache
def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    import numba

    compiled: Callable[..., Any] = numba.njit(cache=True, nogil=True)(function)
    return compiled
