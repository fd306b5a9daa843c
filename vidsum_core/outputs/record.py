"""What a video's output folder knows of itself: its source, its row in the manifest, and what made its files."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, JsonValue

from vidsum_core.base.atomic import UNFINISHED_PATTERN, write_atomically
from vidsum_core.base.errors import check_format_version
from vidsum_core.base.heartbeat import locked
from vidsum_core.media.source import Stamp
from vidsum_core.outputs.ledger import Ledger, Written
from vidsum_core.settings import EXPORTS, SummaryOptions

FORMAT_VERSION = 2
RECORD_NAME, LOCK_NAME = ".vidsum.json", ".vidsum.lock"
SUMMARY_NAME, ERROR_NAME = "summary.json", "error.txt"
VIDEO_NAMES, KEYFRAME_PREFIX = ("summary.mp4", "summary.mkv"), "keyframe-"
PATHS_NAME = ".vidsum-paths.js"  # what a page needs to know of this machine, and must not publish


class Row(BaseModel, frozen=True):
    """One video's line in the manifest."""

    path: str  # the source: an absolute path, or a URL without credentials
    folder: str  # its results, relative to the output folder, with forward slashes
    status: Literal["ok", "partial", "failed"]
    error: str | None = None
    duration_seconds: float | None = None
    summary_seconds: float | None = None
    model: str | None = None
    active_seconds: float | None = None  # None: not measured
    speech_seconds: float | None = None
    recorded_at: str | None = None
    subject_seconds: float | None = None  # None: no subject was asked for
    content: str | None = None  # the hash of the source
    duplicate_of: str | None = None  # the path of another source with the same content
    source_gone: bool = False  # its path holds nothing now, or other footage
    analyse_seconds: float = 0
    select_seconds: float = 0
    render_seconds: float = 0
    report_seconds: float = 0


class Record(Ledger):
    """Results belong to a content. The source is only where that content was last seen."""

    format_version: int = FORMAT_VERSION
    source: str
    stamp: Stamp | None = None
    content: str | None = None
    size_bytes: int | None = None  # of that content
    sidecars_key: str | None = None  # of the subtitle files beside it. None: the release did not look
    is_replaced: bool = False  # the source's path holds other footage now
    render_key: str | None = None  # what shaped the video and keyframe files
    report_key: str | None = None  # what shaped the exports
    settings_key: str | None = None  # set last, once everything for these settings is in place
    options: dict[str, JsonValue] | None = None  # those settings, with which an edit is rendered too
    marks_key: str | None = None  # of the marks that the parts obey
    method: int = 1  # the `METHOD` that chose the parts
    run_id: str | None = None  # of the run that set it
    failure_key: str | None = None  # set if this file fails with these settings, whenever it is tried
    lost_sound: bool = False  # the source has sound, and the video has none
    row: Row | None = None
    row_before_failure: Row | None = None  # of the results that lie beside error.txt

    def write(self, folder: Path) -> None:
        write_atomically(
            folder / RECORD_NAME, self.model_copy(update={"format_version": FORMAT_VERSION}).model_dump_json()
        )

    @property
    def has_results(self) -> bool:
        return any(name != ERROR_NAME for name in self.files)

    def belongs_to(self, source: str) -> bool:
        return self.source == source and not self.is_replaced

    def reopen(self, folder: Path, content: str, size_bytes: int) -> None:
        """From now until `settings_key` is set again, the folder says that it is unfinished."""
        self.settings_key = self.failure_key = self.row = self.row_before_failure = None
        self.content, self.size_bytes = content, size_bytes
        self.discard(folder, [SUMMARY_NAME, ERROR_NAME])


def read_record(folder: Path) -> Record | None:
    try:
        fields = json.loads((folder / RECORD_NAME).read_bytes())
        check_format_version(fields["format_version"], FORMAT_VERSION, folder)
        if fields["format_version"] == 1:
            fields["files"] = _first_release_files(folder, fields["files"])
            fields["size_bytes"] = (fields.get("stamp") or {}).get("size_bytes")
        return Record.model_validate(fields)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def store_of(settings: Mapping[str, object] | None, asked: Path | None) -> Path | None:
    """The run's, unless the folder has come from another machine."""
    noted = settings and settings.get("store")
    return asked or (Path(noted) if isinstance(noted, str) and Path(noted).is_dir() else None)


def _first_release_files(folder: Path, sizes: dict[str, int | None]) -> dict[str, Written]:
    """Version 1 noted only sizes, which an edited timecode leaves alone. But it wrote summary.json and
    then the record after every other file, so a file that is newer than either has been changed."""
    times = {
        name: (folder / name).stat().st_mtime_ns for name in (*sizes, RECORD_NAME) if (folder / name).exists()
    }
    finished = min(times[name] for name in (SUMMARY_NAME, RECORD_NAME) if name in times)
    files = {
        name: Written(size_bytes=size or 0, modified_ns=min(times.get(name, 0), finished))
        for name, size in sizes.items()
    }
    if ERROR_NAME in times:  # it came later, and its size was never noted
        files[ERROR_NAME] = Written.of(folder / ERROR_NAME)
    return files


def note_new_times(folder: Path) -> None:
    """After results were copied, so that later runs need not read them to see that they are unchanged."""
    with locked(folder / LOCK_NAME):
        if record := read_record(folder):
            record.edited(folder)
            record.write(folder)


def is_made_again(name: str, options: SummaryOptions) -> bool:
    """Whether a run with these settings writes a file of this kind."""
    if name in VIDEO_NAMES:
        return options.video
    if name.startswith(KEYFRAME_PREFIX):
        return options.keyframes
    suffix = name.rpartition(".")[2]
    return suffix in options.export_formats or suffix not in EXPORTS


def sweep(folder: Path) -> None:
    """Delete what a killed run left half written. The caller holds the folder's lock."""
    for path in folder.glob(UNFINISHED_PATTERN):
        path.unlink(missing_ok=True)
