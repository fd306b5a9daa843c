"""What a user can set about a training that is registered, and about retraining. Light to import."""

import re
from pathlib import Path

from pydantic import Field, field_validator

from vidsum_core.base.options import Options
from vidsum_core.datasets.options import DatasetOptions, SpaceName
from vidsum_core.settings import SourceOptions
from vidsum_core.training.options import TrainingOptions

DEFAULT_NAME = "vidsum"


class NameOptions(Options):
    name: str = Field(DEFAULT_NAME, description="The model's name in the registry.")

    @field_validator("name")
    @classmethod
    def _fits_a_uri(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,99}", name):
            raise ValueError(f"name {name!r} must be up to 100 letters, digits, dots, dashes and underscores")
        return name


class RegisterOptions(NameOptions, TrainingOptions):
    held_out_share: float = Field(
        0.25, ge=0, le=0.9, description="The share of the videos that is never trained on, and is tested on."
    )
    folds: int = Field(
        5, ge=0, le=1000, description="Folds for testing on the other labelled videos too. 0 turns that off."
    )
    least_videos: int = Field(8, ge=3, description="The fewest videos on which a model can earn promotion.")

    def shaping(self) -> dict[str, object]:
        """The settings that, with the data, decide which model comes out and where it goes."""
        return self.model_dump(include=RegisterOptions.model_fields.keys() - {"device"}, exclude_none=True)


class TrainOptions(RegisterOptions):
    dataset: Path | list[Path] = Field(description="The HDF5 data sets to train on.")
    space: SpaceName = None
    out: Path | None = Field(None, description="A folder to write the model to, besides the registry.")


class RetrainOptions(RegisterOptions, DatasetOptions):
    workers: int | None = SourceOptions.model_fields["workers"]  # type: ignore[assignment]
    cluster: str | None = SourceOptions.model_fields["cluster"]  # type: ignore[assignment]
