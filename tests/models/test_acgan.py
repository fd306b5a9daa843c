"""The paper's equations, on cases small enough to work by hand."""

from math import exp, log, sqrt

import pytest
import torch
from torch import nn, tensor
from torch.nn.utils.parametrizations import spectral_norm

from tests.training.planted import brief
from vidsum_core.models.acgan import (
    Discriminator,
    FeatureSelector,
    Generator,
    MultiHeadAttention,
    discriminator_loss,
    generator_loss,
    longest_rows,
)
from vidsum_core.models.layers import SpectralLinear
from vidsum_core.models.networks import _current
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.recipes import settings_for


def all_real(steps):
    return torch.ones(1, steps, dtype=bool)


def test_attention_follows_equations_4_and_5_in_each_head():
    attention = MultiHeadAttention(4, heads=2)
    for layer in (attention.f, attention.g, attention.k, attention.output):
        layer.weight.data = 5 * torch.eye(4)  # normalised to the identity
    near, far = (exp(dot / sqrt(2)) / (exp(dot / sqrt(2)) + 1) for dot in (1, 4))
    expected = [[near, 1 - near, 2 * far, 0], [1 - near, near, 1, 0]]
    projected = attention(tensor([[[1.0, 0, 2, 0], [0, 1, 0, 0]]]), all_real(2))
    torch.testing.assert_close(projected[0], tensor(expected))


@pytest.mark.parametrize(("steps", "count"), [(1, 1), (20, 3), (21, 4), (100, 15), (320, 48)])
def test_the_selector_takes_the_longest_15_percent_of_the_real_rows(steps, count):
    rows = -torch.arange(400.0)[None, :, None]
    selected = longest_rows(rows, torch.arange(400)[None] < steps)
    assert selected[0].nonzero().flatten().tolist() == list(range(steps - count, steps))


def test_the_condition_is_the_attentions_output_on_selected_rows_and_zero_elsewhere():
    torch.manual_seed(0)
    selector, rows = FeatureSelector(4, heads=2).eval(), torch.randn(1, 20, 4)
    condition, selected = selector(rows, all_real(20))
    projected = selector.attention(rows, all_real(20))
    assert set(selected[0].nonzero().flatten().tolist()) == set(
        projected[0].norm(dim=1).topk(3).indices.tolist()
    )
    assert torch.equal(condition[selected], projected[selected])
    assert not condition[~selected].any()


def test_weighted_features_are_the_scores_times_the_temporal_features():
    torch.manual_seed(0)
    generator, rows = Generator(8, settings_for(brief("acgan"))).eval(), torch.randn(1, 9, 8)
    made = generator.generate(rows, all_real(9))
    joined = torch.cat([rows, made.condition], dim=-1)
    temporal = generator.sequence.lstm(
        joined + generator.sequence.attention(joined, all_real(9)), all_real(9)
    )
    torch.testing.assert_close(made.raw, rows)
    torch.testing.assert_close(made.weighted, made.scores[..., None] * temporal)


def test_the_losses_follow_equations_2_and_3_on_real_steps():
    raw, weighted, real = tensor([[log(3), 9]]), tensor([[-log(4), 9]]), tensor([[True, False]])
    assert discriminator_loss(raw, weighted, real).item() == pytest.approx(-log(3 / 4) - log(1 - 1 / 5))
    assert generator_loss(weighted, real).item() == pytest.approx(-log(1 / 5))


def test_the_generators_gradient_survives_a_certain_discriminator():
    logits = tensor([[-30.0]], requires_grad=True)
    generator_loss(logits, all_real(1)).backward()
    assert logits.grad.item() == pytest.approx(-1)


def applied_weight(layer):
    return layer(torch.eye(layer.in_features)) - layer(torch.zeros(1, layer.in_features))


def test_a_spectral_layer_loads_torchs_weights_and_has_its_outputs_and_gradients():
    torch.manual_seed(0)
    theirs, ours, rows = spectral_norm(nn.Linear(6, 4)), SpectralLinear(6, 4), torch.randn(2, 3, 6)
    ours.load_state_dict({_current(name): value for name, value in theirs.state_dict().items()})
    outputs = [layer(rows) for layer in (theirs, ours)]
    torch.testing.assert_close(*outputs)
    sum(each.square().sum() for each in outputs).backward()
    torch.testing.assert_close(ours.weight.grad, theirs.parametrizations.weight.original.grad)


def test_every_fully_connected_layer_has_spectral_norm_1():
    torch.manual_seed(0)
    settings = settings_for(brief("acgan"))
    networks = nn.ModuleList([Generator(8, settings), Discriminator(settings)])
    layers = [layer for layer in networks.modules() if isinstance(layer, nn.Linear)]
    norms = [torch.linalg.matrix_norm(applied_weight(layer), ord=2).item() for layer in layers]
    assert norms == pytest.approx([1] * 16, abs=0.1)


def test_the_papers_recipe_has_the_papers_layer_sizes():
    settings = settings_for(TrainingOptions(model="acgan", recipe="paper"))
    with torch.device("meta"):
        networks = Generator(1024, settings), Discriminator(settings)
    sizes = [(2 * each.sequence.lstm.forwards.hidden_size, each.block[0].out_features) for each in networks]
    assert sizes == [(1024, 256), (512, 256)]
