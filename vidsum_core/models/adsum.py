"""ADSum: Ji, Zhao, Pang, Li and Han, "Deep Attentive Video Summarization With Distribution Consistency
Learning". Numbers in brackets are the paper's equations.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from vidsum_core.models.layers import BiLstm, masked_mean, squared_error
from vidsum_core.models.settings import AdsumSettings


class Adsum(nn.Module):
    def __init__(self, input_width: int, settings: AdsumSettings) -> None:
        super().__init__()
        units = settings.width
        self.projection = Projection(input_width, settings.projection) if settings.projection else None
        self.encoder = BiLstm(settings.projection or input_width, units)
        self.self_attention = (
            ConvolutionalSelfAttention(2 * units, settings.attention_scale)
            if settings.self_attention
            else None
        )
        attention = AdditiveAttention if settings.attention == "additive" else MultiplicativeAttention
        self.decoder = Decoder(2 * units, units, attention(2 * units, units))

    def forward(self, rows: Tensor, real: Tensor) -> Tensor:
        """Scores of shape (clips, steps)."""
        encoded = self.encoder(self.projection(rows) if self.projection else rows, real)
        if self.self_attention:
            encoded = self.self_attention(encoded, real)
        scores: Tensor = self.decoder(encoded, real)
        return scores


class Projection(nn.Module):
    """Starts at zero, so that, like a ridge regression, it passes on only what training has asked for."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(width, input_width))
        # Adam moves the output of a unit vector by the root of its width: this evens that out.
        self.gain = 32 / math.sqrt(input_width)

    def forward(self, rows: Tensor) -> Tensor:
        return self.gain * functional.linear(rows, self.weight)


class ConvolutionalSelfAttention(nn.Module):
    """s = 1 / (1 + exp(conv(h))) (1), alpha = softmax(s) (2), p = alpha h + h (3).

    Each step's softmax runs over the `scale` steps centred on it.
    """

    def __init__(self, width: int, scale: int) -> None:
        super().__init__()
        self.convolution = nn.Linear(width, 1)  # a kernel the size of one h, slid a step at a time
        self.scale = scale

    def forward(self, encoded: Tensor, real: Tensor) -> Tensor:
        weights = torch.sigmoid(-self.convolution(encoded)[..., 0]).exp() * real
        padded = functional.pad(weights, (self.scale // 2, (self.scale - 1) // 2))
        # A real step's sum is at least 1 already, so the clamp touches padding alone.
        alpha = weights / padded.unfold(1, self.scale, 1).sum(-1).clamp(min=1)
        return alpha[..., None] * encoded + encoded


class AdditiveAttention(nn.Module):
    """z = W3' tanh(W1 u + W2 p + b) (5). `keys` is the part that no step changes."""

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.query = nn.Linear(units, units, bias=False)
        self.keys = nn.Linear(width, units)
        self.similarity = nn.Linear(units, 1, bias=False)

    def forward(self, state: Tensor, keys: Tensor) -> Tensor:
        return torch.tanh(self.query(state)[:, None] + keys) @ self.similarity.weight[0]


class MultiplicativeAttention(nn.Module):
    """z = p' W4 u (6). `keys` is p' W4."""

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.keys = nn.Linear(width, units, bias=False)

    def forward(self, state: Tensor, keys: Tensor) -> Tensor:
        return (keys @ state[..., None])[..., 0]


class Decoder(nn.Module):
    """u[n] = LSTM(u[n-1], y[n-1], q[n], p[n]) with q[n] = softmax(z) p (4), and y[n] = sigmoid(w u[n] + b).

    p[n] tells it which step it is scoring. y[n-1] is its own prediction, in training too.
    """

    def __init__(self, width: int, units: int, attention: AdditiveAttention | MultiplicativeAttention):
        super().__init__()
        self.attention = attention
        self.cell = nn.LSTMCell(1 + 2 * width, units)
        self.output = nn.Linear(units, 1)

    def forward(self, encoded: Tensor, real: Tensor) -> Tensor:
        keys = self.attention.keys(encoded)
        hidden = torch.where(real, 0.0, -torch.inf)
        # The cell, written out. What p[n] adds to its gates is one product for the whole clip.
        cell, width = self.cell, encoded.shape[-1]
        from_steps = functional.linear(encoded, cell.weight_ih[:, -width:], cell.bias_ih + cell.bias_hh)
        recurrent = torch.cat([cell.weight_ih[:, :-width], cell.weight_hh], dim=1)
        state = memory = encoded.new_zeros(len(encoded), cell.hidden_size)
        scores = [encoded.new_zeros(len(encoded), 1)]
        for from_step in from_steps.unbind(1):
            beta = torch.softmax(self.attention(state, keys) + hidden, dim=1)
            context = (beta[:, None] @ encoded)[:, 0]
            gates = functional.linear(torch.cat([scores[-1], context, state], dim=1), recurrent, from_step)
            admit, forget, new, emit = gates.chunk(4, dim=1)
            memory = forget.sigmoid() * memory + admit.sigmoid() * new.tanh()
            state = emit.sigmoid() * memory.tanh()
            scores.append(torch.sigmoid(self.output(state)))
        return torch.cat(scores[1:], dim=1)


def distribution_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """KL(softmax(targets) || softmax(scores)) over each clip's labelled steps (8 to 10), mean over clips."""
    unlabelled = targets.isnan()
    true, predicted = (values.masked_fill(unlabelled, -1e4).log_softmax(1) for values in (targets, scores))
    return masked_mean((true.exp() * (true - predicted)).sum(1), ~unlabelled.all(1))


def adsum_losses(scores: Tensor, targets: Tensor, kl_weight: float) -> dict[str, Tensor]:
    """loss = MSE (7) + lambda KL (11)."""
    mse, kl = squared_error(scores, targets), distribution_loss(scores, targets)
    return {"loss": mse + kl_weight * kl, "mse": mse, "kl": kl}
