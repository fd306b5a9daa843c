"""What a user can set about making and checking data sets."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from vidsum_core.base.options import Options
from vidsum_core.settings import DEFAULT_IMAGE_TEXT_MODEL, FeatureOptions, ImageTextModelName

SpaceName = Annotated[
    str | None,
    Field(description="One name for the features of files that declare none, so that they can be mixed."),
]

UNLABELLED_SAMPLE = 200


class TrackOptions(FeatureOptions):
    image_text: bool | None = Field(
        None, description="Add the image-text track, to evaluate siglip and to train on what pictures show."
    )
    image_text_model: ImageTextModelName = DEFAULT_IMAGE_TEXT_MODEL


class DatasetOptions(TrackOptions):
    """What makes a data set of an archive."""

    source: str | list[str] = Field(description="The archive: videos, or folders of them.")
    labels: Path | list[Path] = Field(
        [], description="A CSV of video,start,end,score[,annotator], or a folder of them. Can be repeated."
    )
    rest_score: float | None = Field(
        None,
        allow_inf_nan=False,
        description="A score for what annotators left unlabelled in their videos. By default it is ignored.",
    )
    skip_missing: bool = Field(False, description="Leave out labels whose video is not in the archive.")
    unlabelled_videos: int | None = Field(
        None,
        ge=0,
        le=100_000,
        description=f"Unlabelled videos to sample, for acgan: {UNLABELLED_SAMPLE} without labels, else none.",
    )
    unlabelled_minutes: float = Field(
        10, ge=0.1, le=1e4, description="The most that is kept of each unlabelled video, from its middle."
    )


class BuildOptions(DatasetOptions):
    out: Path = Field(description="The HDF5 file to write.")


class ImportOptions(TrackOptions):
    annotations: Path = Field(
        description="SumMe's folder of .mat files, TVSum's .mat or .tsv, or keyframes as a table or folders."
    )
    out: Path = Field(description="The HDF5 file to write.")
    videos: str | None = Field(None, description="The folder of the videos, to extract features from.")
    like: Path | None = Field(
        None, description="An HDF5 or JSON file of the same videos, whose keys, shots and features are kept."
    )
    space: SpaceName = None


class ExportOptions(Options):
    dataset: Path = Field(description="The HDF5 data set to read.")
    out: Path = Field(description="The HDF5 file to write.")
    split_file: Path | None = Field(None, description="Also write disjoint folds, as .json or .yml.")
    folds: int = Field(5, ge=2, le=1000, description="How many folds the split file gets.")
    space: SpaceName = None


class InfoOptions(Options):
    dataset: Path = Field(description="The HDF5 data set to describe.")
    splits: Path | None = Field(None, description="A YAML or JSON split file to check against it.")
    other: list[Path] = Field([], description="Another data set that the split file names.")
