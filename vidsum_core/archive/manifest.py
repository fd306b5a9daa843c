"""manifest.parquet and index.html: a row for every video that any run has put in the output folder."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from vidsum_core.base.atomic import atomic_path, write_atomically
from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.base.heartbeat import locked
from vidsum_core.outputs.record import LOCK_NAME, Row, read_record, sweep

FORMAT_VERSION = 1
MANIFEST_NAME, PAGE_NAME = "manifest.parquet", "index.html"
_VERSION_TAG = b"vidsum_format_version"
_PAGE_MARK = b'<meta name="generator" content="vidsum">'
_SCHEMA = pa.schema(
    [(name, pa.float64() if name.endswith("_seconds") else pa.string()) for name in Row.model_fields],
    metadata={_VERSION_TAG: str(FORMAT_VERSION)},
)


def read_manifest(out: Path) -> dict[str, Row]:
    """By folder. Refuses an output folder whose manifest or page is somebody else's."""
    page, path = out / PAGE_NAME, out / MANIFEST_NAME
    if page.exists():
        with page.open("rb") as file:
            if _PAGE_MARK not in file.read(500):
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


def update_manifest(out: Path, touched: Mapping[str, Row | None]) -> None:
    """Bring the touched folders' rows up to date, and keep the rest.

    A folder's record has the last word, since another run may have been there since. The row given
    here stands in where no record could be written.
    """
    from vidsum_core.outputs.pages.archive_page import archive_page  # a run with nothing new needs no Jinja

    with locked(out / LOCK_NAME):
        sweep(out)
        rows = read_manifest(out)
        for folder, reported in touched.items():
            record = read_record(out / folder)
            unwritten = reported if reported and reported.status == "failed" else None
            if row := unwritten or (record and record.row):
                rows[folder] = row
            else:
                rows.pop(folder, None)
        ordered = [rows[folder] for folder in sorted(rows)]
        table = pa.table({name: [getattr(row, name) for row in ordered] for name in _SCHEMA.names}, _SCHEMA)
        write_atomically(out / PAGE_NAME, archive_page(ordered))
        with atomic_path(out / MANIFEST_NAME) as unfinished:
            pq.write_table(table, unfinished)
