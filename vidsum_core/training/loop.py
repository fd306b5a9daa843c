"""The one training loop, for ADSum and ACGAN."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy

import numpy as np
import torch
from torch import nn
from torch.types import Device

from vidsum_core.base.devices import torch_threads
from vidsum_core.base.errors import VidsumError
from vidsum_core.models.example import Example
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.networks import network_scores, seeded
from vidsum_core.models.ranks import known_mean, rank_correlation
from vidsum_core.models.settings import NetworkSettings
from vidsum_core.training.checkpoint import Checkpoint, Progress
from vidsum_core.training.clips import Clips
from vidsum_core.training.learners import learner_for
from vidsum_core.training.outcome import OnEpoch, Outcome

_NARROW_WIDTH = 128


def train_network(
    clips: Clips,
    validation: Sequence[Example],
    settings: NetworkSettings,
    *,
    seed: int,
    device: Device,
    on_epoch: OnEpoch,
    checkpoint: Checkpoint | None,
) -> Outcome:
    """Keeps the epoch with the best tau on `validation`, or else the last.

    Each epoch draws from a generator of its own, so resuming needs no random state.
    """
    is_wide = settings.width > _NARROW_WIDTH
    # A narrow network's operations are too small to share, and threads that wait for a busy core stall.
    with torch_threads(torch.get_num_threads() if is_wide else 1):
        with seeded(seed):
            learner = learner_for(clips.inputs, settings, device)
        live = learner.networks[0]
        averaged, kept = deepcopy(live).to(device), deepcopy(live)
        modules = nn.ModuleList([learner.networks, averaged, kept])
        progress = checkpoint.restore(modules, learner.optimisers) if checkpoint else Progress()
        while not _finished(progress, settings):
            progress.epoch += 1
            losses = defaultdict(list)
            for batch in clips.epoch(np.random.default_rng([seed, progress.epoch]), device):
                with _products_in_bfloat16(is_wide):
                    for name, loss in learner.step(batch).items():
                        losses[name].append(loss.detach())
                progress.steps += 1
                _follow(averaged, live, settings.averaging, progress.steps)
            figures = {name: torch.stack(values).mean().item() for name, values in losses.items()}
            if not all(map(math.isfinite, figures.values())):
                raise VidsumError(f"training diverged in epoch {progress.epoch}: lower --learning-rate")
            tau = _mean_tau(averaged, settings, validation)
            if tau is None or progress.kept_tau is None or tau >= progress.kept_tau:
                progress.kept_epoch, progress.kept_tau = progress.epoch, tau
                kept.load_state_dict(averaged.state_dict())
            if checkpoint:
                checkpoint.save(progress, modules, learner.optimisers)
            on_epoch(progress.epoch, figures if tau is None else figures | {"validation_tau": tau})
    weights = {name: value.cpu().contiguous().numpy() for name, value in kept.state_dict().items()}
    return Outcome(settings, weights, progress.kept_epoch, progress.kept_tau)


@contextmanager
def _products_in_bfloat16(wanted: bool) -> Iterator[None]:
    """On a CPU that has it. Weights and sums stay in float32, and a wide network's step takes a third less."""
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before = matmul.fp32_precision
    matmul.fp32_precision = "bf16" if wanted else before
    try:
        yield
    finally:
        matmul.fp32_precision = before


def _mean_tau(network: nn.Module, settings: NetworkSettings, examples: Sequence[Example]) -> float | None:
    """Kendall's tau against the targets, or None if no example's targets rank anything."""
    taus = []
    for example in examples:
        scores = network_scores(network, settings, Inputs(example.features, settings.inputs))
        taus.append(rank_correlation(scores[example.labelled], example.known_targets)[0])
    return None if np.isnan(tau := known_mean(taus)) else tau


def _finished(progress: Progress, settings: NetworkSettings) -> bool:
    stale = settings.patience is not None and progress.epoch - progress.kept_epoch >= settings.patience
    return stale or progress.epoch >= settings.epochs


@torch.no_grad()
def _follow(averaged: nn.Module, live: nn.Module, decay: float, steps: int) -> None:
    """A moving average of the steps so far, in which the random first weights have no part."""
    for average, parameter in zip(averaged.parameters(), live.parameters(), strict=True):
        average.lerp_(parameter, (1 - decay) / (1 - decay**steps))
    for copy, buffer in zip(averaged.buffers(), live.buffers(), strict=True):
        copy.copy_(buffer)
