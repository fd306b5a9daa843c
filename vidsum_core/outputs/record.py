"""What a video's output folder knows of itself: its source, its row in the manifest, and what made its files."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from vidsum_core.base.atomic import UNFINISHED_PATTERN, write_atomically
from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.media.source import Stamp

FORMAT_VERSION = 2
RECORD_NAME, LOCK_NAME = ".vidsum.json", ".vidsum.lock"
SUMMARY_NAME, ERROR_NAME = "summary.json", "error.txt"


class Row(BaseModel, frozen=True):
    """One video's line in the manifest."""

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


class Record(BaseModel):
    format_version: int = FORMAT_VERSION
    source: str
    stamp: Stamp | None = None
    content: str | None = None
    files: dict[str, int | None] = {}  # sizes; None while one is being written
    render_key: str | None = None  # what shaped the video and keyframe files
    settings_key: str | None = None  # set last, once everything for these settings is in place
    method: int = 1  # the `METHOD` that chose the parts
    run_id: str | None = None  # of the run that set it
    failure_key: str | None = None  # set if this file fails with these settings, whenever it is tried
    row: Row | None = None

    def write(self, folder: Path) -> None:
        write_atomically(
            folder / RECORD_NAME, self.model_copy(update={"format_version": FORMAT_VERSION}).model_dump_json()
        )

    def are_whole(self, folder: Path, names: list[str]) -> bool:
        try:
            return all((folder / name).stat().st_size == self.files.get(name) for name in names)
        except OSError:
            return False

    def check_free(self, folder: Path, names: list[str]) -> None:
        for name in names:
            if name not in self.files and (folder / name).exists():
                raise VidsumError(
                    f"{folder / name} is in the way, and vidsum did not write it: move it elsewhere"
                )

    def reserve(self, folder: Path, names: list[str]) -> None:
        """Note the files before they are written, so that after a kill they are still known as vidsum's."""
        self.check_free(folder, names)
        self.files |= dict.fromkeys(names)
        self.write(folder)

    def reopen(self, folder: Path, content: str) -> None:
        """From now until `settings_key` is set again, the folder says that it is unfinished."""
        self.settings_key = self.failure_key = self.row = None
        self.content = content
        self.remove(folder, [SUMMARY_NAME, ERROR_NAME])

    def note_sizes(self, folder: Path, names: list[str]) -> None:
        self.files |= {name: (folder / name).stat().st_size for name in names}

    def remove(self, folder: Path, names: list[str]) -> None:
        """Delete those of the files that are vidsum's."""
        for name in names:
            if name in self.files and Path(name).name == name:
                (folder / name).unlink(missing_ok=True)
                del self.files[name]


def read_record(folder: Path) -> Record | None:
    try:
        fields = json.loads((folder / RECORD_NAME).read_bytes())
        check_format_version(fields["format_version"], FORMAT_VERSION, folder)
        return Record.model_validate(fields)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def sweep(folder: Path) -> None:
    """Delete what a killed run left half written. The caller holds the folder's lock."""
    for path in folder.glob(UNFINISHED_PATTERN):
        path.unlink(missing_ok=True)
