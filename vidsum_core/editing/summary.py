"""`summary.json`: an edit of one source, with the shots that it was chosen from."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, JsonValue, field_validator

from vidsum_core.base.errors import check_format_version
from vidsum_core.editing.marks import Mark
from vidsum_core.store.space import FeatureSpace

FORMAT_VERSION = 1


class Span(BaseModel, frozen=True):
    """The frames shown from `start_seconds` up to, and not including, `end_seconds`."""

    start_seconds: float
    end_seconds: float
    score: float

    @property
    def duration_seconds(self) -> float:
        return self.end_seconds - self.start_seconds


class Summary(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    source: str  # an absolute path, or a URL without credentials
    status: Literal["ok", "partial"] = "ok"
    problem: str | None = None  # why it is partial, and how much was read
    duration_seconds: float
    recorded_at: str | None = None  # in UTC, such as 2021-06-05T10:00:00Z
    budget_seconds: float
    model: str  # "salience", a model folder, or a registry version such as models:/vidsum/3
    feature_space: FeatureSpace
    settings: dict[str, JsonValue]
    segments: list[Span]  # the chosen parts
    shots: list[Span]
    # None where the release that made the summary did not measure it.
    active_seconds: float | None = None  # in which something moves, or a slide is shown
    speech_seconds: float | None = None
    subject_seconds: float | None = None  # that show or name the subject, if one was asked for
    events: list[Span] = []  # what happens in front of a fixed camera
    marks: list[Mark] = []  # the user's, as they stood when the parts were chosen
    own_budget: str | None = None  # set in `vidsum open`, and used in place of the one in the settings

    @field_validator("format_version")
    @classmethod
    def _readable(cls, version: int) -> int:
        check_format_version(version, FORMAT_VERSION, "this summary")
        return version

    @classmethod
    def read(cls, path: str | Path) -> Self:
        return cls.model_validate_json(Path(path).read_bytes())

    @property
    def summary_seconds(self) -> float:
        return sum(segment.duration_seconds for segment in self.segments)

    @property
    def is_over_budget(self) -> bool:
        """Only kept ranges can make it so."""
        return bool(self.marks) and self.summary_seconds > self.budget_seconds + 1e-3
