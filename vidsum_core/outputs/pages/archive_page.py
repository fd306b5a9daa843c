"""DIR/index.html: every video of an output folder.

The page holds the rows as data and builds the cards of one screenful at a time.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable

from vidsum_core.base.text import duration, natural_order
from vidsum_core.outputs.pages.templating import fill
from vidsum_core.outputs.record import Row

_FIGURE = re.compile(r"(?<![\w.-])\d+(?:[.:,]\d+)*")


def archive_page(rows: Iterable[Row]) -> str:
    ordered = sorted(rows, key=lambda row: natural_order(row.folder.casefold()))
    summarized = [row for row in ordered if row.status != "failed"]
    seconds_in = sum(row.duration_seconds or 0 for row in summarized)
    seconds_out = sum(row.summary_seconds or 0 for row in summarized)
    roots: dict[str, int] = {}
    reasons: dict[str, int] = {}
    videos = [_video(row, roots, reasons) for row in ordered]
    return fill(
        "archive.html",
        total=len(ordered),
        statuses=Counter(row.status for row in ordered),
        amount_in=duration(seconds_in).split(),
        amount_out=duration(seconds_out).split(),
        share=seconds_out / seconds_in if seconds_in else None,
        models=sorted({row.model for row in summarized if row.model}),
        data={"roots": list(roots), "reasons": list(reasons), "videos": videos},
    )


def _video(row: Row, roots: dict[str, int], reasons: dict[str, int]) -> list[object]:
    """A row as archive.js unpacks it. Most paths are a shared root and the folder, which halves the page."""
    root = row.path.removesuffix(row.folder)
    path = row.path if root == row.path else roots.setdefault(root, len(roots))
    lengths = (round(seconds or 0, 3) for seconds in (row.duration_seconds, row.summary_seconds))
    video: list[object] = [row.folder, path, row.status, *lengths]
    if row.error:
        video += [row.error, reasons.setdefault(_reason(row.error, row.path), len(reasons))]
    return video


def _reason(error: str, path: str) -> str:
    """The error without what is particular to one file, so that like failures count together."""
    name = re.escape(path.rpartition(os.sep)[2])
    return _FIGURE.sub("N", re.sub(rf"(?<!\w){name}(?!\w)", "the file", error.replace(path, "the file")))
