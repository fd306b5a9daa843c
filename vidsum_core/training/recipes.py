"""Each paper's recipe, and the default ones, with the user's settings laid over them."""

import math
from typing import Any

from vidsum_core.base.errors import VidsumError
from vidsum_core.models.settings import AcganSettings, AdsumSettings, Kind, LinearSettings, Settings
from vidsum_core.training.options import TrainingOptions

_ADSUM_PAPER = AdsumSettings(
    inputs="raw",
    spread=False,
    epochs=300,
    patience=50,
    least_steps=1,
    learning_rate=0.15,
    batch_size=16,
    clip_length=80,
    width=256,
    dropout=0,
    averaging=0,
    self_attention=True,
    attention="multiplicative",
    attention_scale=9,
    kl_weight=1,
    projection=None,
    optimiser="sgd",
)
_ADSUM_DEFAULT: dict[str, Any] = {
    "inputs": "timed",
    "spread": True,
    "epochs": 10,
    "patience": None,
    "least_steps": 8,
    "learning_rate": 0.015,
    "batch_size": 48,
    "width": 16,
    "dropout": 0.92,
    "averaging": 0.95,
    "kl_weight": 4,
    "projection": 16,
    "optimiser": "adam",
}
_ADSUM_CLIP_SECONDS = 24

_ACGAN_PAPER = AcganSettings(
    inputs="scaled",  # e = s f lies within -1 and 1, so it could never pass for a raw vector
    spread=False,
    epochs=50,
    patience=None,
    least_steps=1,
    learning_rate=1e-5,
    batch_size=1,
    clip_length=320,
    width=1024,
    dropout=0,
    averaging=0,
    self_attention=True,
    supervision_weight=0,
    reconstruction_weight=0,
    heads=8,
    feature_selector=True,
    selector_scores=False,
)
_ACGAN_DEFAULT: dict[str, Any] = {
    "spread": True,
    "epochs": 8,
    "least_steps": 20,
    "learning_rate": 0.004,
    "batch_size": 4,
    "clip_length": 48,
    "width": 32,
    "averaging": 0.9,
    "reconstruction_weight": 30,
}
_ACGAN_SUP_DEFAULT = _ACGAN_DEFAULT | {
    "inputs": "timed",
    "reconstruction_weight": 0,
    "supervision_weight": 1000,
}

_OVERRIDES = {name for name, field in TrainingOptions.model_fields.items() if field.default is None} - {
    "image_text"
}
_MOST_DECODER_VALUES = 2**29  # 2 GiB for each tensor that the decoder's attention keeps for its gradients


def settings_for(
    options: TrainingOptions, feature_width: int = 1024, sample_seconds: float = 0.5
) -> Settings:
    """Refuses a setting that the model lacks or cannot use, so it is worth calling before data is read."""
    given = options.model_dump(exclude_none=True, include=_OVERRIDES)
    if options.model == "linear" and options.recipe == "paper":
        raise VidsumError("linear comes from no paper: leave out --recipe")
    for name in given:
        if not has_setting(options.model, name):
            raise VidsumError(f"{options.model} has no setting --{name.replace('_', '-')}: leave it out")
    if options.image_text:
        if not options.has_prior:
            raise VidsumError("--image-text needs a model that learns from labels, with its default recipe")
        given["inputs"] = "image-text"
    if options.model == "linear":
        return LinearSettings(**{"inputs": "timed", "spread": True} | given)
    if options.model in ("adsum-a", "adsum-m"):
        return _adsum(options, given, sample_seconds)
    return _acgan(options, given, feature_width)


def has_setting(kind: Kind, name: str) -> bool:
    """`name` is one of the training options."""
    if name == "recipe":
        return kind != "linear"
    families: dict[str, type[Settings]] = {
        "linear": LinearSettings,
        "adsum": AdsumSettings,
        "acgan": AcganSettings,
    }
    return name not in _OVERRIDES or name in families[kind.partition("-")[0]].model_fields


def epochs_of(options: TrainingOptions) -> int:
    return int(getattr(settings_for(options), "epochs", 1))


def _adsum(options: TrainingOptions, given: dict[str, Any], sample_seconds: float) -> AdsumSettings:
    recipe: dict[str, Any] = {"attention": "additive"} if options.model == "adsum-a" else {}
    if options.recipe == "default":
        clip_length = min(max(round(_ADSUM_CLIP_SECONDS / sample_seconds), 12), 48)
        recipe |= _ADSUM_DEFAULT | {"clip_length": clip_length}
    settings = AdsumSettings(**_ADSUM_PAPER.model_dump() | recipe | given)
    if settings.batch_size * settings.clip_length**2 * settings.width > _MOST_DECODER_VALUES:
        raise VidsumError(
            f"{settings.batch_size} clips of {settings.clip_length} samples at width {settings.width} need "
            "too much memory: lower --clip-length or --batch-size"
        )
    return settings


def _acgan(options: TrainingOptions, given: dict[str, Any], feature_width: int) -> AcganSettings:
    supervised = options.model == "acgan-sup"
    if options.recipe == "default":
        recipe = _ACGAN_SUP_DEFAULT if supervised else _ACGAN_DEFAULT
    else:
        recipe = {"supervision_weight": int(supervised), "width": min(feature_width, _ACGAN_PAPER.width)}
    values: dict[str, Any] = _ACGAN_PAPER.model_dump() | recipe | given
    # The width is shared among the heads, and between the two directions of the BiLSTM.
    unit = math.lcm(2, values["heads"])
    if given.get("width", 0) % unit:
        raise VidsumError(
            f"with {values['heads']} heads, --width {given['width']} must be a multiple of {unit}"
        )
    values["width"] += -values["width"] % unit
    if values["selector_scores"]:
        if not values["feature_selector"]:
            raise VidsumError("--selector-scores needs the feature selector: leave out --no-feature-selector")
        values["spread"] = False
    return AcganSettings(**values)
