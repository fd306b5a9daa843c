"""What both networks share. A batch is (clips, steps, width), and `real` is False on its padded steps."""

import torch
from torch import Tensor, nn


class BiLstm(nn.Module):
    """A bidirectional LSTM whose backward half starts at each clip's last real step.

    Two plain LSTMs do this on the fused kernels, which packed sequences do not use on a CPU.
    """

    def __init__(self, input_width: int, units: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_width, units, batch_first=True)
        self.backwards = nn.LSTM(input_width, units, batch_first=True)

    def forward(self, rows: Tensor, real: Tensor) -> Tensor:
        clips, steps = (torch.arange(size, device=rows.device) for size in real.shape)
        mirror = clips[:, None], torch.where(real, real.sum(1, keepdim=True) - 1 - steps, steps)
        return torch.cat([self.forwards(rows)[0], self.backwards(rows[mirror])[0][mirror]], dim=-1)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def squared_error(scores: Tensor, targets: Tensor) -> Tensor:
    """The mean over the steps whose target is not NaN."""
    return masked_mean((scores - targets.nan_to_num()) ** 2, ~targets.isnan())
