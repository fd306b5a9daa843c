"""The features of one video."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vidsum_core.base.errors import VidsumError
from vidsum_core.store.space import FeatureSpace

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Features:
    """One vector per sample, kept as direction and length: shots need the first, salience both."""

    times_seconds: NDArray[np.float64]  # (n,), increasing
    directions: Floats  # (n, d), unit length; float16 from the store, so convert it in blocks
    lengths: NDArray[np.float32]  # (n,)
    space: FeatureSpace

    def __post_init__(self) -> None:
        count = (len(self.directions),)
        if self.directions.ndim != 2 or self.times_seconds.shape != count or self.lengths.shape != count:
            raise ValueError(
                f"expected shapes (n,), (n, d) and (n,), got {self.times_seconds.shape}, "
                f"{self.directions.shape} and {self.lengths.shape}"
            )

    @classmethod
    def from_vectors(cls, times_seconds: ArrayLike, vectors: ArrayLike, space: FeatureSpace) -> Self:
        directions, lengths = split_vectors(np.asarray(vectors, np.float32))
        return cls(np.asarray(times_seconds, np.float64), directions, lengths, space)

    def vectors(self, rows: slice = slice(None)) -> NDArray[np.float32]:
        """The backbone's output, before normalising."""
        return self.directions[rows].astype(np.float32) * self.lengths[rows, None]

    @property
    def step_seconds(self) -> float:
        """The usual time from one sample to the next."""
        return max(float(np.median(np.diff(self.times_seconds))), 0.01) if len(self) > 1 else 1.0

    def durations_seconds(self) -> Floats:
        """The time that each sample stands for, which is up to the next."""
        steps = np.diff(self.times_seconds)
        return np.maximum(np.append(steps, steps[-1:]), 1e-3) if len(self) > 1 else np.ones(len(self))

    def smoothed(self, values: Floats, seconds: float | None) -> Floats:
        """A value for each sample, under a Gaussian whose deviation is `seconds`. SciPy's is slow to import."""
        if not seconds:
            return values
        sigma = seconds / self.step_seconds
        radius = round(4 * sigma)
        kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
        return np.convolve(np.pad(values, radius, mode="symmetric"), kernel / kernel.sum(), mode="valid")

    def changes(self) -> Floats:
        """For each sample, 1 - its cosine to the one before."""
        cosines = np.einsum("ij,ij->i", self.directions[1:], self.directions[:-1], dtype=np.float32)
        return np.concatenate([[0], 1 - cosines])

    def __len__(self) -> int:
        return len(self.times_seconds)


def split_vectors(vectors: Floats) -> tuple[Floats, NDArray[np.float32]]:
    """Unit directions and lengths. A zero vector keeps a zero direction."""
    lengths = np.linalg.norm(vectors, axis=1)
    return vectors / np.maximum(lengths, 1e-12)[:, None], lengths.astype(np.float32)


def standardised(values: Floats, floor: float, weights: Floats | None = None) -> Floats:
    """Mean 0 and deviation 1, but variation below `floor` stays small."""
    centred = values - np.average(values, weights=weights)
    return np.asarray(centred / np.hypot(np.sqrt(np.average(centred**2, weights=weights)), floor))


def check_one_space(named: Iterable[tuple[str, Features]]) -> None:
    """Refuse features that cannot be mixed. Each comes with the name of its video or data set."""
    kinds = {(features.space, features.directions.shape[1]): name for name, features in named}
    if len(kinds) > 1:
        found = "; ".join(f"{name} has {space} ({width} wide)" for (space, width), name in kinds.items())
        nameable = all(space.is_external for space, _ in kinds) and len({width for _, width in kinds}) == 1
        remedy = "if one extractor made them all, name it with --space" if nameable else "use one backbone"
        raise VidsumError(f"the feature spaces differ ({found}): {remedy}")
