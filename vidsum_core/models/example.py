"""One video, as training sees it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import xxhash
from numpy.typing import NDArray

from vidsum_core.store.features import Features


@dataclass(frozen=True, eq=False)
class Example:
    name: str
    features: Features
    targets: NDArray[np.float32] | None = None  # (n,), from 0 to 1, NaN where unlabelled

    def __post_init__(self) -> None:
        if self.targets is not None and self.targets.shape != (len(self.features),):
            raise ValueError(f"expected {len(self.features)} targets, got shape {self.targets.shape}")

    @property
    def labelled(self) -> NDArray[np.intp]:
        """Indices of the samples that have a target."""
        return np.empty(0, np.intp) if self.targets is None else np.flatnonzero(~np.isnan(self.targets))

    @property
    def known_targets(self) -> NDArray[np.float32]:
        """The targets of those samples."""
        return np.empty(0, np.float32) if self.targets is None else self.targets[self.labelled]


def labels_key(examples: Iterable[Example]) -> str:
    """Changes with any label, but not with the names or the order of the videos."""
    each = (xxhash.xxh3_128_digest(one.labelled.tobytes() + one.known_targets.tobytes()) for one in examples)
    return xxhash.xxh3_128_hexdigest(b"".join(sorted(each)))
