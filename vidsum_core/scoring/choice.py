"""What `--model` means, for every command and flow. Choosing a scorer imports nothing heavy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.downloads import named_image_text_model
from vidsum_core.base.errors import VidsumError
from vidsum_core.models.card import read_card
from vidsum_core.models.salience import Salience
from vidsum_core.models.settings import KINDS
from vidsum_core.models.viewed import Prompted, Viewer, check_viewer
from vidsum_core.settings import DEFAULT_IMAGE_TEXT_MODEL, IMAGE_TEXT_SCORER, FeatureOptions, SummaryOptions
from vidsum_core.store.features import Features
from vidsum_core.store.space import FeatureSpace
from vidsum_core.store.tracks import SALIENCE, Track

MODEL_WORDS = ("salience", IMAGE_TEXT_SCORER, *KINDS)


class Scorer(Protocol):
    def score(self, features: Features) -> NDArray[np.float32]:
        """One importance per sample, from 0 to 1."""
        ...


@dataclass(frozen=True)
class FoundModel:
    label: str  # recorded in every summary
    folder: Path | None  # None for a scorer that is never trained

    def load(self, device: str = "cpu") -> Scorer:
        if self.folder is None:
            return Prompted() if self.label == IMAGE_TEXT_SCORER else Salience()
        from vidsum_core.models.saved import load_model

        return load_model(self.folder, device)


@dataclass(frozen=True)
class ModelChoice(FoundModel):
    scores: Track  # under which the store keeps its scores
    space: FeatureSpace  # of the features to extract
    viewer: Viewer | None = None  # of the image-text track, if the scorer reads it
    about: str | None = None
    image_text_model: str | None = None  # None if the scores use no pictures' meaning


# Looks up a models:/ URI. Given None, it finds the champion, if there is one.
Registry = Callable[[str | None], FoundModel | None]


def meaning_of(model: str) -> Literal["salience", "untrained", "registry", "folder"]:
    if model.lower() in MODEL_WORDS:
        return "untrained" if model.lower() in KINDS else "salience"  # the image-text scorer builds on it
    return "registry" if model.startswith("models:") else "folder"


def find_model(model: str | None, registry: Registry | None = None) -> FoundModel:
    """No model means the registry's champion if there is one, and else salience."""
    if model is None or meaning_of(model) == "registry":
        if registry is None and model:
            raise VidsumError(f"{model} is in a registry: use the command or a flow, or pass a model folder")
        return (registry(model) if registry else None) or find_model("salience")
    if meaning_of(model) == "salience":
        return FoundModel(model.lower(), None)
    folder = Path(model).expanduser().absolute()
    if folder.is_dir():
        return FoundModel(str(folder), folder)
    if meaning_of(model) == "untrained":
        raise VidsumError(
            f"{model} has to be trained first: run `vidsum train DATASET --model {model}`, "
            "and pass the model's folder or registry URI"
        )
    if model.lstrip("@").lower() == "champion":
        raise VidsumError("champion is an alias in the registry: write models:/vidsum@champion")
    raise VidsumError(
        f"there is no model {model!r}: give {', '.join(MODEL_WORDS)} or models:/NAME@ALIAS, "
        "or name a folder that `vidsum train` wrote"
    )


def choose_model(found: FoundModel, options: FeatureOptions) -> ModelChoice:
    """For use on videos. A trained model brings its own feature space, and refuses any other."""
    if found.label == IMAGE_TEXT_SCORER:
        viewer = _viewer_in(options)
        scores = Track(f"{found.label}-{viewer.key}", SALIENCE.version)
        return ModelChoice(found.label, None, scores, options.feature_space(), viewer)
    if found.folder is None:
        return ModelChoice(found.label, None, SALIENCE, options.feature_space())
    card = read_card(found.folder)
    if card.space.is_external:
        raise VidsumError(
            f"the model {found.label} was trained on features {card.space}, which vidsum cannot extract "
            "from a video: train it on a data set that `vidsum dataset` built from videos"
        )
    space = options.feature_space(card.space)
    card.check_space(space)
    if card.viewer:
        check_viewer(card.viewer, _viewer_in(options))
    # Scores that build on salience are made again when it changes.
    scores = Track(card.fingerprint, SALIENCE.version if card.blend else 1)
    return ModelChoice(found.label, found.folder, scores, space, card.viewer and _viewer_in(options))


def _viewer_in(options: FeatureOptions) -> Viewer:
    named = named_image_text_model(getattr(options, "image_text_model", DEFAULT_IMAGE_TEXT_MODEL))
    return Viewer(name=named.name, key=named.key)


@lru_cache(maxsize=2)
def load_scorer(choice: ModelChoice) -> Scorer:
    """On the CPU: scoring is a sliver of the work, and the GPU is the backbone's."""
    return choice.load()


def nowhere_note(options: SummaryOptions) -> str:
    remedy = "try other words" + ", or --transcribe to hear what is said" * (not options.transcribe)
    return f"{options.about!r} appears nowhere, so the parts were chosen without it: {remedy}"
