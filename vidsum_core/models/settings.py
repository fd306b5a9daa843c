"""Every value that shaped a model. Recipes fill them in, and `TrainingOptions` describes those a user sets."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field


class LinearSettings(BaseModel, frozen=True, extra="forbid"):
    family: Literal["linear"] = "linear"
    ridge: float | None = None


Settings = Annotated[LinearSettings, Field()]
