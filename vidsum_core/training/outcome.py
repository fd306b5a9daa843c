"""What every way of fitting reports."""

from collections.abc import Callable
from typing import NamedTuple

from vidsum_core.models.blend import Blend
from vidsum_core.models.saved import Weights
from vidsum_core.models.settings import Settings

# Called with the epoch, counted from 1, and its figures by name.
OnEpoch = Callable[[int, dict[str, float]], None]


class Outcome(NamedTuple):
    settings: Settings
    weights: Weights
    epoch: int = 1
    validation_tau: float | None = None
    blend: Blend | None = None
    step_seconds: float | None = None
