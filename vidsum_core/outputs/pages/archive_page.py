"""DIR/index.html: every video of an output folder.

The page holds the rows as data and builds the cards of one screenful at a time.
"""

import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence

from vidsum_core.base.text import duration, natural_order
from vidsum_core.outputs.pages.private_paths import paths_script, without_folders
from vidsum_core.outputs.pages.templating import fill
from vidsum_core.outputs.record import PATHS_NAME, Row

_FIGURE = re.compile(r"(?<![\w.-])\d+(?:[.:,]\d+)*")


def archive_files(rows: Iterable[Row]) -> dict[str, bytes]:
    """The page, and beside it the sources' paths, which the page itself does not hold."""
    ordered = _ordered(rows)
    return {PATHS_NAME: paths_script(_paths(ordered)), "index.html": _page(ordered, (), {}).encode()}


def served_archive_page(
    rows: Iterable[Row], marked: Container[str | None], reels: Sequence[str], api: str
) -> str:
    """For `vidsum open`. `marked` holds the contents that have marks."""
    ordered = _ordered(rows)
    return _page(ordered, marked, {"api": api, "reels": reels, **_paths(ordered)})


def _ordered(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: natural_order(row.folder.casefold()))


def _page(ordered: list[Row], marked: Container[str | None], served: Mapping[str, object]) -> str:
    summarized = [row for row in ordered if row.status != "failed"]
    seconds_in = sum(row.duration_seconds or 0 for row in summarized)
    seconds_out = sum(row.summary_seconds or 0 for row in summarized)
    reasons: dict[str, int] = {}
    folders = {row.path: row.folder for row in ordered if not row.source_gone}
    videos = [_video(row, folders, reasons, row.content in marked) for row in ordered]
    return fill(
        "archive.html",
        total=len(ordered),
        statuses=Counter(row.status for row in ordered),
        amount_in=duration(seconds_in).split(),
        amount_out=duration(seconds_out).split(),
        share=seconds_out / seconds_in if seconds_in else None,
        models=sorted({without_folders(row.model) for row in summarized if row.model}),
        gone=sum(row.source_gone for row in ordered),
        marked=sum(row.content in marked for row in ordered),
        has_activity=any(row.active_seconds is not None for row in summarized),
        still=sum(map(_is_still, summarized)),
        data={"reasons": list(reasons), "videos": videos, **served},
    )


def _is_still(row: Row) -> bool:
    """Nothing happens in it."""
    return row.active_seconds == 0 and not row.speech_seconds


def _video(row: Row, folders: dict[str, str], reasons: dict[str, int], is_marked: bool) -> list[object]:
    """A row as archive.js unpacks it. What few videos have comes last, and only if they have it."""
    lengths = (round(seconds or 0, 3) for seconds in (row.duration_seconds, row.summary_seconds))
    active = None if row.active_seconds is None else round(row.active_seconds, 3)
    rare: dict[str, object] = {
        "gone": row.source_gone,
        "still": _is_still(row),
        "marked": is_marked,
        "copyOf": folders.get(row.duplicate_of or ""),
    }
    rare = {name: value for name, value in rare.items() if value}
    if row.error:
        rare["error"] = without_folders(row.error, row.path)
        rare["reason"] = reasons.setdefault(without_folders(_reason(row.error, row.path)), len(reasons))
    return [row.folder, row.status, *lengths, active, *[rare] * bool(rare)]


def _paths(ordered: list[Row]) -> dict[str, object]:
    """Most paths are a shared root and the folder. A path that holds other footage now is left out."""
    roots: dict[str, int] = {}
    current = {row.path for row in ordered if not row.source_gone}
    paths = {
        row.folder: row.path
        if (root := row.path.removesuffix(row.folder)) == row.path
        else roots.setdefault(root, len(roots))
        for row in ordered
        if not (row.source_gone and row.path in current)
    }
    return {"roots": list(roots), "paths": list(paths.items())}


def _reason(error: str, path: str) -> str:
    """The error without what is particular to one file, so that like failures count together."""
    name = re.escape(path.rpartition(os.sep)[2])
    return _FIGURE.sub("N", re.sub(rf"(?<!\w){name}(?!\w)", "the file", error.replace(path, "the file")))
