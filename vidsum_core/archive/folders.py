"""Which folder holds a video's results. No two sources share one, and none is a folder of the user's.

Results belong to a content. They follow it to a new name, and are set aside when other footage takes its name.
"""

import os
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from vidsum_core.archive.manifest import MANIFEST_NAME, PAGE_NAME
from vidsum_core.base.atomic import UNFINISHED_PATTERN
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.keys import key_of
from vidsum_core.base.urls import is_missing, is_url
from vidsum_core.job import Job
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.pages.private_paths import paths_script
from vidsum_core.outputs.record import ERROR_NAME, LOCK_NAME, PATHS_NAME, RECORD_NAME, Record, read_record

_NAME_BYTES = 255  # the limit of the usual file systems
_PATH_BYTES = 700  # macOS allows 1,024 in all, which leaves room for the output folder and a file's name
_MOST_LEVELS = 40
_TOP_NAMES = (PAGE_NAME, MANIFEST_NAME)


def find_folder(
    out: Path, video: FoundVideo, earlier: str | None = None, taken: Container[str] = ()
) -> tuple[str, Record | None]:
    """The folder, relative to `out`, and its record if it has one. `earlier` is where it was last seen."""
    if earlier and (record := read_record(out / earlier)) and record.belongs_to(video.source):
        return earlier, record
    for folder in _names(out, video.name):
        if folder not in taken:
            record = read_record(out / folder)
            if record.belongs_to(video.source) if record else _is_free(out / folder):
                return folder, record
    raise AssertionError


def claim_folder(out: Path, video: FoundVideo, planned: str) -> str:
    """The planned folder, unless another has taken it since."""
    with locked(out / LOCK_NAME):
        folder, record = find_folder(out, video, planned)
        if record is None:
            Record(source=video.source).write(out / folder)
    return folder


@dataclass
class Matching:
    jobs: list[Job] = field(default_factory=list)  # each with its folder
    errors: list[tuple[Job, OSError]] = field(default_factory=list)
    touched: list[str] = field(default_factory=list)  # the folders that were moved, by both names
    replaced: list[str] = field(default_factory=list)  # those that were set aside, and that no video took up


def match_folders(out: Path, identified: Sequence[tuple[Job, str]], orphans: Sequence[str]) -> Matching:
    """Bring each video, given with its content, and its earlier results together."""
    result, seeking = Matching(), []
    with locked(out / LOCK_NAME):
        for job, content in identified:
            try:
                folder, record = find_folder(out, job.video, job.folder)
                if record and record.has_results and record.content in (None, content):
                    result.jobs.append(replace(job, folder=folder))
                    continue
                if record:
                    result.touched.append(folder)
                    result.replaced += _vacate(out, folder, job.video.name)
                seeking.append((job, content))
            except OSError as error:
                result.errors.append((job, error))
        result.touched += result.replaced
        by_content: dict[str | None, list[str]] = defaultdict(list)
        for folder in (*orphans, *result.replaced):
            record = read_record(out / folder)  # another run may have given it to a video since
            if record and (record.is_replaced or is_url(record.source) or is_missing(record.source)):
                by_content[record.content].append(folder)
        # Among copies, one that has kept its name chooses first.
        seeking.sort(key=lambda seeker: seeker[0].video.name not in by_content[seeker[1]])
        for job, content in seeking:
            try:
                if folders := by_content[content]:
                    old = folders.pop(folders.index(job.video.name) if job.video.name in folders else 0)
                    job = replace(job, folder=_follow(out, old, job.video))
                    result.touched += [old, job.folder]
                result.jobs.append(job)
            except OSError as error:
                result.errors.append((job, error))
    unclaimed = {folder for folders in by_content.values() for folder in folders}
    result.replaced = [folder for folder in result.replaced if folder in unclaimed]
    return result


def _vacate(out: Path, folder: str, name: str) -> list[str]:
    """Make room for other footage. Returns where the results went, unless there was only an error."""
    path = out / folder
    with locked(path / LOCK_NAME):
        record = read_record(path)
        assert record is not None
        record.discard(path, [ERROR_NAME])
        if not record.has_results:
            record = Record(source=record.source)
            record.write(path)
            return []
        record.is_replaced, record.row = True, record.row_before_failure or record.row
        record.put(path, {PATHS_NAME: paths_script({})})  # or its page would play the other footage
        aside = next(each for each in _names(out, name, "earlier") if not os.path.lexists(out / each))
        _move(out, folder, aside, record)
    return [aside]


def _follow(out: Path, old: str, video: FoundVideo) -> str:
    """Give the results in `old` to this video, under its own name."""
    with locked(out / old / LOCK_NAME):
        record = read_record(out / old)
        assert record is not None
        new = next(
            each for each in _names(out, video.name) if each == old or _clear(out / each, video.source)
        )
        record.source, record.is_replaced = video.source, False
        record.stamp = record.failure_key = None
        if record.row:
            record.row = record.row.model_copy(update={"path": video.source})
        _move(out, old, new, record)
    return new


def _move(out: Path, old: str, new: str, record: Record) -> None:
    if new != old:
        (out / new).parent.mkdir(parents=True, exist_ok=True)
        (out / old).rename(out / new)
        with suppress(OSError):
            for parent in Path(old).parents[:-1]:
                (out / parent).rmdir()
    record.row = record.row and record.row.model_copy(update={"folder": new})
    record.write(out / new)


def _clear(path: Path, source: str) -> bool:
    """Remove a folder that holds nothing, or only this source's claim. False if it holds more."""
    record = read_record(path)
    if not _is_free(path, *[RECORD_NAME] * bool(record and record.belongs_to(source))):
        return False
    if path.is_dir():
        for entry in path.iterdir():
            entry.unlink()
        path.rmdir()
    return True


def _is_free(path: Path, *ignored: str) -> bool:
    if not os.path.lexists(path):
        return True
    try:
        return all(
            entry.match(UNFINISHED_PATTERN) or entry.name in (LOCK_NAME, *ignored) for entry in path.iterdir()
        )
    except OSError:
        return False


def _names(out: Path, name: str, label: str = "") -> Iterator[str]:
    """The folders that a video of this name may have, best first: a.mp4, a.mp4 (2), and so on."""
    parts = ["_" if part in (".", "..") else part for part in name.split("/") if part] or ["video"]
    if len(parts) > _MOST_LEVELS or len(name.encode()) > _PATH_BYTES:
        parts = [f"{_fitted(parts[0])[:40]}~{key_of(parts[:-1])[:8]}", parts[-1]]
    parent = ""
    for part in parts[:-1]:
        parent = next(each for each in _numbered(parent, part) if _can_hold_folders(out / each)) + "/"
    return _numbered(parent, parts[-1], label)


def _numbered(parent: str, part: str, label: str = "") -> Iterator[str]:
    for number in count(1):
        words = f"{label} {number if number > 1 else ''}".strip()
        folder = parent + _fitted(part, f" ({words})" * bool(words))
        if folder.lower() not in _TOP_NAMES:
            yield folder


def _fitted(part: str, ending: str = "") -> str:
    """A name that is too long is cut, and a hash keeps it apart from others that begin alike."""
    if len((part + ending).encode()) <= _NAME_BYTES:
        return part + ending
    ending = f"~{key_of(part)[:8]}{ending}"
    return part.encode()[: _NAME_BYTES - len(ending)].decode(errors="ignore") + ending


def _can_hold_folders(path: Path) -> bool:
    return not os.path.lexists(path) or (os.path.isdir(path) and not os.path.lexists(path / RECORD_NAME))  # noqa: PTH112
