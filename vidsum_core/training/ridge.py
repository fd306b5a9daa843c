"""Fitting `linear`: w = (X'X + ridge I)^-1 X'(y - mean y), over the labelled samples."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from vidsum_core.models.example import Example
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.settings import LinearSettings
from vidsum_core.store.features import Floats
from vidsum_core.training.outcome import OnEpoch, Outcome, mean_tau

# Ties, and data with nothing to hold out, go to the first of each.
_RIDGES = (100.0, 300.0, 1000.0, 30.0, 10.0, 1.0)
_SMOOTHINGS_SECONDS = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0)
_GROUPS = 4


def train_linear(
    train: Sequence[Example], validation: Sequence[Example], settings: LinearSettings, on_epoch: OnEpoch
) -> Outcome:
    """The ridge and the smoothing are picked by holding out each quarter of `train` in turn."""
    groups = [train[first::_GROUPS] for first in range(min(_GROUPS, len(train)))]
    targets = np.concatenate([example.known_targets for example in train], dtype=np.float64)
    moments = [_moments(group, settings, targets.mean()) for group in groups]
    total = np.sum(moments, axis=0)
    ridges = _RIDGES if settings.ridge is None else (settings.ridge,)
    smoothings = _SMOOTHINGS_SECONDS if settings.smoothing_seconds is None else (settings.smoothing_seconds,)

    held_out = []
    for group, own in zip(groups, moments, strict=True):
        weights = np.stack([_solve(total - own, ridge) for ridge in ridges], axis=1)
        held_out += [(example, Inputs(example.features, settings.inputs).times(weights)) for example in group]

    def held_out_tau(choice: tuple[float, float]) -> float:
        column = ridges.index(choice[0])
        scores = (example.features.smoothed(raw[:, column], choice[1]) for example, raw in held_out)
        return mean_tau(scores, [example for example, _ in held_out]) or 0

    ridge, seconds = max(product(ridges, smoothings), key=held_out_tau)
    weight = _solve(total, ridge)
    tau = mean_tau(
        (
            example.features.smoothed(Inputs(example.features, settings.inputs).times(weight), seconds)
            for example in validation
        ),
        validation,
    )
    error = np.append(weight, -1)
    on_epoch(
        1,
        {"loss": float(error @ total @ error) / len(targets)}
        | ({} if tau is None else {"validation_tau": tau}),
    )
    picked = settings.model_copy(update={"ridge": ridge, "smoothing_seconds": seconds})
    return Outcome(picked, {"weight": weight.astype(np.float32)}, 1, tau)


def _moments(examples: Sequence[Example], settings: LinearSettings, mean_target: float) -> Floats:
    """[X y]'[X y], which holds both X'X and X'y."""
    total: Floats = np.zeros(())
    for example in examples:
        labelled, targets = example.labelled, example.known_targets - mean_target
        for span, rows in Inputs(example.features, settings.inputs).blocks():
            here = slice(*np.searchsorted(labelled, [span.start, span.stop]))
            joined = np.column_stack([rows[labelled[here] - span.start], targets[here]])
            total = total + joined.T @ joined
    return total


def _solve(moments: Floats, ridge: float) -> Floats:
    gram = moments[:-1, :-1] + ridge * np.eye(len(moments) - 1)
    return np.asarray(cho_solve(cho_factor(gram), moments[:-1, -1]), np.float32)
