"""What a user can set about an evaluation."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from vidsum_core.base.options import listed
from vidsum_core.datasets.options import SpaceName
from vidsum_core.models.settings import KINDS, Kind
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.recipes import has_setting

Setting = Literal["canonical", "augmented", "combined", "transfer", "one-to-one"]
SelectionName = Literal["papers", "product"]

DRAWN_SPLITS = ("disjoint", "random")
RANDOM_DRAWS = 50


class EvaluateOptions(TrainingOptions):
    dataset: Path = Field(description="The HDF5 data set to test on.")
    model: str | list[str] | None = Field(  # type: ignore[assignment]
        None,
        description="salience, siglip, a model folder, a models:/ URI, or to cross-validate: "
        f"{', '.join(KINDS)}. Repeat it to compare several.",
    )
    scores: Path | list[Path] = Field(
        [], description="HDF5 files with an array for each video key, per sample or per frame."
    )
    setting: Setting = Field("canonical", description="How the other data sets are used.")
    other: Path | list[Path] = Field([], description="Another data set, for the setting or the split file.")
    space: SpaceName = None
    splits: str = Field("disjoint", description="disjoint, random, or a YAML or JSON split file.")
    folds: int = Field(5, ge=2, le=1000, description="How many disjoint folds or random splits.")
    split_seed: int = Field(0, ge=0, description="Decides which videos go to which fold.")
    selection: SelectionName = Field(
        "papers", description="For the F-score: the papers' knapsack, or what `vidsum summarize` uses."
    )
    random_draws: int = Field(
        RANDOM_DRAWS,
        ge=1,
        le=10_000,
        description="Sets of random scores for each video; long ones get fewer.",
    )
    out: Path | None = Field(None, description="A folder for the figures, the per-video table and the plots.")

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(listed(self.model or [])))

    @property
    def kinds(self) -> list[Kind]:
        """Those of the models that are trained here."""
        return [kind for kind in KINDS if kind in self.models]

    def training_of(self, kind: Kind) -> TrainingOptions:
        """A setting goes to the models that have it. If none has, it stays, and is refused."""
        names = {
            name
            for name in TrainingOptions.model_fields
            if has_setting(kind, name) or not any(has_setting(other, name) for other in self.kinds)
        }
        return TrainingOptions.checked(**self.model_dump(include=names) | {"model": kind})

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.models and not self.scores:
            raise ValueError("give --model, such as salience, or --scores FILE.h5")
        if self.setting == "canonical" and self.other and self.splits in DRAWN_SPLITS:
            raise ValueError("say how to use --other: --setting augmented, combined, transfer or one-to-one")
        if self.setting != "canonical" and not self.other:
            raise ValueError(f"the {self.setting} setting needs another data set: add it with --other")
        if self.setting == "one-to-one" and len(listed(self.other)) > 1:
            raise ValueError("the one-to-one setting trains on one --other data set; transfer takes several")
        if self.setting == "combined" and self.scores:
            raise ValueError(
                "keys repeat from one data set to the next, so evaluate --scores on one at a time"
            )
        for name, field in TrainingOptions.model_fields.items():
            trains_only = name not in ("model", "seed", "device")
            if trains_only and not self.kinds and getattr(self, name) != field.default:
                raise ValueError(f"{name} is a training setting, and no model is trained here")
        return self
