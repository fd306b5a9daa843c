"""From examples to a trained model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xxhash

from vidsum_core.base.errors import VidsumError
from vidsum_core.models.card import FORMAT_VERSION, ModelCard
from vidsum_core.models.example import Example
from vidsum_core.models.saved import TrainedModel, weights_hash
from vidsum_core.models.settings import LinearSettings, Settings
from vidsum_core.store.features import check_one_space
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.outcome import OnEpoch
from vidsum_core.training.recipes import settings_for
from vidsum_core.training.ridge import train_linear


def fit(
    train: Sequence[Example],
    validation: Sequence[Example],
    options: TrainingOptions,
    *,
    on_epoch: OnEpoch | None = None,
    checkpoint: Path | None = None,
) -> TrainedModel:
    """Train on `train`, and keep the epoch that ranks `validation` best, or the last if that is empty.

    `acgan` reads no label, and always keeps its last epoch. `checkpoint` is a file that is written after
    each epoch, and from which the same call resumes. It is the caller's to delete.
    """
    names = tuple(example.name for example in [*train, *validation])
    check_one_space((example.name, example.features) for example in [*train, *validation])
    supervised = options.model != "acgan"
    train, validation = (_labelled(train), validation) if supervised else (train, [])
    train = [example for example in train if len(example.features)]
    validation = [example for example in validation if len(example.labelled)]
    if not train:
        raise VidsumError("there is no video to train on")
    space, width = train[0].features.space, train[0].features.directions.shape[1]
    spacing = float(np.median([example.features.step_seconds for example in train]))
    settings, report = settings_for(options, width, spacing), on_epoch or (lambda epoch, figures: None)
    if isinstance(settings, LinearSettings):
        outcome = train_linear(train, validation, settings, report)
    else:
        from vidsum_core.base.devices import choose_device
        from vidsum_core.training.checkpoint import Checkpoint
        from vidsum_core.training.clips import Clips
        from vidsum_core.training.loop import train_network

        outcome = train_network(
            Clips(train, settings, supervised),
            validation,
            settings,
            seed=options.seed,
            device=choose_device(options.device),
            on_epoch=report,
            checkpoint=Checkpoint(checkpoint, _run(train, validation, settings, options.seed))
            if checkpoint
            else None,
        )
    card = ModelCard(
        kind=options.model,
        space=space,
        feature_width=width,
        recipe=options.recipe,
        seed=options.seed,
        settings=outcome.settings,
        weights_hash=weights_hash(outcome.weights),
        epoch=outcome.epoch,
        validation_tau=outcome.validation_tau,
        trained_on=names,
    )
    return TrainedModel(card, outcome.weights, options.device)


def _labelled(train: Sequence[Example]) -> list[Example]:
    labelled = [example for example in train if len(example.labelled)]
    if not labelled:
        raise VidsumError("no training video has labels: add some, or train acgan, which needs none")
    for example in labelled:
        lowest, highest = example.known_targets.min(), example.known_targets.max()
        if lowest < 0 or highest > 1:
            raise VidsumError(
                f"{example.name} has labels from {lowest:g} to {highest:g}: scale them to 0 to 1"
            )
    if np.ptp(np.concatenate([example.known_targets for example in labelled])) == 0:
        raise VidsumError("every training label has the same score: label parts to keep and parts to drop")
    return labelled


def _run(train: Sequence[Example], validation: Sequence[Example], settings: Settings, seed: int) -> str:
    state = xxhash.xxh3_128(f"{FORMAT_VERSION} {settings.model_dump_json()} {seed} {len(train)}".encode())
    for example in [*train, *validation]:
        features = example.features
        arrays = features.times_seconds, features.directions, features.lengths
        for array in (*arrays, example.labelled, example.known_targets):
            state.update(np.ascontiguousarray(array).data)
    return state.hexdigest()
