"""The store's size, and pruning it."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vidsum_core.base.atomic import UNFINISHED_PATTERN
from vidsum_core.base.urls import escaped, is_missing, local_path
from vidsum_core.media.source import SourceFile
from vidsum_core.store.store import SeenPath, Store

_KINDS = ("features", "stills", "derived", "locks")
_ENTRY_NAME = re.compile(r"[0-9a-f]{32}\.(parquet|zip|lock|[\w-]+\.npz)")
_DAY_SECONDS = 86_400


def usage_by_space(store: Path) -> dict[str, tuple[int, int]]:
    """Videos and bytes."""
    videos, sizes = Counter[str](), Counter[str]()
    for path in _entry_files(store):
        videos[path.parent.name] += path.suffix == ".parquet"
        sizes[path.parent.name] += path.stat().st_size
    return {space: (videos[space], sizes[space]) for space in sorted(sizes) if videos[space]}


def prunable_files(store: Path, older_than_days: float | None) -> list[Path]:
    now, live, doomed = time.time(), set(), []
    seen_paths = list(Store(store).seen_paths())
    current = {seen.source for _, seen in seen_paths if seen.is_current()}
    in_doubt = [seen for _, seen in seen_paths if seen.source not in current]
    nearby = _contents_near(in_doubt, current)
    for path, seen in seen_paths:
        if seen.source in current or seen.content in nearby or _is_out_of_reach(seen.source, path):
            live.add(seen.content)
        else:
            doomed.append(path)
    oldest = float("-inf") if older_than_days is None else now - older_than_days * _DAY_SECONDS
    for path in _entry_files(store):
        if path.name[:32] not in live or path.stat().st_mtime < oldest:
            doomed.append(path)
    if doomed:  # the indexes hold copies of what goes, and the next search makes them again
        doomed += [path for path in store.glob("indexes/**/*") if path.is_file() and path.suffix != ".lock"]
    # What killed runs left behind. Anything newer may belong to a run under way.
    for pattern in (f"*/*/{UNFINISHED_PATTERN}", "running/*/*.note", "running/*/*.share"):
        doomed += [path for path in store.glob(pattern) if path.stat().st_mtime < now - _DAY_SECONDS]
    return doomed


def _contents_near(videos: list[SeenPath], known: set[str]) -> set[str]:
    """A video may only have been touched, or renamed since the last run. So the files of its size are hashed
    that lie in its folder, the one above, or up to two levels below that."""
    sizes, contents = {seen.stamp.size_bytes for seen in videos}, set()
    level = {local_path(seen.source).parent.parent for seen in videos}
    searched: set[Path] = set()
    for _ in range(3):
        entries = [entry for folder in level for entry in _visible(folder)]
        level = {Path(entry.path) for entry in entries if os.path.isdir(entry)}  # noqa: PTH112 - never raises
        searched |= {Path(entry.path) for entry in entries}
    for path in searched:
        with suppress(OSError):
            if path.is_file() and path.stat().st_size in sizes and escaped(str(path)) not in known:
                contents.add(SourceFile(str(path)).content_hash())
    return contents


def _is_out_of_reach(source: str, seen_file: Path) -> bool:
    """Analysis is dear, so doubt keeps it: a drive that is not mounted is not a deleted video.

    Its mount point is missing, or empty, or older than the video's last sighting. A deletion changes a folder.
    """
    file = local_path(source)
    if not is_missing(source):
        return not os.access(file, os.R_OK)
    return not _visible(file.parent) or file.parent.stat().st_mtime_ns < seen_file.stat().st_mtime_ns


def _visible(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError):
        return [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    return []


def _entry_files(store: Path) -> Iterator[Path]:
    for kind in _KINDS:
        yield from (path for path in store.glob(f"{kind}/*/*") if _ENTRY_NAME.fullmatch(path.name))
