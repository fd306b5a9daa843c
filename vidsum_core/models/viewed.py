"""Features with the image-text track beside them, and the untrained scorer that reads it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from vidsum_core.base.errors import VidsumError
from vidsum_core.models.salience import Salience, smoothed
from vidsum_core.store.features import Features, Floats, standardised

if TYPE_CHECKING:
    from vidsum_core.analysis.image_text import ImageTextModel
    from vidsum_core.analysis.views import Views

Scores = NDArray[np.float32]

PROMPTS = {
    "action": (
        "an exciting moment of action",
        "people doing something impressive",
        "the key moment of an event",
    ),
    "close-up": (
        "a close-up of hands working on something",
        "a close-up of an interesting object",
        "a close-up of an animal",
    ),
    "talking": ("a person talking to the camera", "an interview", "a news presenter in a studio"),
    "empty": ("a blurry picture", "a black screen", "an empty scene where nothing happens"),
}
# `python -m benchmarks.search` chooses these on TVSum's ratings, and tests them on each topic left out in turn.
WEIGHTS = {"scores": 0.6, "action": 0.15, "close-up": 0.15, "talking": -0.2, "empty": -0.35}
_NOISE_LOGITS = 0.5


class Viewer(BaseModel, frozen=True):
    """The image-text model that made a track."""

    name: str
    key: str  # the same wherever its folder lies


@dataclass(frozen=True)
class ViewedFeatures(Features):
    viewer: Viewer
    view_of: NDArray[np.intp]  # (n,), the view in which each sample lies
    view_vectors: Floats  # (views, width), unit length
    prompt_logits: Floats  # (views, prompts), in the order of PROMPTS

    @classmethod
    def of(cls, features: Features, views: "Views", model: "ImageTextModel") -> Self:
        prompts = [np.mean([model.text_vector(text) for text in texts], axis=0) for texts in PROMPTS.values()]
        return cls(
            **vars(features),
            viewer=Viewer(name=model.named.name, key=model.named.key),
            view_of=views_at(views, features.times_seconds),
            view_vectors=views["vector"],
            prompt_logits=model.logits(np.einsum("ij,kj->ik", views["vector"], np.array(prompts))),
        )


@dataclass(frozen=True)
class Prompted:
    """`salience`, changed to prefer action and close-ups to talking heads and empty pictures."""

    weights: Mapping[str, float] = field(default_factory=lambda: WEIGHTS)

    def score(self, features: Features) -> Scores:
        return squashed(
            np.sum([self.weights[name] * cue for name, cue in self.cues(features).items()], axis=0)
        )

    def cues(self, features: Features) -> dict[str, Floats]:
        track, times, durations = viewed(features), features.times_seconds, features.durations_seconds()
        return {"scores": stretched(Salience().score(features))} | {
            name: smoothed(standardised(logits[track.view_of], _NOISE_LOGITS, durations), times, durations)
            for name, logits in zip(PROMPTS, track.prompt_logits.T, strict=True)
        }


def viewed(features: Features, viewer: Viewer | None = None) -> ViewedFeatures:
    """Refuses features without the track, or with another model's than `viewer`'s."""
    if not isinstance(features, ViewedFeatures):
        raise VidsumError("this needs the image-text track: make the data set with --image-text")
    if viewer:
        check_viewer(viewer, features.viewer)
    return features


def check_viewer(needed: Viewer, found: Viewer) -> None:
    if found.key != needed.key:
        raise VidsumError(
            f"this needs the image-text track of {needed.name}, and not of {found.name}: "
            "name it with --image-text-model"
        )


def views_at(views: "Views", times_seconds: Floats) -> NDArray[np.intp]:
    return np.maximum(views["start_seconds"].searchsorted(times_seconds, "right") - 1, 0)


def stretched(scores: Scores) -> Floats:
    """From 0 to 1 onto an open scale, on which cues add."""
    return np.asarray(np.arctanh(0.98 * (2 * scores.astype(np.float64) - 1)))


def squashed(values: Floats) -> Scores:
    return np.asarray(0.5 + 0.5 * np.tanh(values), np.float32)
