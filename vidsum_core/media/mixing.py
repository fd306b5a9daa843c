"""Any number of channels as two that are as loud, and do not clip."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]  # (channels, count): two, unless a name says otherwise

_HALF_POWER = 0.5**0.5
_CEILING = 0.84  # 1.5 dB below full scale, since AAC overshoots
_LIMITER_STEP_SECONDS = 0.04  # longer than the period of the lowest note, so that its shape is kept


class Downmix:
    """Each channel keeps its power. Channels that repeat each other add up to more, so then the mix is lowered."""

    def __init__(self, channel_names: Sequence[str]) -> None:
        names = list(channel_names)
        if set(names) == {"NONE"}:  # a recorder's numbered inputs, or Matroska's PCM, which has no layout
            names[:2] = ["FL", "FR"][: len(names)]
        self._weights = np.array([_weights(name) for name in names], np.float32).T
        self._gain: float | None = None

    def __call__(self, channels: Samples) -> Samples:
        if len(channels) <= 2:  # a player gives mono to both speakers
            return np.broadcast_to(channels, (2, channels.shape[1]))
        mix = self._weights @ channels
        gain = min(1.0, float(np.linalg.norm(channels) + 1e-9) / float(np.linalg.norm(mix) + 1e-9))
        gains, self._gain = np.linspace(self._gain or gain, gain, mix.shape[1], dtype=np.float32), gain
        return mix * gains


def _weights(name: str) -> tuple[float, float]:
    """FFmpeg's names end in the side, but for the two beside the centre."""
    weight = 1.0 if name in ("FL", "FR", "DL", "DR") else _HALF_POWER  # as ITU-R BS.775 has it
    if name.endswith(("L", "LC")):
        return weight, 0
    return (0, weight) if name.endswith(("R", "RC")) else (weight, weight)


def limited(blocks: Iterator[Samples], rate: int) -> Iterator[Samples]:
    """The same samples, turned down smoothly around any peak above the ceiling."""
    step = round(_LIMITER_STEP_SECONDS * rate)
    waiting, gain = np.zeros((2, 0), np.float32), 1.0

    def turned_down(steps: int) -> Samples:
        """The gain runs straight between the steps' edges, and each edge allows for the peak on both sides."""
        nonlocal gain
        levels = np.abs(waiting[:, : (steps + 1) * step]).max(axis=0)
        peaks = np.pad(levels, (0, (steps + 1) * step - len(levels))).reshape(-1, step).max(axis=1)
        allowed = _CEILING / np.maximum(peaks, _CEILING)
        edges = np.minimum(allowed, [gain, *allowed[:-1]])
        block, gain = waiting[:, : steps * step], float(edges[-1])
        gains = np.interp(np.arange(block.shape[1]) / step, range(steps + 1), edges)
        return np.asarray(block * gains, np.float32)

    for block in blocks:
        waiting = np.hstack([waiting, block])
        if (steps := waiting.shape[1] // step - 1) > 0:
            yield turned_down(steps)
            waiting = waiting[:, steps * step :]
    if waiting.size:
        yield turned_down(-(-waiting.shape[1] // step))
