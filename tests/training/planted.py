"""Generated videos whose right scores are known."""

from dataclasses import replace

import numpy as np

from vidsum_core.models.example import Example
from vidsum_core.models.ranks import rank_correlation
from vidsum_core.models.viewed import PROMPTS, ViewedFeatures, Viewer
from vidsum_core.store.features import Features
from vidsum_core.store.space import FeatureSpace
from vidsum_core.training.options import TrainingOptions

SPACE = FeatureSpace.external("planted")


def planted(seed, length=40, width=12):
    """Each sample's target shows in its own direction alone, so neighbours and position tell nothing."""
    generator = np.random.default_rng(seed)
    targets = generator.random(length).astype(np.float32)
    signal = np.random.default_rng(1234).choice([-1, 1], width)
    vectors = 1 + 0.3 * generator.normal(size=(length, width)) + (targets[:, None] - 0.5) * signal
    return Example(f"video {seed}", Features.from_vectors(2 * np.arange(length), vectors, SPACE), targets)


def planted_length(seed, length=40, width=12):
    """The target is the vector's length, which is all that a model can find without labels."""
    example = planted(seed, length, width)
    targets = np.random.default_rng([seed, 1]).random(length).astype(np.float32)
    return Example(example.name, replace(example.features, lengths=0.2 + 2 * targets), targets)


def with_views(example):
    """The signal moves to an image-text track, and the backbone's features become noise."""
    own, count = example.features, len(example.features)
    noise = np.random.default_rng(int(1e6 * example.targets[0])).normal(size=own.directions.shape)
    features = ViewedFeatures(
        **vars(Features.from_vectors(own.times_seconds, noise, SPACE)),
        viewer=Viewer(name="made/siglip", key="1"),
        view_of=np.arange(count)[::-1],
        view_vectors=own.directions[::-1],
        prompt_logits=np.zeros((count, len(PROMPTS))),
    )
    return replace(example, features=features)


def videos(count, first=0, make=planted, **shape):
    return [make(seed, **shape) for seed in range(first, first + count)]


def tau_of(model, examples):
    return np.mean([rank_correlation(model.score(each.features), each.targets)[0] for each in examples])


def brief(kind, **settings):
    """Options that train in a moment, for tests of everything but learning."""
    if kind != "linear":
        settings = {"recipe": "paper", "epochs": 2, "width": 8, "clip_length": 12, "batch_size": 4} | settings
    return TrainingOptions.checked(**{"model": kind, "device": "cpu"} | settings)
