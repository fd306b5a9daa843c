"""Which scorer a run uses. Choosing one imports nothing heavy."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from vidsum_core.errors import VidsumError
from vidsum_core.features.space import FeatureSpace
from vidsum_core.settings import FeatureOptions

if TYPE_CHECKING:
    from vidsum_core.scoring.scorer import Scorer

_SALIENCE_VERSION = "salience-1"  # names the stored scores, so change it with the method


@dataclass(frozen=True)
class ModelChoice:
    label: str  # recorded in every summary
    fingerprint: str
    space: FeatureSpace  # of the features to extract
    folder: Path | None = None


def choose_model(model: str, options: FeatureOptions, label: str | None = None) -> ModelChoice:
    """`model` is salience or a model folder. A model brings its own feature space, and refuses any other."""
    if model.lower() == "salience":
        return ModelChoice("salience", _SALIENCE_VERSION, options.feature_space())
    from vidsum_core.models.card import read_card
    from vidsum_core.training.options import KINDS

    folder = Path(model).expanduser().absolute()
    if model.startswith("models:"):
        raise VidsumError(f"{model} is in a registry: use the command or a flow, or pass a model folder")
    if model.lower() in KINDS and not folder.is_dir():
        raise VidsumError(
            f"{model} has to be trained first: run `vidsum train DATASET --model {model}`, "
            "and pass the model's folder or registry URI"
        )
    if model.lstrip("@").lower() == "champion" and not folder.is_dir():
        raise VidsumError("champion is an alias in the registry: write models:/vidsum@champion")
    card = read_card(folder)
    if card.space.is_external:
        raise VidsumError(
            f"the model {label or model} was trained on features {card.space}, which vidsum cannot extract "
            "from a video: train it on a data set that `vidsum dataset` built from videos"
        )
    space = options.feature_space(card.space)
    card.check_space(space)
    return ModelChoice(label or str(folder), card.fingerprint, space, folder)


@lru_cache(maxsize=2)
def load_scorer(choice: ModelChoice) -> "Scorer":
    """On the CPU: scoring is a sliver of the work, and the GPU is the backbone's."""
    if choice.folder is None:
        from vidsum_core.scoring.salience import Salience

        return Salience()
    from vidsum_core.models.saved import load_model

    return load_model(choice.folder)
