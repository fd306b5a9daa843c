"""The store's size, and pruning it."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from vidsum_core.atomic import UNFINISHED_PATTERN
from vidsum_core.features.store import read_seen_path
from vidsum_core.options import Options
from vidsum_core.settings import FeatureOptions
from vidsum_core.video.source import SourceFile, Stamp, is_url

_KINDS = ("features", "stills", "derived", "locks")
_ENTRY_NAME = re.compile(r"[0-9a-f]{32}\.(parquet|zip|lock|[\w-]+\.npz)")
_DAY_SECONDS = 86_400


class StoreOptions(Options):
    store: Path | None = FeatureOptions.model_fields["store"]  # type: ignore[assignment]
    prune: bool = Field(
        False, description="Delete the entries of videos that are gone from their folder, or have changed."
    )
    older_than_days: float | None = Field(
        None, ge=0, description="With --prune, also delete entries older than this."
    )
    dry_run: bool = Field(False, description="With --prune, only tell what would go.")

    @model_validator(mode="after")
    def _prunes(self) -> Self:
        if self.older_than_days is not None and not self.prune:
            raise ValueError("--older-than-days chooses what --prune deletes: add --prune")
        if self.store and not self.store.expanduser().is_dir():
            raise ValueError(f"there is no store {self.store}: check the path")
        return self


def usage_by_space(store: Path) -> dict[str, tuple[int, int]]:
    """Videos and bytes."""
    videos, sizes = Counter[str](), Counter[str]()
    for path in _entry_files(store):
        videos[path.parent.name] += path.suffix == ".parquet"
        sizes[path.parent.name] += path.stat().st_size
    return {space: (videos[space], sizes[space]) for space in sorted(sizes) if videos[space]}


def prunable_files(store: Path, older_than_days: float | None) -> list[Path]:
    now, live, doomed = time.time(), set(), []
    for path in store.glob("paths/*/*.json"):
        seen = read_seen_path(path)
        if seen and _may_still_hold(seen.source, seen.stamp):
            live.add(seen.content)
        elif seen:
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
