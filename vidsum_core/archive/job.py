"""One video's work as a worker receives it, and what comes back."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path

from vidsum_core.archive.discovery import FoundVideo
from vidsum_core.archive.record import Record, read_record
from vidsum_core.archive.row import Row
from vidsum_core.keys import key_of
from vidsum_core.machine import Share
from vidsum_core.scoring.choice import ModelChoice
from vidsum_core.settings import SummaryOptions

# Raise it when a change to selection, rendering or the pages should redo existing results.
_OUTPUT_VERSION = 1


@dataclass(frozen=True)
class Setup:
    """What all the videos of a run share."""

    options: SummaryOptions
    model: ModelChoice
    out: Path | None  # None when only features are wanted
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def settings_key(self) -> str:
        shaping = self.options.model_dump(include={"budget", "video", "lossless", "keyframes", "exports"})
        return key_of(
            _OUTPUT_VERSION, shaping, self.model.label, self.model.fingerprint, self.model.space.model_dump()
        )

    @property
    def failure_key(self) -> str:
        """The settings that decide whether a file can be read at all."""
        names = {"decoder", "video", "lossless", *["budget"] * self.options.lossless}
        return key_of(_OUTPUT_VERSION, self.options.model_dump(include=names), self.model.space.model_dump())


@dataclass(frozen=True)
class Job:
    video: FoundVideo
    setup: Setup
    folder: str = ""
    share: Share = field(default_factory=Share)

    @property
    def path(self) -> Path:
        assert self.setup.out is not None
        return self.setup.out / self.folder

    def record(self) -> Record:
        return read_record(self.path) or Record(source=self.video.source)


@dataclass(frozen=True)
class Outcome:
    row: Row
    reused: bool = False  # another run has finished it since this one was planned
    stops_run: bool = False  # every other video would fail the same way
