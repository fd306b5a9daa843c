"""Fitting a network: by itself, or on what the prior leaves unexplained."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import xxhash

from vidsum_core.base.devices import choose_device
from vidsum_core.models.blend import Blend
from vidsum_core.models.card import FORMAT_VERSION
from vidsum_core.models.example import Example
from vidsum_core.models.settings import NetworkSettings
from vidsum_core.training.checkpoint import Checkpoint
from vidsum_core.training.clips import Clips
from vidsum_core.training.lessons import Lesson, lessons_of
from vidsum_core.training.loop import train_network
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.outcome import OnEpoch, Outcome
from vidsum_core.training.ridge import fit_ridge

_TARGET_SCALE = 0.15  # the deviation of TVSum's mean ratings, on which the recipes were tuned
_TRUST = 0.7  # a network's guesses are noisier than the ridge's. Chosen as the ridge's cautious values were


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

    It goes nearly as far as a ridge regression does on the same labels.
    """
    step_seconds = sample_seconds if options.recipe == "default" else None
    run = _run_key(train, validation, settings, options.seed)
    blend = None
    if options.has_prior:
        lessons = lessons_of(train, bool(options.image_text))
        ridge = fit_ridge(lessons, settings.inputs)
        blend = ridge.blend.model_copy(update={"departure": _TRUST * ridge.departure})
        train = [_unexplained(lesson, blend) for lesson in lessons]
    outcome = train_network(
        Clips(train, settings, options.model != "acgan", step_seconds),
        validation,
        settings,
        seed=options.seed,
        device=choose_device(options.device),
        on_epoch=on_epoch,
        checkpoint=Checkpoint(checkpoint, run) if checkpoint else None,
    )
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
