"""Fitting a network: by itself, or on what the prior leaves unexplained."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import xxhash
from torch import nn

from vidsum_core.base.devices import choose_device
from vidsum_core.models.blend import Blend
from vidsum_core.models.card import FORMAT_VERSION
from vidsum_core.models.example import Example
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.networks import network_scores, restored_network
from vidsum_core.models.ranks import known_mean, rank_correlation
from vidsum_core.models.settings import NetworkSettings
from vidsum_core.store.features import Floats
from vidsum_core.training.caution import justified_choice
from vidsum_core.training.checkpoint import Checkpoint
from vidsum_core.training.clips import Clips
from vidsum_core.training.lessons import Lesson, lessons_of
from vidsum_core.training.loop import train_network
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.outcome import OnEpoch, Outcome
from vidsum_core.training.ridge import fit_ridge

_TARGET_SCALE = 0.15  # the deviation of TVSum's mean ratings, on which the recipes were tuned
_TRUST = 0.7  # a network's guesses are noisier than the ridge's. Chosen as the ridge's cautious values were
_BOLDER_DEPARTURES = (0.4, 2.0)  # for labels that a network can learn and a ridge cannot


def fit_network(
    train: Sequence[Example],
    validation: Sequence[Example],
    settings: NetworkSettings,
    options: TrainingOptions,
    sample_seconds: float,
    on_epoch: OnEpoch,
    checkpoint: Path | None,
) -> Outcome:
    """A network learns a few marks by heart, so it cannot tell how far they justify leaving the prior.

    It goes nearly as far as a ridge regression does on the same labels, unless the validation videos ask for more.
    """
    step_seconds = sample_seconds if options.recipe == "default" else None
    run = _run_key(train, validation, settings, options.seed)
    blend, checks = None, []
    if options.has_prior:
        lessons = lessons_of([*train, *validation], bool(options.image_text))
        ridge = fit_ridge(lessons, settings.inputs)
        blend, checks = (
            ridge.blend.model_copy(update={"departure": _TRUST * ridge.departure}),
            lessons[len(train) :],
        )
        train = [_unexplained(lesson, blend) for lesson in lessons[: len(train)]]
    inputs = [Inputs(example.features, settings.inputs, step_seconds) for example in validation]

    def scores(network: nn.Module, blends: Sequence[Blend | None]) -> list[Floats]:
        """(blends, samples) for each validation video."""
        learned = [network_scores(network, settings, each) for each in inputs]
        return [
            np.array(
                [one.scores(checks[at].prior, own, validation[at].features) if one else own for one in blends]
            )
            for at, own in enumerate(learned)
        ]

    def validation_tau(network: nn.Module) -> float | None:
        pairs = zip(scores(network, [blend]), validation, strict=True)
        tau = known_mean(
            [rank_correlation(own[0, each.labelled], each.known_targets)[0] for own, each in pairs]
        )
        return None if np.isnan(tau) else tau

    outcome = train_network(
        Clips(train, settings, options.model != "acgan", step_seconds),
        settings,
        validation_tau,
        seed=options.seed,
        device=choose_device(options.device),
        on_epoch=on_epoch,
        checkpoint=Checkpoint(checkpoint, run) if checkpoint else None,
    )
    if blend and validation:
        kept = restored_network(inputs[0].width, settings, outcome.weights, options.device)
        blends = [blend, *(blend.model_copy(update={"departure": each}) for each in _BOLDER_DEPARTURES)]
        blend = blends[justified_choice(checks, scores(kept, blends))]
        outcome = outcome._replace(validation_tau=validation_tau(kept))
    return outcome._replace(blend=blend, step_seconds=step_seconds)


def _unexplained(lesson: Lesson, blend: Blend) -> Example:
    """What the prior leaves of the labels, within the range of a network's scores."""
    targets = np.full(len(lesson.prior), np.nan, np.float32)
    targets[lesson.example.labelled] = 0.5 + _TARGET_SCALE * (
        lesson.labels - blend.prior_weight * lesson.labelled_prior
    )
    return replace(lesson.example, targets=targets)


def _run_key(
    train: Sequence[Example], validation: Sequence[Example], settings: NetworkSettings, seed: int
) -> str:
    state = xxhash.xxh3_128(f"{FORMAT_VERSION} {settings.model_dump_json()} {seed} {len(train)}".encode())
    for example in [*train, *validation]:
        features = example.features
        arrays = features.times_seconds, features.directions, features.lengths
        for array in (*arrays, example.labelled, example.known_targets):
            state.update(np.ascontiguousarray(array).data)
    return state.hexdigest()
