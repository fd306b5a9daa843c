"""A trained model, in memory and as a folder of safetensors and JSON."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy
import xxhash
from numpy.typing import NDArray

from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.errors import VidsumError
from vidsum_core.models.blend import prior_of
from vidsum_core.models.card import CARD_FILE, ModelCard, read_card
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.settings import LinearSettings
from vidsum_core.models.viewed import squashed
from vidsum_core.store.features import Features, Floats, standardised

if TYPE_CHECKING:
    from torch import nn

WEIGHTS_FILE = "model.safetensors"
_SPREAD = 1.5  # sigmoid(1.5 z) puts one deviation either side of the mean at 0.18 and 0.82

Weights = dict[str, NDArray[np.float32]]


class TrainedModel:
    """A scorer. Only a network imports torch, and only when it first scores."""

    def __init__(self, card: ModelCard, weights: Weights, device: str = "cpu") -> None:
        self.card, self.weights, self._device = card, weights, device
        self._network: nn.Module | None = None

    def score(self, features: Features) -> NDArray[np.float32]:
        """One importance per sample, from 0 to 1."""
        self.card.check_features(features)
        if not len(features):
            return np.empty(0, np.float32)
        settings, blend = self.card.settings, self.card.blend
        scores: Floats = self._learned(features).astype(np.float64)
        if blend:
            scores = blend.scores(prior_of(features, self.card.viewer is not None), scores, features)
        elif isinstance(settings, LinearSettings):  # of format version 1
            scores = features.smoothed(scores, settings.smoothing_seconds)
        if settings.spread:
            weights = features.durations_seconds() if blend or self.card.step_seconds else None
            return squashed(_SPREAD / 2 * standardised(scores, 1e-5, weights))
        return scores.astype(np.float32)

    def _learned(self, features: Features) -> Floats:
        settings = self.card.settings
        inputs = Inputs(features, settings.inputs, self.card.step_seconds)
        if isinstance(settings, LinearSettings):
            return inputs.times(self.weights["weight"])
        from vidsum_core.models.networks import network_scores, restored_network

        if self._network is None:
            self._network = restored_network(inputs.width, settings, self.weights, self._device)
        return network_scores(self._network, settings, inputs)

    def save(self, folder: str | Path) -> None:
        write_atomically(Path(folder) / WEIGHTS_FILE, safetensors.numpy.save(self.weights))
        write_atomically(Path(folder) / CARD_FILE, self.card.model_dump_json(indent=2) + "\n")


def weights_hash(weights: Weights) -> str:
    return xxhash.xxh3_128_hexdigest(safetensors.numpy.save(weights))


def load_model(folder: str | Path, device: str = "cpu") -> TrainedModel:
    card, path = read_card(folder), Path(folder) / WEIGHTS_FILE
    content = path.read_bytes() if path.is_file() else b""
    if xxhash.xxh3_128_hexdigest(content) != card.weights_hash:
        raise VidsumError(f"{path} is missing, damaged or another model's: copy or train the model again")
    return TrainedModel(card, safetensors.numpy.load(content), device)
