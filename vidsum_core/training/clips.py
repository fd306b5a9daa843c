"""Random clips of the training videos, in padded batches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.types import Device

from vidsum_core.models.example import Example
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.networks import padded, padded_rows
from vidsum_core.models.settings import NetworkSettings

_FEWEST_KEPT = 64  # features that dropout leaves, on average: narrow vectors have none to spare


class Batch(NamedTuple):
    rows: Tensor  # (clips, steps, width)
    real: Tensor  # (clips, steps), False on padding
    targets: Tensor  # (clips, steps), NaN on padding and where unlabelled


class Clips:
    """An epoch draws from each video as many clips as would cover its labelled samples once.

    Each clip lies around a random labelled sample, so a few labels in a long video cost little. Without
    supervision every sample counts as labelled. A video shorter than a clip is taken whole.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        settings: NetworkSettings,
        supervised: bool,
        step_seconds: float | None = None,
    ) -> None:
        self._settings = settings
        self.inputs = [Inputs(example.features, settings.inputs, step_seconds) for example in examples]
        self._feature_width = self.inputs[0].feature_width
        self._dropout = min(settings.dropout, max(1 - _FEWEST_KEPT / self._feature_width, 0))
        self._targets = [
            example.targets[inputs.samples].astype(np.float32)
            if supervised and example.targets is not None
            else np.full(len(inputs), np.nan, np.float32)
            for example, inputs in zip(examples, self.inputs, strict=True)
        ]
        self._anchors = [np.flatnonzero(~np.isnan(each) | (not supervised)) for each in self._targets]

    def epoch(self, generator: np.random.Generator, device: Device) -> Iterator[Batch]:
        size = self._settings.batch_size
        counts = [-(-len(anchors) // self._settings.clip_length) for anchors in self._anchors]
        videos = generator.permutation(np.repeat(np.arange(len(counts)), counts))
        steps = max(-(-len(videos) // size), self._settings.least_steps)
        for batch in np.resize(videos, (steps, size)):
            spans = [(video, self._span(video, generator)) for video in batch]
            rows, real = padded_rows([self.inputs[video].rows(span) for video, span in spans], device)
            targets = padded([self._targets[video][span] for video, span in spans], np.nan, device)
            yield Batch(self._dropped(rows, generator), real, targets)

    def _span(self, video: int, generator: np.random.Generator) -> slice:
        length, anchors = self._settings.clip_length, self._anchors[video]
        first = int(anchors[generator.integers(len(anchors))] - generator.integers(length))
        first = max(min(first, len(self.inputs[video]) - length), 0)
        return slice(first, first + length)

    def _dropped(self, rows: Tensor, generator: np.random.Generator) -> Tensor:
        """A clip loses the same features throughout: its neighbouring samples would give them away."""
        kept = generator.random((len(rows), 1, self._feature_width), np.float32) >= self._dropout
        scales = torch.from_numpy(kept / np.float32(1 - self._dropout))
        rows[..., : self._feature_width] *= scales.to(rows.device)
        return rows
