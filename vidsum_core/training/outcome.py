"""What every way of fitting reports."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from vidsum_core.models.example import Example
from vidsum_core.models.ranks import known_mean, rank_correlation
from vidsum_core.models.saved import Weights
from vidsum_core.models.settings import Settings
from vidsum_core.store.features import Floats

# Called with the epoch, counted from 1, and its figures by name.
OnEpoch = Callable[[int, dict[str, float]], None]


class Outcome(NamedTuple):
    settings: Settings
    weights: Weights
    epoch: int
    validation_tau: float | None


def mean_tau(scores: Iterable[Floats], examples: Sequence[Example]) -> float | None:
    """Kendall's tau against the targets, or None if no example's targets rank anything."""
    tau = known_mean(
        [
            rank_correlation(video_scores, example.targets)[0]
            for video_scores, example in zip(scores, examples, strict=True)
            if example.targets is not None
        ]
    )
    return None if np.isnan(tau) else tau
