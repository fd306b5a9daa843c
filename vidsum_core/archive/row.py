"""One video's line in the manifest."""

from typing import Literal

from pydantic import BaseModel


class Row(BaseModel, frozen=True):
    path: str  # the source: an absolute path, or a URL without credentials
    folder: str  # its results, relative to the output folder, with forward slashes
    status: Literal["ok", "partial", "failed"]
    error: str | None = None
    duration_seconds: float | None = None
    summary_seconds: float | None = None
    model: str | None = None
    analyse_seconds: float = 0
    select_seconds: float = 0
    render_seconds: float = 0
    report_seconds: float = 0
