"""A trained model, in memory and as a folder of safetensors and JSON."""

from pathlib import Path

import numpy as np
import safetensors.numpy
import xxhash
from numpy.typing import NDArray

from vidsum_core.atomic import write_atomically
from vidsum_core.errors import VidsumError
from vidsum_core.features.values import Features
from vidsum_core.models.card import CARD_FILE, ModelCard, read_card

WEIGHTS_FILE = "model.safetensors"

Weights = dict[str, NDArray[np.float32]]


class TrainedModel:
    def __init__(self, card: ModelCard, weights: Weights, device: str = "cpu") -> None:
        self.card, self.weights = card, weights

    def score(self, features: Features) -> NDArray[np.float32]:
        """One importance per sample, from 0 to 1."""
        self.card.check_space(features.space)
        raw = features.directions.astype(np.float32) @ self.weights["weight"]
        return (0.5 + 0.5 * np.tanh((raw - raw.mean()) / (raw.std() + 1e-6) / 2)).astype(np.float32)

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
