"""From examples to a trained model."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from vidsum_core.errors import VidsumError
from vidsum_core.models.card import ModelCard
from vidsum_core.models.saved import TrainedModel, weights_hash
from vidsum_core.models.settings import LinearSettings
from vidsum_core.training.example import Example
from vidsum_core.training.options import TrainingOptions


def fit(
    train: Sequence[Example],
    validation: Sequence[Example],
    options: TrainingOptions,
    *,
    on_epoch: Callable[[int, dict[str, float]], None] | None = None,
    checkpoint: Path | None = None,
) -> TrainedModel:
    if options.model != "linear":
        raise VidsumError(f"{options.model} cannot be trained yet: use linear")
    rows, targets = [], []
    for example in train:
        if example.targets is not None:
            directions = example.features.directions.astype(np.float64)
            rows.append((directions - directions.mean(axis=0))[example.labelled])
            targets.append(example.targets[example.labelled])
    x, y = np.concatenate(rows), np.concatenate(targets)
    gram = x.T @ x + (options.ridge or 10) * np.eye(x.shape[1])
    weights = {"weight": np.linalg.solve(gram, x.T @ (y - y.mean())).astype(np.float32)}
    card = ModelCard(
        kind=options.model,
        space=train[0].features.space,
        feature_width=x.shape[1],
        recipe=options.recipe,
        seed=options.seed,
        settings=LinearSettings(ridge=options.ridge),
        weights_hash=weights_hash(weights),
        epoch=1,
        validation_tau=None,
        trained_on=tuple(example.name for example in [*train, *validation]),
    )
    if on_epoch:
        on_epoch(1, {"loss": float(np.mean((x @ weights["weight"] + y.mean() - y) ** 2))})
    return TrainedModel(card, weights)
