"""ACGAN: "Unsupervised Video Summarization with Attentive Conditional Generative Adversarial Networks".

Numbers in brackets are the paper's equations.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from vidsum_core.models.layers import BiLstm, SpectralLinear, masked_mean
from vidsum_core.models.settings import AcganSettings

SELECTED_PERCENT = 15


class Generated(NamedTuple):
    raw: Tensor  # x, in the working width
    weighted: Tensor  # e = s f
    condition: Tensor  # cf, which is 0 wide without the selector
    selected: Tensor  # m, (clips, steps)
    scores: Tensor  # s, (clips, steps)


class Generator(nn.Module):
    """f = BiLSTM(attention([x, cf])), s = sigmoid(linear block([f, cf])), e = s f."""

    basis: Tensor

    def __init__(self, input_width: int, settings: AcganSettings) -> None:
        super().__init__()
        width = settings.width
        # Never learned: a generator that could change the real features would make them easy to imitate.
        self.register_buffer("basis", torch.eye(input_width, width))
        self.selector = FeatureSelector(width, settings.heads) if settings.feature_selector else None
        self.sequence = _AttentiveBiLstm(settings, units=width // 2)
        self.block = _linear_block(_conditioned_width(settings), max(width // 4, 8))
        self.selector_scores = settings.selector_scores

    def generate(self, rows: Tensor, real: Tensor) -> Generated:
        raw = rows @ self.basis
        condition, selected = self.selector(raw, real) if self.selector else (raw[..., :0], real)
        temporal = self.sequence(raw, condition, real)
        scores = torch.sigmoid(self.block(torch.cat([temporal, condition], dim=-1)))
        return Generated(raw, scores * temporal, condition, selected, scores[..., 0])

    def forward(self, rows: Tensor, real: Tensor) -> Tensor:
        """Scores of shape (clips, steps)."""
        generated = self.generate(rows, real)
        return generated.selected.float() if self.selector_scores else generated.scores


class Discriminator(nn.Module):
    def __init__(self, settings: AcganSettings) -> None:
        super().__init__()
        units = max(settings.width // 4, 1)
        self.sequence = _AttentiveBiLstm(settings, units)
        self.block = _linear_block(2 * units, max(units, 8))

    def forward(self, rows: Tensor, condition: Tensor, real: Tensor) -> Tensor:
        """The logit, at each step, that the rows are raw features."""
        logits: Tensor = self.block(self.sequence(rows, condition, real))
        return logits[..., 0]


class MultiHeadAttention(nn.Module):
    """o = concat(softmax(f(x) g(x)' / sqrt(d / heads)) k(x)) Wh (4, 5). The caller adds x (6)."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.f, self.g, self.k, self.output = (SpectralLinear(width, width, bias=False) for _ in range(4))
        self.heads = heads

    def forward(self, rows: Tensor, real: Tensor) -> Tensor:
        f, g, k = (
            layer(rows).unflatten(-1, (self.heads, -1)).transpose(1, 2) for layer in (self.f, self.g, self.k)
        )
        heads = functional.scaled_dot_product_attention(f, g, k, attn_mask=real[:, None, None])
        projected: Tensor = self.output(heads.transpose(1, 2).flatten(2))
        return projected


class FeatureSelector(nn.Module):
    """cf = m o, where m marks the rows of o with the greatest length (7)."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.attention = MultiHeadAttention(width, heads)

    def forward(self, rows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        projected = self.attention(rows, real)
        selected = longest_rows(projected.detach(), real)
        return projected * selected[..., None], selected


def longest_rows(rows: Tensor, real: Tensor) -> Tensor:
    """Marks 15% of each clip's real steps, rounded up."""
    lengths = rows.norm(dim=-1).masked_fill(~real, -1)
    ranks = lengths.argsort(dim=1, descending=True, stable=True).argsort(dim=1)
    selected: Tensor = 100 * ranks < SELECTED_PERCENT * real.sum(1, keepdim=True)
    return selected


def discriminator_loss(raw_logits: Tensor, weighted_logits: Tensor, real: Tensor) -> Tensor:
    """-log D(x, cf) - log(1 - D(e, cf)) (2)."""
    return masked_mean(functional.softplus(-raw_logits) + functional.softplus(weighted_logits), real)


def generator_loss(weighted_logits: Tensor, real: Tensor) -> Tensor:
    """-log D(e, cf) (3), which does not saturate when the discriminator is winning."""
    return masked_mean(functional.softplus(-weighted_logits), real)


class _AttentiveBiLstm(nn.Module):
    def __init__(self, settings: AcganSettings, units: int) -> None:
        super().__init__()
        width = _conditioned_width(settings)
        self.attention = MultiHeadAttention(width, settings.heads) if settings.self_attention else None
        self.lstm = BiLstm(width, units)

    def forward(self, rows: Tensor, condition: Tensor, real: Tensor) -> Tensor:
        joined = torch.cat([rows, condition], dim=-1)
        encoded: Tensor = self.lstm(joined + self.attention(joined, real) if self.attention else joined, real)
        return encoded


def _conditioned_width(settings: AcganSettings) -> int:
    return settings.width * (2 if settings.feature_selector else 1)


def _linear_block(input_width: int, hidden_width: int) -> nn.Sequential:
    return nn.Sequential(
        SpectralLinear(input_width, hidden_width), nn.ReLU(), SpectralLinear(hidden_width, 1)
    )
