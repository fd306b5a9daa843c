"""Every value that shaped a model. Recipes fill them in; `TrainingOptions` describes those a user sets."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field

Kind = Literal["linear", "adsum-a", "adsum-m", "acgan", "acgan-sup"]
KINDS: tuple[Kind, ...] = get_args(Kind)
RecipeName = Literal["default", "paper"]
# See `Inputs` for what each means.
InputStyle = Literal["raw", "scaled", "centred", "timed", "image-text"]


class _Settings(BaseModel, frozen=True, extra="forbid"):
    inputs: InputStyle
    spread: bool  # standardise the scores within each video, so that they fill 0 to 1


class LinearSettings(_Settings, frozen=True):
    family: Literal["linear"] = "linear"
    # None until training has picked them.
    ridge: float | None = None
    smoothing_seconds: float | None = None


class _NetworkSettings(_Settings, frozen=True):
    epochs: int
    patience: int | None  # stop after this many epochs with no better validation figure
    least_steps: int  # in an epoch, so that a few short videos are still learned
    learning_rate: float
    batch_size: int
    clip_length: int
    width: int
    dropout: float
    averaging: float  # the decay of the moving average of the weights; 0 keeps the last step's
    self_attention: bool


class AdsumSettings(_NetworkSettings, frozen=True):
    family: Literal["adsum"] = "adsum"
    attention: Literal["additive", "multiplicative"]
    attention_scale: int
    kl_weight: float
    projection: int | None  # the width of a learned layer before the encoder
    optimiser: Literal["sgd", "adam"]


class AcganSettings(_NetworkSettings, frozen=True):
    family: Literal["acgan"] = "acgan"
    supervision_weight: float  # of the squared error against the labels; 0 reads no label
    reconstruction_weight: float  # of the squared distance from each weighted feature to its raw one
    heads: int
    feature_selector: bool
    selector_scores: bool


NetworkSettings = AdsumSettings | AcganSettings
Settings = Annotated[LinearSettings | NetworkSettings, Field(discriminator="family")]
