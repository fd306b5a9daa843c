"""The store's size, and pruning it."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from vidsum_core.base.atomic import UNFINISHED_PATTERN
from vidsum_core.base.urls import is_url
from vidsum_core.media.source import SourceFile, Stamp
from vidsum_core.store.store import Store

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
    for path, seen in Store(store).seen_paths():
        if _may_still_hold(seen.source, seen.stamp):
            live.add(seen.content)
        else:
            doomed.append(path)
    oldest = float("-inf") if older_than_days is None else now - older_than_days * _DAY_SECONDS
    for path in _entry_files(store):
        if path.name[:32] not in live or path.stat().st_mtime < oldest:
            doomed.append(path)
    # What killed runs left behind. Anything newer may belong to a run under way.
    for pattern in (f"*/*/{UNFINISHED_PATTERN}", "running/*/*.note", "running/*/*.share"):
        doomed += [path for path in store.glob(pattern) if path.stat().st_mtime < now - _DAY_SECONDS]
    return doomed


def _may_still_hold(source: str, stamp: Stamp) -> bool:
    """Analysis is dear, so doubt keeps it: a drive that is not mounted is not a deleted video."""
    if is_url(source):
        return True
    try:
        now = SourceFile(source).stamp()
    except FileNotFoundError:
        # A name that is not UTF-8 cannot be looked up.
        return not Path(source).parent.exists() or "\\x" in source
    except OSError:
        return True
    return now.size_bytes == stamp.size_bytes


def _entry_files(store: Path) -> Iterator[Path]:
    for kind in _KINDS:
        yield from (path for path in store.glob(f"{kind}/*/*") if _ENTRY_NAME.fullmatch(path.name))
