"""The rows that a model reads, made a block at a time so that a long video is never converted whole."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vidsum_core.models.settings import InputStyle
from vidsum_core.store.features import Features, Floats, standardised

_CUE_COUNT = 3
_CUE_SCALE = 0.15
_BLOCK = 2048


class Inputs:
    """One video's rows, in one of three styles.

    raw: the backbone's vectors, as in the papers.
    scaled: those vectors over their mean length in the video.
    centred: each direction less the video's mean direction, scaled to a mean square length near 1, then
        three cues: the vector's length, the time, and the time's distance from the middle.
    """

    def __init__(self, features: Features, style: InputStyle) -> None:
        self._features, self._style = features, style
        self.width = features.directions.shape[1] + (_CUE_COUNT if style == "centred" else 0)
        if style == "centred":
            self._mean = features.directions.mean(axis=0, dtype=np.float64).astype(np.float32)
            variance = np.mean(features.lengths > 0) - self._mean @ self._mean
            # The floor keeps the noise in a frozen picture small.
            self._scale = np.float32(1 / np.sqrt(max(variance, 0) + 1e-3))
            self._cues = _cues(features)
        else:
            self._scale = np.float32(1 if style == "raw" else 1 / (features.lengths.mean() + 1e-12))

    def __len__(self) -> int:
        return len(self._features)

    def rows(self, span: slice) -> NDArray[np.float32]:
        if self._style != "centred":
            return self._features.vectors(span) * self._scale
        centred = np.subtract(self._features.directions[span], self._mean, dtype=np.float32)
        return np.concatenate([centred * self._scale, self._cues[span]], axis=1)

    def blocks(self) -> Iterator[tuple[slice, NDArray[np.float32]]]:
        for first in range(0, len(self), _BLOCK):
            span = slice(first, first + _BLOCK)
            yield span, self.rows(span)

    def times(self, weight: Floats) -> Floats:
        """The product of all the rows with a vector or a matrix."""
        return np.concatenate([rows @ weight for _, rows in self.blocks()])


def _cues(features: Features) -> NDArray[np.float32]:
    length = standardised(features.lengths / (features.lengths.mean() + 1e-12), floor=0.01)
    time = standardised(features.times_seconds, floor=1e-3)
    return (_CUE_SCALE * np.stack([length, time, standardised(np.abs(time), floor=0.01)], 1)).astype("f4")
