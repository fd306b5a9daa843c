"""One training step of each network. Everything around the step is the loop's."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import SGD, Adam, Optimizer
from torch.types import Device

from vidsum_core.models.acgan import Discriminator, Generator, discriminator_loss, generator_loss
from vidsum_core.models.adsum import Adsum, adsum_losses
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.layers import masked_mean, squared_error
from vidsum_core.models.settings import AcganSettings, AdsumSettings, NetworkSettings
from vidsum_core.training.clips import Batch

_ACGAN_BETAS = (0.5, 0.9)
_DISCRIMINATOR_PACE = 4  # the paper's 0.00004 over its 0.00001


class Learner(Protocol):
    networks: nn.ModuleList  # the first one scores
    optimisers: list[Optimizer]

    def step(self, batch: Batch) -> dict[str, Tensor]:
        """Update the weights, and return the losses by name."""
        ...


def learner_for(inputs: Sequence[Inputs], settings: NetworkSettings, device: Device) -> Learner:
    if isinstance(settings, AdsumSettings):
        return AdsumLearner(inputs[0].width, settings, device)
    return AcganLearner(inputs, settings, device)


class AdsumLearner:
    def __init__(self, input_width: int, settings: AdsumSettings, device: Device) -> None:
        self._network, self._kl_weight = Adsum(input_width, settings), settings.kl_weight
        self.networks = nn.ModuleList([self._network]).to(device)
        optimiser = SGD if settings.optimiser == "sgd" else Adam
        self.optimisers: list[Optimizer] = [
            optimiser(self._network.parameters(), settings.learning_rate, fused=True)
        ]

    def step(self, batch: Batch) -> dict[str, Tensor]:
        losses = adsum_losses(self._network(batch.rows, batch.real), batch.targets, self._kl_weight)
        _descend(self.optimisers[0], losses["loss"])
        return losses


class AcganLearner:
    """The discriminator learns first; the generator then learns from the same weighted features."""

    def __init__(self, inputs: Sequence[Inputs], settings: AcganSettings, device: Device) -> None:
        self._settings = settings
        self._generator, self._discriminator = Generator(inputs[0].width, settings), Discriminator(settings)
        if inputs[0].width > settings.width:
            self._generator.basis.copy_(_principal_axes(inputs, settings.width))
        self.networks = nn.ModuleList([self._generator, self._discriminator]).to(device)
        self.optimisers: list[Optimizer] = [
            Adam(network.parameters(), pace * settings.learning_rate, _ACGAN_BETAS, fused=True)
            for network, pace in zip(self.networks, (1, _DISCRIMINATOR_PACE), strict=True)
        ]

    def step(self, batch: Batch) -> dict[str, Tensor]:
        made, real = self._generator.generate(batch.rows, batch.real), batch.real
        # The generator must win by its features, never by changing what the discriminator is told.
        condition = made.condition.detach()
        both = torch.cat([made.raw, made.weighted.detach()])
        raw_logits, weighted_logits = self._discriminator(
            both, condition.repeat(2, 1, 1), real.repeat(2, 1)
        ).chunk(2)
        losses = {"discriminator_loss": discriminator_loss(raw_logits, weighted_logits, real)}
        _descend(self.optimisers[1], losses["discriminator_loss"])
        losses["loss"] = generator_loss(self._discriminator(made.weighted, condition, real), real)
        if self._settings.reconstruction_weight:
            losses["reconstruction"] = masked_mean((made.weighted - made.raw).square().sum(-1), real)
            losses["loss"] = losses["loss"] + self._settings.reconstruction_weight * losses["reconstruction"]
        if self._settings.supervision_weight:
            losses["mse"] = squared_error(made.scores, batch.targets)
            losses["loss"] = losses["loss"] + self._settings.supervision_weight * losses["mse"]
        _descend(self.optimisers[0], losses["loss"])
        return losses


def _descend(optimiser: Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward(inputs=optimiser.param_groups[0]["params"])
    optimiser.step()


def _principal_axes(inputs: Sequence[Inputs], count: int) -> Tensor:
    """The `count` axes that keep the most of the rows' squared length."""
    moments = np.zeros((inputs[0].width, inputs[0].width))
    for video in inputs:
        for _, rows in video.blocks():
            moments += rows.T @ rows
    return torch.linalg.eigh(torch.from_numpy(moments).float())[1][:, -count:]  # type: ignore[no-any-return]
