"""Building the networks, and running one over a video of any length."""

import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.types import Device

from vidsum_core.base.devices import choose_device
from vidsum_core.base.errors import VidsumError
from vidsum_core.models.acgan import Generator
from vidsum_core.models.adsum import Adsum
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.settings import AdsumSettings, NetworkSettings

ACGAN_WHOLE_SAMPLES = 2048  # attention takes quadratic time, so a longer video is scored in windows
_SAMPLES_AT_ONCE = 4096
_global_generator = threading.Lock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Layers draw their first weights from torch's global generator. This borrows it and gives it back."""
    with _global_generator, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def restored_network(
    input_width: int, settings: NetworkSettings, weights: Mapping[str, NDArray[np.float32]], device: str
) -> nn.Module:
    """A module from (rows, real) to scores."""
    with seeded(0):
        network = (
            Adsum(input_width, settings)
            if isinstance(settings, AdsumSettings)
            else Generator(input_width, settings)
        )
    try:
        network.load_state_dict({_current(name): torch.tensor(value) for name, value in weights.items()})
    except RuntimeError:
        raise VidsumError("the model's settings do not fit its weights: copy or train it again") from None
    return network.to(choose_device(device))


def _current(name: str) -> str:
    """Version 1 of the format had the names that torch's spectral_norm gives."""
    return re.sub(r"parametrizations\.(weight)\.original|parametrizations\.weight\.0\._", r"\1", name)


def padded(clips: Sequence[NDArray[np.float32]], filler: float, device: Device) -> Tensor:
    tensors = [torch.from_numpy(clip) for clip in clips]
    return nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=filler).to(device)


def padded_rows(clips: Sequence[NDArray[np.float32]], device: Device) -> tuple[Tensor, Tensor]:
    """A batch, and which of its steps are real."""
    lengths = torch.tensor([len(clip) for clip in clips], device=device)
    rows = padded(clips, 0, device)
    return rows, torch.arange(rows.shape[1], device=device) < lengths[:, None]


@torch.no_grad()
def network_scores(network: nn.Module, settings: NetworkSettings, inputs: Inputs) -> NDArray[np.float32]:
    """Windows overlap by half and fade into each other, so that their joins leave no step in the scores."""
    longest = settings.clip_length if isinstance(settings, AdsumSettings) else ACGAN_WHOLE_SAMPLES
    length = min(longest, len(inputs))
    last = len(inputs) - length
    windows = [slice(first, first + length) for first in [*range(0, last, (length + 1) // 2), last]]
    fade = np.minimum(np.arange(length) + 1, length - np.arange(length))
    total, weight = np.zeros((2, len(inputs)))
    device, at_once = next(network.parameters()).device, max(_SAMPLES_AT_ONCE // length, 1)
    network.eval()
    for first in range(0, len(windows), at_once):
        batch = windows[first : first + at_once]
        scores = network(*padded_rows([inputs.rows(window) for window in batch], device)).cpu().numpy()
        for window, window_scores in zip(batch, scores, strict=True):
            total[window] += fade * window_scores
            weight[window] += fade
    return inputs.by_sample(total / weight).astype(np.float32)
