"""Tables as spreadsheets save them: any usual separator, a title above the header, columns in any order."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import natural_order

_LARGEST_FILE_BYTES = 128 * 2**20
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
_PROBLEMS_SHOWN = 200  # more than that are one mistake, made in every row
_UNIT = re.compile(r"\(.*\)|\[.*\]|[\W_]+(in[\W_]+)?(s|secs?|seconds)$")
_OTHER_UNIT = re.compile(r"[(\[]\s*(ms|millis\w*|min\w*|h|hours?|frames?)\s*[)\]]")

# Other words for a column, in lower case and without spaces.
Columns = Mapping[str, Collection[str]]
VIDEO_WORDS = ("videoname", "videoid", "videofile", "videopath", "file", "filename", "path", "clip", "source")
ANNOTATOR_WORDS = ("user", "userid", "rater", "labeller", "labeler", "annotatorid")


@dataclass(frozen=True)
class TableRow:
    place: str  # "labels.csv line 7"
    cells: Mapping[str, str]  # by column, empty where the file lacks an optional one
    cell_count: int


def read_text(path: Path) -> str:
    if not path.is_file():
        raise VidsumError(f"there is no file {path}")
    if path.stat().st_size > _LARGEST_FILE_BYTES:
        raise VidsumError(f"{path} is larger than {_LARGEST_FILE_BYTES >> 20} MiB, the limit for a text file")
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise VidsumError(f"{path} is not text: save it as CSV UTF-8")
    return str(text)


def read_table(
    path: Path, columns: Columns, required: Collection[str], refuse: Callable[[list[str]], None] | None = None
) -> list[TableRow] | None:
    """The rows below the header, or None if no row names the required columns. Broken rows go to `refuse`."""
    text = read_text(path)
    for separator in _SEPARATORS:
        records = _records(text, separator, path)
        for line, header in islice(records, _ROWS_ABOVE_HEADER):
            named = [_column_named(cell, columns) for cell in header]
            if set(required) <= set(named):
                positions = _positions(header, named, f"{path.name} line {line}")
                rows, problems = _rows(records, header, positions, columns, path)
                (refuse or refuse_rows)(problems)
                return rows
    return None


def refuse_rows(problems: Sequence[str]) -> None:
    """Name the bad rows together, so that one round of corrections is enough."""
    if len(problems) == 1:
        raise VidsumError(problems[0])
    if problems:
        problems = sorted(problems, key=lambda problem: natural_order(problem.partition(": ")[0]))
        more = [f"and {len(problems) - _PROBLEMS_SHOWN} more"] if len(problems) > _PROBLEMS_SHOWN else []
        raise VidsumError(
            "\n  ".join([f"{len(problems)} rows need correcting:", *problems[:_PROBLEMS_SHOWN], *more])
        )


def _records(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip().strip("\ufeff\u200b") for cell in record]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise VidsumError(f"{path.name} line {line}: {error}; look for a quote that is not closed") from None


def _column_named(heading: str, columns: Columns) -> str | None:
    word = _word(heading)
    return next((name for name, others in columns.items() if word == name or word in others), None)


def _word(heading: str) -> str:
    return re.sub(r"[\W_]", "", _UNIT.sub("", heading.casefold()))


def _positions(header: list[str], named: list[str | None], place: str) -> dict[str, int]:
    positions = {}
    for name in filter(None, named):
        found = [index for index, other in enumerate(named) if other == name]
        found = [index for index in found if _word(header[index]) == name] or found
        if len(found) > 1:
            raise VidsumError(f"{place}: {len(found)} columns could be {name}: rename all but one")
        if _OTHER_UNIT.search(header[found[0]].casefold()):
            raise VidsumError(f"{place}: {header[found[0]]!r} should be in seconds or clock times")
        positions[name] = found[0]
    return positions


def _rows(
    records: Iterator[tuple[int, list[str]]],
    header: list[str],
    positions: Mapping[str, int],
    columns: Columns,
    path: Path,
) -> tuple[list[TableRow], list[str]]:
    rows, problems = [], []
    for line, record in records:
        place = f"{path.name} line {line}"
        if record == header or _is_remark(record):  # a header repeats where files were joined
            continue
        if any(record[len(header) :]):
            problems.append(f"{place}: it has more cells than the header; quote a cell that holds a comma")
            continue
        if any("\n" in cell and cell.count(",") + cell.count(";") > len(header) for cell in record):
            problems.append(f"{place}: a quote is not closed, so the rows below run into this one")
            continue
        padded = record + [""] * len(header)
        cells = {name: _unguarded(padded[positions[name]]) if name in positions else "" for name in columns}
        rows.append(TableRow(place, cells, len(record)))
    return rows, problems


def _is_remark(record: list[str]) -> bool:
    """A comment, or a row of totals."""
    if record[0].startswith("#"):
        return not any(cell[:1].isdigit() for cell in record[1:])
    return record[0].casefold().rstrip(":") in ("total", "totals", "grand total", "sum", "average")


def _unguarded(cell: str) -> str:
    """Writers put an apostrophe before what a spreadsheet would take for a formula."""
    return re.sub(r"^'(?=[=+\-@\t\r])", "", cell)
