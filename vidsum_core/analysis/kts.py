"""Kernel temporal segmentation (Potapov et al., ECCV 2014), exact and fast.

With unit vectors x, a shot's scatter is the sum of |x - mean|^2 over its samples. KTS picks the m change
points that minimise

    scatter(m) + penalty * m / 2 * (ln(n / m) + 1)

The second term is concave in m, so the optimum is a corner of the lower convex hull of (m, scatter(m)).
Each corner is the best partition at some fixed price per change point, which takes one pass. A search
over prices, with bounds, needs about a dozen passes where the usual table needs n.
"""

import heapq
import math
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vidsum_core.analysis.partition import partition_at_price, partition_into, scatter_band, total_scatter
from vidsum_core.base.errors import VidsumError
from vidsum_core.store.features import Floats

_TOLERANCE = 1e-9
_FIRST_WIDTH = 128


def kts(
    features: ArrayLike,
    *,
    shots: int | None = None,
    shortest: int = 1,
    longest: int | None = None,
    penalty: float = 1.0,
) -> NDArray[np.int64]:
    """The index of the first sample of each shot but the first, for features of shape (n, d).

    `shots` fixes their number. `shortest` and `longest` bound their length, in samples; with `longest`,
    time and memory are linear in n instead of quadratic. `penalty` is the paper's vmax.
    """
    vectors = np.asarray(features)
    if vectors.ndim != 2:
        raise VidsumError(f"features must have shape (samples, width), not {vectors.shape}")
    count = len(vectors)
    if shortest < 1 or (longest is not None and longest < shortest):
        raise VidsumError(f"shortest {shortest} must be at least 1 and at most longest {longest}")
    if penalty < 0:
        raise VidsumError(f"penalty {penalty} must not be negative")
    if count <= shortest and shots in (None, 1):
        return np.empty(0, np.int64)
    longest = min(longest or count, count)
    fewest, most = math.ceil(count / max(longest, 1)), count // shortest
    if not max(fewest, 1) <= (fewest if shots is None else shots) <= most:
        number = "" if shots is None else f"{shots} "
        raise VidsumError(
            f"{count} samples cannot be cut into {number}shots of {shortest} to {longest} samples"
        )
    if shots is not None:
        return partition_into(scatter_band(vectors, shortest, longest), shots)
    # A narrow band nearly always does, and the passes tell for certain when it does not.
    for width in [_FIRST_WIDTH] * (shortest == 1 and longest > 4 * _FIRST_WIDTH) + [longest]:
        band = scatter_band(vectors, shortest, width)
        whole = total_scatter(vectors) if longest == count else math.inf
        with suppress(_OutgrownError):
            return _search_hull(band, whole, penalty, may_widen=width < longest)
    raise AssertionError


class _OutgrownError(Exception):
    pass


@dataclass(frozen=True, order=True)
class _Corner:
    changes: int
    scatter: float
    price: float
    points: NDArray[np.int64] = field(compare=False)


def _search_hull(band: Floats, whole_scatter: float, penalty: float, may_widen: bool) -> NDArray[np.int64]:
    count = len(band)

    def objective(changes: float, scatter: float) -> float:
        return scatter + (penalty * changes / 2 * (math.log(count / changes) + 1) if changes > 0 else 0)

    def corner(price: float) -> _Corner:
        points, scatter, outgrown = partition_at_price(band, price)
        if outgrown and may_widen:
            raise _OutgrownError
        return _Corner(len(points), scatter, price, points)

    def bound(few: _Corner, many: _Corner) -> float:
        """The hull between two corners lies in the triangle of their chord and their tangents."""
        rise = few.scatter + few.price * few.changes - many.scatter - many.price * many.changes
        changes = min(max(rise / max(few.price - many.price, _TOLERANCE), few.changes), many.changes)
        return objective(changes, many.scatter + many.price * (many.changes - changes))

    def rank(candidate: _Corner) -> tuple[float, int]:
        return round(objective(candidate.changes, candidate.scatter), 9), candidate.changes

    # An optimum with m > 0 is the corner whose price is the penalty's slope at m, which is steepest at 1.
    few, many = corner(penalty / 2 * math.log(count)), corner(0.0)
    best = min(_Corner(0, whole_scatter, math.inf, np.empty(0, np.int64)), few, many, key=rank)
    gaps = [(bound(few, many), few, many)]
    while gaps and gaps[0][0] < rank(best)[0] + _TOLERANCE:
        _, few, many = heapq.heappop(gaps)
        if many.changes - few.changes < 2:
            continue
        middle = corner((few.scatter - many.scatter) / (many.changes - few.changes))
        if few.changes < middle.changes < many.changes:
            best = min(best, middle, key=rank)
            heapq.heappush(gaps, (bound(few, middle), few, middle))
            heapq.heappush(gaps, (bound(middle, many), middle, many))
    return best.points
