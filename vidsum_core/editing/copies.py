"""Near copies: the same footage, encoded again, resized or trimmed.

Two clips from one fixed camera look as alike as two copies do. So copies must also change alike over time.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.activity import SIDE
from vidsum_core.store.analysis import Analysis
from vidsum_core.store.features import Floats

_WIDTH = 128  # of a sketch of the features, which keeps distances to about an eighth
_STEP_SECONDS = 0.5
# Set on copies of the real videos, trimmed and at half their size, against the next ten seconds of the same videos.
# Distances are squared, between unit vectors. Copies had up to 0.7.
# Their correlations were 0.4 and more, and from a fixed camera 0.59 and more.
_ALIKE_DISTANCE, _FROZEN_DISTANCE = 0.9, 0.15
_LEAST_CORRELATION, _LEAST_FIXED_CORRELATION, _LEAST_MOTION_CORRELATION = 0.35, 0.5, 0.65
_FROZEN_SHARE, _FIXED_CAMERA_SHARE = 0.001, 0.25  # of the picture, that changes from one sample to the next
_CELLS = 8  # a side, of the grid in which motion is compared
_LEAST_OVERLAP = 0.7  # of the shorter
_CLEARLY = 1.2


@dataclass(frozen=True, eq=False)
class Likeness:
    looks: NDArray[np.float32]  # (steps, _WIDTH)
    motion: NDArray[np.float16]  # (steps, _CELLS squared): the share of each cell that changed
    sharpness: float
    pixels: int
    bytes_a_second: float

    @classmethod
    def of(cls, analysis: Analysis, activity: NDArray[np.void], size_bytes: int) -> Self:
        features, info = analysis.features, analysis.info
        steps = np.arange(0, analysis.duration_seconds, _STEP_SECONDS) + _STEP_SECONDS / 2
        samples = np.maximum(features.times_seconds.searchsorted(steps) - 1, 0)
        looks = _sketched(features.directions[samples])
        sharpness = float(analysis.measures["sharpness"].mean())
        changed = np.unpackbits(activity["changed"][samples], axis=1)
        cells = changed.reshape(-1, _CELLS, SIDE // _CELLS, _CELLS, SIDE // _CELLS).mean(
            axis=(2, 4), dtype=np.float32
        )
        motion = cells.reshape(len(samples), -1).astype(np.float16)
        return cls(looks, motion, sharpness, info.width * info.height, size_bytes / analysis.duration_seconds)

    def is_copy_of(self, other: "Likeness") -> bool:
        short, long = sorted((self, other), key=lambda each: len(each.looks))
        if np.square(long.looks - short.looks[len(short.looks) // 2]).sum(axis=1).min() > _ALIKE_DISTANCE:
            return False
        shift = _best_shift(short.looks, long.looks)
        overlap = (
            slice(max(-shift, 0), len(long.looks) - shift),
            slice(max(shift, 0), shift + len(short.looks)),
        )
        looks = short.looks[overlap[0]], long.looks[overlap[1]]
        motions = short.motion[overlap[0]].astype(np.float32), long.motion[overlap[1]].astype(np.float32)
        distance, moving = (
            np.square(looks[0] - looks[1]).sum(axis=1).mean(),
            max(each.mean() for each in motions),
        )
        if moving < _FROZEN_SHARE:
            return bool(distance < _FROZEN_DISTANCE)
        if moving > _FIXED_CAMERA_SHARE:
            return bool(distance < _ALIKE_DISTANCE and _correlation(*looks) > _LEAST_CORRELATION)
        # Before a fixed camera, two people who take the same path come close to one.
        return (
            _correlation(*looks) > _LEAST_FIXED_CORRELATION
            and _correlation(*motions) > _LEAST_MOTION_CORRELATION
        )

    def is_better_than(self, other: "Likeness") -> bool:
        """The first clear difference decides: a mere excerpt, focus, size, length. Failing one, the bit rate does."""
        for own, others, clearly in (
            (len(self.looks), len(other.looks), 2),
            (self.sharpness, other.sharpness, _CLEARLY**2),
            (self.pixels, other.pixels, _CLEARLY),
            (len(self.looks), len(other.looks), _CLEARLY),
        ):
            if max(own, others) > clearly * min(own, others):
                return bool(own > others)
        return self.bytes_a_second > other.bytes_a_second


def _correlation(first: NDArray[np.float32], second: NDArray[np.float32]) -> float:
    """Of their changes over time: 1 if they differ by a constant, and 0 if they have nothing in common."""
    change = first.var(axis=0).sum() + second.var(axis=0).sum()
    return float(1 - (first - second).var(axis=0).sum() / (change + 1e-9))


def _best_shift(short: NDArray[np.float32], long: NDArray[np.float32]) -> int:
    """Where in `long` the start of `short` lies, by the mean squared distance of their overlap."""
    size, slack = len(short) + len(long), int((1 - _LEAST_OVERLAP) * len(short))
    spectrum = np.fft.rfft(long, size, axis=0) * np.fft.rfft(short, size, axis=0).conj()
    shifts = np.arange(-slack, len(long) - len(short) + slack + 1)
    products = np.fft.irfft(spectrum.sum(axis=1), size)[shifts]
    first, end = np.maximum(shifts, 0), np.minimum(shifts + len(short), len(long))
    of_short, of_long = (np.append(0, np.square(each).sum(axis=1).cumsum()) for each in (short, long))
    squares = of_long[end] - of_long[first] + of_short[end - shifts] - of_short[first - shifts]
    return int(shifts[((squares - 2 * products) / (end - first)).argmin()])


def _sketched(directions: Floats) -> NDArray[np.float32]:
    """Columns summed in groups, with random signs. A matrix product does the same, and waits on BLAS's threads."""
    padded = np.pad(directions, ((0, 0), (0, -directions.shape[1] % _WIDTH)))
    signs = np.random.default_rng(0).choice(np.array([-1, 1], padded.dtype), padded.shape[1])
    return np.asarray((padded * signs).reshape(len(padded), -1, _WIDTH).sum(axis=1, dtype=np.float32))
