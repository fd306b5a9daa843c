"""`model.json`: what a saved model is, and which features it can read."""

import json
from pathlib import Path

import xxhash
from pydantic import BaseModel, ValidationError

from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.models.blend import Blend
from vidsum_core.models.settings import Kind, RecipeName, Settings
from vidsum_core.models.viewed import Viewer, viewed
from vidsum_core.store.features import Features
from vidsum_core.store.space import FeatureSpace

FORMAT_VERSION = 2
CARD_FILE = "model.json"


class ModelCard(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    kind: Kind
    space: FeatureSpace
    feature_width: int
    recipe: RecipeName
    seed: int
    settings: Settings
    blend: Blend | None = None  # None if it does not build on the untrained scores
    step_seconds: float | None = None  # of a network; None takes one sample a step
    viewer: Viewer | None = None  # of the image-text track, if it reads that
    weights_hash: str
    epoch: int  # the one kept, counted from 1
    validation_tau: float | None  # of that epoch against the mean labels; None if no label picked it
    trained_on: tuple[str, ...]  # the names of the training and validation examples
    # With these two, the training can be repeated on fewer videos, to cross-validate it.
    labels_key: str | None = None
    options: dict[str, str | int | float | bool] | None = None

    @property
    def fingerprint(self) -> str:
        """Changes with anything that changes a score."""
        names = "kind", "space", "settings", "blend", "step_seconds", "weights_hash"
        scoring = self.model_dump_json(include={name for name in names if getattr(self, name)})
        return xxhash.xxh3_128_hexdigest(scoring.encode())

    def check_space(self, space: FeatureSpace) -> None:
        if space != self.space:
            raise VidsumError(
                f"this {self.kind} model was trained on features from {self.space}, and these come from "
                f"{space}: use the model's features, or train a model on these"
            )

    def check_features(self, features: Features) -> None:
        self.check_space(features.space)
        if features.directions.shape[1] != self.feature_width:
            raise VidsumError(
                f"this model reads {self.feature_width} features a sample, and these have "
                f"{features.directions.shape[1]}: they cannot both be {features.space}"
            )
        if self.viewer:
            viewed(features, self.viewer)


def read_card(folder: str | Path) -> ModelCard:
    path = Path(folder) / CARD_FILE
    try:
        fields = json.loads(path.read_bytes())
        check_format_version(fields["format_version"], FORMAT_VERSION, path)
        return ModelCard.model_validate(fields)
    except OSError as error:
        raise VidsumError(
            f"cannot read {path} ({error.strerror}): name a folder that `vidsum train` wrote"
        ) from None
    except (ValidationError, ValueError, KeyError, TypeError):
        raise VidsumError(f"{path} is damaged, or is not vidsum's: copy or train the model again") from None
