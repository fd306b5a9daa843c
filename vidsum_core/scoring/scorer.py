"""The interface that `salience` and every trained model share."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vidsum_core.features.values import Features


class Scorer(Protocol):
    def score(self, features: Features) -> NDArray[np.float32]:
        """One importance per sample, from 0 to 1."""
        ...
