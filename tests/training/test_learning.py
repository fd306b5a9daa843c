"""Each model must find a signal that was planted for it, on videos that it has not seen."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.training.planted import planted, planted_length, tau_of, videos
from vidsum_core.datasets.folds import disjoint_folds
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.evaluation.cross_validation import cross_validate
from vidsum_core.evaluation.metrics import video_tau
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.networks import seeded
from vidsum_core.training.clips import Batch
from vidsum_core.training.fit import fit
from vidsum_core.training.learners import AcganLearner
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.recipes import settings_for


def options(kind, **settings):
    return TrainingOptions.checked(model=kind, device="cpu", **settings)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("linear", {}), ("adsum-a", {"epochs": 5}), ("adsum-m", {"epochs": 5}), ("acgan-sup", {"epochs": 3})],
)
def test_default_recipes_learn_a_planted_signal_and_spread_their_scores(kind, settings):
    model = fit(videos(8), videos(2, first=10), options(kind, **settings))
    assert tau_of(model, videos(4, first=20)) > 0.65
    low, high = np.percentile(model.score(planted(30, length=200).features), [10, 90])
    assert 0 < low < 0.2
    assert 0.8 < high < 1


def test_acgan_learns_a_planted_length_with_no_labels():
    unlabelled = [replace(each, targets=None) for each in videos(8, make=planted_length)]
    model = fit(unlabelled, [], options("acgan", epochs=4))
    assert tau_of(model, videos(4, first=20, make=planted_length)) > 0.6


@pytest.mark.parametrize(
    ("kind", "settings", "least"), [("linear", {}, 0.9), ("adsum-m", {"epochs": 4}, 0.45)]
)
def test_two_short_partly_labelled_videos_and_no_validation_are_enough(kind, settings, least):
    train = []
    for example in (planted(0, length=16, width=512), planted(1, length=9, width=512)):
        keep_or_drop = np.where(abs(example.targets - 0.5) > 0.2, example.targets.round(), np.nan)
        train.append(replace(example, targets=keep_or_drop))
    model = fit(train, [], options(kind, **settings))
    assert tau_of(model, videos(3, first=20, width=512)) > least


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("adsum-a", {"epochs": 250, "width": 32, "clip_length": 10}),
        ("adsum-m", {"epochs": 250, "width": 32, "clip_length": 10}),
        # The paper's step size is for layers 64 times as wide.
        ("acgan-sup", {"epochs": 30, "learning_rate": 1e-3}),
    ],
)
def test_paper_recipes_learn_a_planted_signal(kind, settings):
    model = fit(videos(8), [], options(kind, recipe="paper", **settings))
    assert tau_of(model, videos(4, first=20)) > 0.5


def test_a_step_of_acgan_has_the_gradients_of_equations_2_3_and_8():
    settings = settings_for(options("acgan-sup", recipe="paper", width=8, learning_rate=1e-12))
    with seeded(0):
        learner = AcganLearner([Inputs(planted(0, width=8).features, "raw")], settings, torch.device("cpu"))
        x, real, truth = torch.randn(2, 10, 8), torch.ones(2, 10, dtype=bool), torch.rand(2, 10)
    generator, discriminator = learner.networks.eval()  # so that the spectral norms stay as they are
    learner.step(Batch(x, real, truth))
    made = generator.generate(x, real)
    of_x, of_e = (discriminator(rows, made.condition.detach(), real).sigmoid() for rows in (x, made.weighted))
    for network, loss in (
        (discriminator, -(of_x.log() + (1 - of_e).log()).mean()),
        (generator, -of_e.log().mean() + (made.scores - truth).square().mean()),
    ):
        expected = torch.autograd.grad(loss, list(network.parameters()), retain_graph=True)
        torch.testing.assert_close([each.grad for each in network.parameters()], list(expected))
        assert all(each.any() for each in expected)


@pytest.mark.slow
def test_the_adversarial_loss_alone_moves_the_weighted_features_to_a_planted_mean():
    mean = torch.tensor([0.2, -0.2] * 4)
    generator, real = torch.Generator().manual_seed(0), torch.ones(4, 10, dtype=bool)
    settings = settings_for(options("acgan", recipe="paper", width=8, learning_rate=1e-3))
    with seeded(0):
        learner = AcganLearner([Inputs(planted(0, width=8).features, "raw")], settings, torch.device("cpu"))
    means = []
    for _ in range(300):
        rows = mean + 0.05 * torch.randn(4, 10, 8, generator=generator)
        means.append(learner.networks[0].generate(rows, real).weighted.detach().mean((0, 1)))
        learner.step(Batch(rows, real, torch.full((4, 10), torch.nan)))
    # A GAN circles its goal, so the closest approach is what shows that it is drawn there.
    distances = (torch.stack(means) - mean).norm(dim=1)
    assert distances.min() < distances[0] / 3


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["linear", "adsum-m"])
def test_default_recipes_rank_tvsum_better_than_one_annotator_ranks_another(kind, real_data):
    folds = disjoint_folds(read_dataset(real_data / "tvsum" / "tvsum_i3d.h5").videos)
    assert (
        np.mean([video_tau(video, scores) for video, _, scores in cross_validate(folds, options(kind))]) > 0.2
    )
