"""What both networks share. A batch is (clips, steps, width), and `real` is False on its padded steps."""

import torch
from torch import Tensor, nn
from torch.nn import functional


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


class SpectralLinear(nn.Linear):
    """y = W x / sigma + b, where sigma = u' W v is W's largest singular value, by power iteration.

    torch's own spectral_norm divides W, which at ACGAN's width costs as much as the product does.
    """

    u: Tensor
    v: Tensor

    def __init__(self, input_width: int, width: int, bias: bool = True) -> None:
        super().__init__(input_width, width, bias)
        self.u, self.v = nn.Buffer(torch.empty(width)), nn.Buffer(torch.randn(input_width))
        for _ in range(15):
            self._iterate()

    def forward(self, rows: Tensor) -> Tensor:
        if self.training:
            self._iterate()
        # v goes through as one more row, so that W gets its whole gradient from one product.
        products = functional.linear(torch.cat([rows.flatten(0, -2), self.v[None]]), self.weight)
        outputs: Tensor = (products[:-1] / (products[-1] * self.u).sum()).unflatten(0, rows.shape[:-1])
        return outputs if self.bias is None else outputs + self.bias

    @torch.no_grad()
    def _iterate(self) -> None:
        self.u = functional.normalize(self.weight @ self.v, dim=0)
        self.v = functional.normalize(self.u @ self.weight, dim=0)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def squared_error(scores: Tensor, targets: Tensor) -> Tensor:
    """The mean over the steps whose target is not NaN."""
    return masked_mean((scores - targets.nan_to_num()) ** 2, ~targets.isnan())
