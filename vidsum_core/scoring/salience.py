"""A scorer that needs no training."""

import numpy as np
from numpy.typing import NDArray

from vidsum_core.store.features import Features, Floats, standardised

_NOVELTY_WEIGHT = 0.5
_NEIGHBOUR_GAP_SECONDS = 1.9
_SMOOTHING_SECONDS = 2.0
_BLOCK = 512


class Salience:
    """score = sigmoid(smooth(z(length) + z(novelty) / 2)), where z standardises within the video.

    A backbone answers weakly to black, blur and empty rooms, so a long vector means that there is
    something to see. Novelty is the distance to the most similar sample about two seconds or more away.
    """

    def score(self, features: Features) -> NDArray[np.float32]:
        # The floor keeps rounding noise in a frozen picture from passing for variation.
        length, novelty = (
            standardised(cue, 1e-3 * cue.mean() + 1e-9) for cue in (features.lengths, _novelty(features))
        )
        raw = length + _NOVELTY_WEIGHT * novelty
        smooth = features.smoothed(raw, _SMOOTHING_SECONDS)
        return (0.5 + 0.5 * np.tanh(smooth / 2)).astype(np.float32)


def _novelty(features: Features) -> Floats:
    """Looks only a block to either side, which keeps the time linear."""
    times = features.times_seconds
    nearest = np.empty(len(features), np.float32)
    for first in range(0, len(features), _BLOCK):
        rows, around = slice(first, first + _BLOCK), slice(max(0, first - _BLOCK), first + 2 * _BLOCK)
        cosines = features.directions[rows].astype(np.float32) @ features.directions[around].astype("f4").T
        cosines[np.abs(times[rows, None] - times[around]) < _NEIGHBOUR_GAP_SECONDS] = 0
        nearest[rows] = cosines.max(axis=1)
    return np.sqrt(np.maximum(2 - 2 * nearest, 0))
