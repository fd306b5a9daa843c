"""A scorer that needs no training."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vidsum_core.store.features import Features, Floats, standardised

PORTRAITS = Path(__file__).with_name("portraits")
# `python -m benchmarks.ratings` chooses these on TVSum's ratings, and tests them on each topic left out in turn.
WEIGHTS = {"rarity": 0.3, "fullness": 0.25, "middle": 0.15, "portrait": -0.35}
ALIKE_SHARE = 0.4

_SMOOTHING_SECONDS = 2.0
_RAREST_SHARE = 0.02  # nothing counts as rarer than this
_LEAST_DISTANCE = 0.02  # keeps noise in a frozen picture from passing for variety
_COMPARED = 512  # moments, evenly spread, which keeps the time linear
_BLOCK = 2048


@dataclass(frozen=True)
class Salience:
    """score = sigmoid(2 smooth(0.3 rarity + 0.25 fullness + 0.15 middle - 0.35 portrait))

    Each cue is standardised within the video, and a sample counts for the time that it stands for.

    rarity: -log of the share of the video that looks like this picture.
    fullness: the vector's length. A backbone answers weakly to black, blur and empty rooms.
    middle: nearness to the middle, since videos open and close with titles and greetings.
    portrait: how much the picture is of someone who faces the camera. It is known only for some
        backbones; with any other, fullness gets its weight.
    """

    weights: Mapping[str, float] = field(default_factory=lambda: WEIGHTS)
    alike_share: float = ALIKE_SHARE  # of the video's mean distance: pictures nearer than this look alike

    def score(self, features: Features) -> NDArray[np.float32]:
        raw = sum(self.weights[name] * cue for name, cue in self.cues(features).items())
        return np.asarray(0.5 + 0.5 * np.tanh(raw), np.float32)

    def cues(self, features: Features) -> dict[str, Floats]:
        times, durations = features.times_seconds, features.durations_seconds()
        fullness = features.lengths / (features.lengths.mean() + 1e-12)
        direction = _portrait_direction(features.space.backbone, features.space.weights)
        cues = {
            "rarity": self._rarity(features, durations),
            "fullness": fullness,
            "middle": -np.abs(times - (times[0] + times[-1]) / 2),
            "portrait": -fullness
            if direction is None
            else np.einsum("ij,j->i", features.directions, direction),
        }
        return {
            name: smoothed(standardised(cue, 1e-3, durations), times, durations) for name, cue in cues.items()
        }

    def _rarity(self, features: Features, durations: Floats) -> Floats:
        ends = np.cumsum(durations)
        moments = (np.arange(_COMPARED) + 0.5) * ends[-1] / _COMPARED
        others = features.directions[np.searchsorted(ends, moments)].astype(np.float32)
        reach = self.alike_share * max(1 - float(np.square(others.mean(axis=0)).sum()), _LEAST_DISTANCE)
        shares = []
        for first in range(0, len(features), _BLOCK):
            distances = 1 - features.directions[first : first + _BLOCK].astype(np.float32) @ others.T
            # A ramp around the reach, so that rounding cannot flip a pair.
            shares.append(np.clip(2.5 - 2 * distances / reach, 0, 1).mean(axis=1))
        return np.asarray(-np.log(np.concatenate(shares) + _RAREST_SHARE))


@cache
def _portrait_direction(backbone: str, weights: str) -> NDArray[np.float32] | None:
    """From the backbone's own classifier. `benchmarks/portraits.py` writes these files."""
    known = {path.stem: path for path in PORTRAITS.glob("*.npy")} if weights == "pretrained" else {}
    return np.load(known[backbone]).astype(np.float32) if backbone in known else None


def smoothed(values: Floats, times: Floats, durations: Floats, seconds: float = _SMOOTHING_SECONDS) -> Floats:
    """Under a Gaussian in time, however the samples are spaced. Each is spread over the time that it stands for."""
    sums, weights = values * durations, durations.copy()
    middles, spreads = times + durations / 2, durations**2 / 12
    for lag in range(1, len(values)):
        variances = seconds**2 + spreads[lag:] + spreads[:-lag]
        nearness = np.exp(-0.5 * (middles[lag:] - middles[:-lag]) ** 2 / variances)
        if nearness.max() < 1e-3:
            break
        for own, other in ((slice(lag, None), slice(None, -lag)), (slice(None, -lag), slice(lag, None))):
            sums[own] += nearness * durations[other] * values[other]
            weights[own] += nearness * durations[other]
    return sums / weights
