"""Holding the manifest against the disk, where the user deletes, moves and restores things between runs."""

import os
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from vidsum_core.archive.discovery import Search
from vidsum_core.archive.manifest import MANIFEST_NAME, has_listed_results, listed_row
from vidsum_core.base.urls import escaped, is_missing, is_url, without_credentials
from vidsum_core.outputs.record import Record, Row, read_record


def unlisted_rows(out: Path, listed: Container[str]) -> dict[str, Row]:
    """Results that the manifest lacks: all of them, if it is lost. Listed folders are not opened."""
    rows, waiting = {}, _subfolders(out, "")
    while waiting:
        folder = waiting.pop()
        if folder in listed or os.path.lexists(out / folder / MANIFEST_NAME):  # another output folder
            continue
        if (record := read_record(out / folder)) is None:
            waiting += _subfolders(out, folder + "/")
        elif not _is_users_copy(out, folder, record) and (row := listed_row(folder, record, False)):
            rows[folder] = row
    return rows


def unvisited_rows(
    out: Path, rows: Mapping[str, Row], found: Search, urls: Sequence[str]
) -> dict[str, Row | None]:
    """What is true now of the rows that no video of this run has. None if the results have been deleted."""
    sources = {video.source for video in found.videos}
    searched = tuple(without_credentials(url).rstrip("/") + "/" for url in urls)

    def is_gone(source: str, was_gone: bool) -> bool:
        if not is_url(source):
            return is_missing(source)
        if source.startswith(searched):
            return source not in sources and source not in found.unwanted
        return was_gone and source not in sources

    def now(row: Row) -> Row | None:
        if not has_listed_results(out, row):
            return None
        gone = is_gone(row.path, row.source_gone)
        if gone == row.source_gone and row.content and row.path not in sources:
            return row  # as it was, so its record need not be read
        record = read_record(out / row.folder)
        return listed_row(row.folder, record, is_gone(record.source, row.source_gone)) if record else None

    return {folder: now(row) for folder, row in rows.items()}


def _subfolders(out: Path, prefix: str) -> list[str]:
    with suppress(OSError), os.scandir(out / prefix) as entries:
        return [
            prefix + entry.name
            for entry in entries
            if entry.is_dir(follow_symlinks=False)
            and entry.name == escaped(entry.name)
            and entry.name[0] != "."
        ]
    return []


def _is_users_copy(out: Path, folder: str, record: Record) -> bool:
    """Of results that are still in their own folder, and so not for vidsum to list or to update."""
    original = record.row and record.row.folder != folder and read_record(out / record.row.folder)
    return bool(original and original.content == record.content)
