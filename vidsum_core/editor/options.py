"""The settings of `vidsum open`. Light to import."""

from pathlib import Path

from pydantic import Field, field_validator

from vidsum_core.base.options import Options
from vidsum_core.settings import DEFAULT_IMAGE_TEXT_MODEL, ImageTextModelName


class OpenOptions(Options):
    folder: Path = Field(description="An output folder of `vidsum summarize` or `vidsum reel`.")
    port: int = Field(0, ge=0, le=65_535, description="The port on 127.0.0.1. By default any free one.")
    browser: bool = Field(True, description="Open the browser. With --no-browser, only print the address.")
    store: Path | None = Field(
        None, description="The feature store's folder. By default the one that the run used."
    )
    image_text_model: ImageTextModelName = DEFAULT_IMAGE_TEXT_MODEL

    @field_validator("folder", "store")
    @classmethod
    def _resolved(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().resolve()
