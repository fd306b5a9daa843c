"""The settings of a search. Light to import."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from vidsum_core.base.options import Options
from vidsum_core.settings import DEFAULT_IMAGE_TEXT_MODEL, FeatureOptions, ImageTextModelName

SEARCH_LIMIT = 10


class SearchOptions(Options):
    folder: Path = Field(description="An output folder of `vidsum summarize`.")
    text: str | None = Field(None, description="What is shown or said, in plain words.")
    like: str | None = Field(
        None, description="Search by example: a picture, or a time in a video such as talk.mp4@1:30."
    )
    limit: int = Field(SEARCH_LIMIT, ge=1, le=100_000, description="The most moments to list.")
    only: Literal["pictures", "speech"] | None = Field(
        None, description="Search just one of the two. Speech needs no model and no indexing of pictures."
    )
    image_text_model: ImageTextModelName = DEFAULT_IMAGE_TEXT_MODEL
    device: Literal["auto", "cpu", "cuda"] = FeatureOptions.model_fields["device"]  # type: ignore[assignment]
    store: Path | None = FeatureOptions.model_fields["store"]  # type: ignore[assignment]

    @field_validator("folder")
    @classmethod
    def _resolved(cls, path: Path) -> Path:
        return path.expanduser().resolve()

    @model_validator(mode="after")
    def _one_query(self) -> Self:
        if bool(self.text and self.text.strip()) == bool(self.like):
            raise ValueError("say what to search for: either words, or --like with a picture or a video")
        if self.like and self.only == "speech":
            raise ValueError("--like searches pictures: leave out --only speech")
        return self

    @property
    def store_folder(self) -> Path:
        return FeatureOptions(store=self.store).store_folder
