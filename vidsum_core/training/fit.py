"""From examples to a trained model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vidsum_core.base.errors import VidsumError
from vidsum_core.models.card import ModelCard
from vidsum_core.models.example import Example, labels_key
from vidsum_core.models.saved import TrainedModel, weights_hash
from vidsum_core.models.settings import LinearSettings
from vidsum_core.models.viewed import ViewedFeatures, Viewer, viewed
from vidsum_core.store.features import check_one_space
from vidsum_core.training.lessons import lessons_of
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.outcome import OnEpoch, Outcome
from vidsum_core.training.recipes import settings_for
from vidsum_core.training.ridge import fit_ridge

_SHORTEST_STEP_SECONDS = 0.5  # shorter gaps come from rounding to frames, or from a higher --sampling


def fit(
    train: Sequence[Example],
    validation: Sequence[Example],
    options: TrainingOptions,
    *,
    on_epoch: OnEpoch | None = None,
    checkpoint: Path | None = None,
) -> TrainedModel:
    """Train on `train`, and keep the epoch that ranks `validation` best, or the last if that is empty.

    A model that builds on the prior learns from both, which gains more than picking an epoch does.
    `acgan` reads no label. Those keep their last epoch.
    `checkpoint` is a file that is written after each epoch, and from which the same call resumes. It is
    the caller's to delete.
    """
    given = [*train, *validation]
    check_one_space((example.name, example.features) for example in given)
    if options.has_prior:
        train, validation = given, []
    train, validation = (train, []) if options.model == "acgan" else (_labelled(train), validation)
    train = [example for example in train if len(example.features)]
    validation = [example for example in validation if len(example.labelled)]
    if not train:
        raise VidsumError("there is no video to train on")
    viewer = _viewer([*train, *validation], options)
    options = options.training().model_copy(update={"image_text": viewer is not None})
    width = train[0].features.directions.shape[1]
    step_seconds = _step_seconds(train)
    settings, report = settings_for(options, width, step_seconds), on_epoch or (lambda epoch, figures: None)
    if isinstance(settings, LinearSettings):
        outcome = _linear(train, settings, report)
    else:
        from vidsum_core.training.network_fit import fit_network

        outcome = fit_network(train, validation, settings, options, step_seconds, report, checkpoint)
    card = ModelCard(
        kind=options.model,
        space=train[0].features.space,
        feature_width=width,
        recipe=options.recipe,
        seed=options.seed,
        settings=outcome.settings,
        blend=outcome.blend,
        step_seconds=outcome.step_seconds,
        viewer=viewer,
        weights_hash=weights_hash(outcome.weights),
        epoch=outcome.epoch,
        validation_tau=outcome.validation_tau,
        trained_on=tuple(example.name for example in given),
        labels_key=labels_key(given),
        options=options.model_dump(exclude={"device"}, exclude_none=True),
    )
    return TrainedModel(card, outcome.weights, options.device)


def _linear(examples: Sequence[Example], settings: LinearSettings, on_epoch: OnEpoch) -> Outcome:
    lessons = lessons_of(examples, settings.inputs == "image-text")
    found = fit_ridge(lessons, settings.inputs, settings.ridge, settings.smoothing_seconds)
    on_epoch(1, {"loss": found.loss})
    picked = {"ridge": found.ridge, "smoothing_seconds": found.blend.smoothing_seconds}
    return Outcome(
        settings.model_copy(update=picked), {"weight": found.weight.astype("f4")}, blend=found.blend
    )


def _viewer(examples: Sequence[Example], options: TrainingOptions) -> Viewer | None:
    """Of the image-text track, if the model is to read it."""
    all_have_it = all(isinstance(example.features, ViewedFeatures) for example in examples)
    if not (all_have_it and options.has_prior if options.image_text is None else options.image_text):
        return None
    viewer = viewed(examples[0].features).viewer
    for example in examples:
        viewed(example.features, viewer)
    return viewer


def _step_seconds(examples: Sequence[Example]) -> float:
    """Short enough that a network sees most of the quick samples once, and the slow ones repeated."""
    quick = np.median([np.quantile(each.features.durations_seconds(), 0.25) for each in examples])
    return max(float(quick), _SHORTEST_STEP_SECONDS)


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
