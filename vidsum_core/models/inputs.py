"""The rows that a model reads, made a block at a time so that a long video is never converted whole."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vidsum_core.models.settings import InputStyle
from vidsum_core.models.viewed import viewed
from vidsum_core.store.features import Features, Floats, standardised

_CUE_SCALE = 0.15
_BLOCK = 2048
_MOST_REPEATS = 16  # so that a gap in the video cannot fill the memory


class Inputs:
    """One video's rows, in one of these styles.

    raw: the backbone's vectors.
    scaled: those vectors over their mean length in the video.
    timed: each direction less the video's mean direction, scaled to a mean square length near 1, then
        three cues: the vector's length, the time, and the time's distance from the middle. In the means,
        a sample counts for the time that it stands for.
    image-text: the same, with the directions of the image-text track.
    centred: as timed, but all samples count alike. Models of format version 1 read it.

    A network takes one row a step. With `step_seconds`, a sample fills as many rows as it lasts steps.
    """

    def __init__(self, features: Features, style: InputStyle, step_seconds: float | None = None) -> None:
        self._features, self._cues = features, None
        self._directions, self._direction_of = features.directions, np.arange(len(features))
        if style == "image-text":
            self._directions, self._direction_of = viewed(features).view_vectors, viewed(features).view_of
        durations = np.ones(len(features)) if style == "centred" else features.durations_seconds()
        repeats = np.rint(durations / step_seconds).clip(1, _MOST_REPEATS).astype(int) if step_seconds else 1
        self.samples = np.arange(len(features)).repeat(repeats)  # of each row
        self.feature_width = self.width = self._directions.shape[1]
        if style in ("raw", "scaled"):
            self._scale = np.float32(1 if style == "raw" else 1 / (features.lengths.mean() + 1e-12))
            return
        shares = np.bincount(self._direction_of, durations / durations.sum(), len(self._directions))
        self._mean = np.einsum("i,ij->j", shares, self._directions).astype(np.float32)
        variance = shares @ self._directions.any(axis=1) - self._mean @ self._mean
        # The floor keeps the noise in a frozen picture small.
        self._scale = np.float32(1 / np.sqrt(max(variance, 0) + 1e-3))
        self._cues = _cues(features, durations)
        self.width += self._cues.shape[1]

    def __len__(self) -> int:
        return len(self.samples)

    def rows(self, span: slice) -> NDArray[np.float32]:
        samples = self.samples[span]
        directions = self._directions[self._direction_of[samples]].astype(np.float32, copy=False)
        if self._cues is None:
            return np.asarray(directions * self._features.lengths[samples, None] * self._scale)
        return np.concatenate([(directions - self._mean) * self._scale, self._cues[samples]], axis=1)

    def blocks(self) -> Iterator[tuple[slice, NDArray[np.float32]]]:
        for first in range(0, len(self), _BLOCK):
            span = slice(first, first + _BLOCK)
            yield span, self.rows(span)

    def times(self, weight: Floats) -> Floats:
        """The product of all the rows with a vector or a matrix."""
        return np.concatenate([rows @ weight for _, rows in self.blocks()])

    def by_sample(self, by_row: Floats) -> Floats:
        return np.bincount(self.samples, by_row) / np.bincount(self.samples)


def _cues(features: Features, durations: Floats) -> NDArray[np.float32]:
    length = standardised(features.lengths / (features.lengths.mean() + 1e-12), 0.01, durations)
    time = standardised(features.times_seconds, 1e-3, durations)
    return (_CUE_SCALE * np.stack([length, time, standardised(np.abs(time), 0.01, durations)], 1)).astype(
        "f4"
    )
