"""The paper's equations, on cases small enough to work by hand."""

from math import exp, log, nan, tanh

import pytest
import torch
from torch import tensor

from vidsum_core.models.adsum import (
    AdditiveAttention,
    ConvolutionalSelfAttention,
    Decoder,
    MultiplicativeAttention,
    adsum_losses,
)


def set_weights(module, values):
    module.load_state_dict({name: tensor(value, dtype=torch.float32) for name, value in values.items()})
    return module.requires_grad_(False)


def sigmoid(value):
    return 1 / (1 + exp(-value))


def test_self_attention_follows_equations_1_to_3():
    layer = set_weights(
        ConvolutionalSelfAttention(2, scale=3), {"convolution.weight": [[log(3), 0]], "convolution.bias": [0]}
    )
    h = tensor([[[0.0, 1], [1, 2], [-1, 3], [0, 4]]])
    a, b, c, d = (exp(s) for s in (1 / 2, 1 / 4, 3 / 4, 1 / 2))  # s = 1 / (1 + 3^h[0])
    alpha = tensor([a / (a + b), b / (a + b + c), c / (b + c + d), d / (c + d)])
    torch.testing.assert_close(layer(h, torch.ones(1, 4, dtype=bool)), alpha[:, None] * h + h)


def test_an_even_scale_looks_one_step_further_back():
    layer = set_weights(
        ConvolutionalSelfAttention(1, 2), {"convolution.weight": [[0]], "convolution.bias": [0]}
    )
    assert layer(torch.ones(1, 3, 1), torch.ones(1, 3, dtype=bool)).flatten().tolist() == [2, 1.5, 1.5]


def test_additive_attention_follows_equation_5():
    weights = {
        "query.weight": [[2]],
        "keys.weight": [[1, -1]],
        "keys.bias": [0.5],
        "similarity.weight": [[3]],
    }
    attention = set_weights(AdditiveAttention(2, 1), weights)
    z = attention(tensor([[0.25]]), attention.keys(tensor([[[1.0, 2], [1, 0]]])))
    assert z[0].tolist() == pytest.approx([0, 3 * tanh(2)])


def test_multiplicative_attention_follows_equation_6():
    attention = set_weights(MultiplicativeAttention(2, 2), {"keys.weight": [[1, 3], [2, 4]]})
    # W4 = [[1, 2], [3, 4]] and u = (1, -2), so W4 u = (-3, -5).
    z = attention(tensor([[1.0, -2]]), attention.keys(tensor([[[1.0, 0], [2, 1]]])))
    assert z[0].tolist() == [-3, -11]


def test_the_decoder_follows_equation_4_on_its_own_predictions():
    weights = {
        "attention.keys.weight": [[2]],
        "cell.weight_ih": [[0, 0, 0], [0, 0, 0], [1, 0.5, -0.25], [0, 0, 0]],  # every gate stays at one half
        "cell.weight_hh": [[0]] * 4,
        "cell.bias_ih": [0] * 4,
        "cell.bias_hh": [0] * 4,
        "output.weight": [[3]],
        "output.bias": [0],
    }
    decoder = set_weights(Decoder(1, 1, MultiplicativeAttention(1, 1)), weights)
    c1 = tanh(0 + 0.5 * 2 - 0.25 * 1) / 2  # u = 0 attends evenly to p = (1, 3)
    u1 = tanh(c1) / 2
    y1 = sigmoid(3 * u1)
    q2 = (1 * exp(2 * u1) + 3 * exp(6 * u1)) / (exp(2 * u1) + exp(6 * u1))
    c2 = c1 / 2 + tanh(y1 + 0.5 * q2 - 0.25 * 3) / 2
    scores = decoder(tensor([[[1.0], [3]]]), torch.ones(1, 2, dtype=bool))
    assert scores[0].tolist() == pytest.approx([y1, sigmoid(3 * tanh(c2) / 2)])


def test_the_loss_follows_equations_7_to_11():
    losses = adsum_losses(tensor([[0.0, 0]]), tensor([[0, log(3)]]), kl_weight=2)
    mse, kl = log(3) ** 2 / 2, log(1 / 2) / 4 + 3 * log(3 / 2) / 4  # (1/4, 3/4) against (1/2, 1/2)
    assert [losses[name].item() for name in ("mse", "kl", "loss")] == pytest.approx([mse, kl, mse + 2 * kl])


def test_unlabelled_steps_and_clips_count_in_neither_loss_and_get_no_gradient():
    scores = tensor([[0.2, 0.9, 0.4], [0.5, 0.5, 0.5]], requires_grad=True)
    losses = adsum_losses(scores, tensor([[0, nan, 1], [nan, nan, nan]]), 1)
    torch.testing.assert_close(losses, adsum_losses(tensor([[0.2, 0.4]]), tensor([[0.0, 1]]), 1))
    losses["loss"].backward()
    assert (scores.grad != 0).tolist() == [[True, False, True], [False] * 3]
