"""manifest.parquet and index.html: a row for every video that any run has put in the output folder."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from vidsum_core.base.atomic import atomic_path, write_atomically
from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.urls import is_missing
from vidsum_core.outputs.ledger import Ledger, Written
from vidsum_core.outputs.record import ERROR_NAME, LOCK_NAME, SUMMARY_NAME, Record, Row, read_record, sweep

FORMAT_VERSION = 1
MANIFEST_NAME, PAGE_NAME = "manifest.parquet", "index.html"
_VERSION_TAG = b"vidsum_format_version"
_PAGE_MARK = b'<meta name="generator" content="vidsum">'
_LEDGER_NAME = ".vidsum-files.json"
_SCHEMA = pa.schema(
    [
        (
            name,
            pa.float64()
            if name.endswith("_seconds")
            else pa.bool_()
            if field.annotation is bool
            else pa.string(),
        )
        for name, field in Row.model_fields.items()
    ],
    metadata={_VERSION_TAG: str(FORMAT_VERSION)},
)


class TopLedger(Ledger):
    """Of the files at the top of the output folder."""

    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, out: Path) -> Self:
        try:
            ledger = cls.model_validate_json((out / _LEDGER_NAME).read_bytes())
        except (FileNotFoundError, ValueError):  # the first release kept none, and marked its page instead
            return cls(files={PAGE_NAME: Written.of(out / PAGE_NAME)} if (out / PAGE_NAME).exists() else {})
        check_format_version(ledger.format_version, FORMAT_VERSION, out / _LEDGER_NAME)
        return ledger

    def write(self, folder: Path) -> None:
        write_atomically(folder / _LEDGER_NAME, self.model_dump_json())


def read_manifest(out: Path) -> dict[str, Row]:
    """By folder. Refuses an output folder whose manifest or page is somebody else's."""
    page, path = out / PAGE_NAME, out / MANIFEST_NAME
    if page.exists() and not _is_marked(page):
        raise VidsumError(f"{page} was not written by vidsum: move it, or choose another --out")
    if not path.exists():
        return {}
    try:
        with pq.ParquetFile(path) as manifest:
            check_format_version(int(manifest.metadata.metadata[_VERSION_TAG]), FORMAT_VERSION, path)
            batches = manifest.iter_batches(4096, use_threads=False)
            return {fields["folder"]: Row(**fields) for batch in batches for fields in batch.to_pylist()}
    except (OSError, ValueError, KeyError, TypeError):
        raise VidsumError(
            f"{path} is damaged, or was not written by vidsum: move it away, and run again"
        ) from None


def listed_row(folder: str, record: Record, is_gone: bool) -> Row | None:
    """The record's row as the manifest shows it, but for `duplicate_of`, which depends on the other rows."""
    is_gone = is_gone or record.is_replaced
    row = (is_gone and record.row_before_failure) or record.row
    return row and row.model_copy(
        update={"folder": folder, "content": record.content, "source_gone": is_gone}
    )


def has_listed_results(out: Path, row: Row) -> bool:
    return os.path.lexists(f"{out}/{row.folder}/{ERROR_NAME if row.status == 'failed' else SUMMARY_NAME}")


def update_manifest(out: Path, touched: Mapping[str, Row | None]) -> list[str]:
    """Bring the touched folders' rows up to date, and keep the rest. Returns the files that had to make way.

    A folder's record has the last word, since another run may have been there since. The row given here
    tells what no record does: a failure that could not be written, or a remote source that is gone.
    """
    from vidsum_core.outputs.pages.archive_page import archive_files  # a run with nothing new needs no Jinja

    with locked(out / LOCK_NAME):
        sweep(out)
        rows = read_manifest(out)
        for folder, reported in touched.items():
            record = read_record(out / folder)
            is_gone = bool(reported and reported.source_gone) or bool(record and is_missing(record.source))
            row = record and listed_row(folder, record, is_gone)
            if (
                reported
                and reported.status == "failed"
                and not (row and row.error == reported.error)
                and not is_gone
            ):
                rows[folder] = reported
            elif row and has_listed_results(out, row):
                rows[folder] = row
            else:
                rows.pop(folder, None)
        ordered = _with_duplicates([rows[folder] for folder in sorted(rows)])
        table = pa.table({name: [getattr(row, name) for row in ordered] for name in _SCHEMA.names}, _SCHEMA)
        made_way = TopLedger.read(out).put(out, archive_files(ordered))
        with atomic_path(out / MANIFEST_NAME) as unfinished:
            pq.write_table(table, unfinished)
    return made_way


def _with_duplicates(rows: list[Row]) -> list[Row]:
    """Of exact copies, the one with the shortest path is the original, since copies get longer names."""
    copies = [row for row in rows if row.content and not row.source_gone and row.status != "failed"]
    originals: dict[str | None, str] = {}
    for row in sorted(copies, key=lambda row: len(row.path)):
        originals.setdefault(row.content, row.path)
    original_of = {row.folder: originals[row.content] for row in copies if originals[row.content] != row.path}
    return [
        row
        if row.duplicate_of == (original := original_of.get(row.folder))
        else row.model_copy(update={"duplicate_of": original})
        for row in rows
    ]


def _is_marked(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return _PAGE_MARK in file.read(500)
