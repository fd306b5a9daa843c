"""Users' own labels: a table of `video,start,end,score`, with an optional annotator."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.cells import VERDICTS, NumberStyle
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.table import ANNOTATOR_WORDS, VIDEO_WORDS, TableRow, read_table, refuse_rows
from vidsum_core.base.text import natural_order
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.record import SUMMARY_NAME

_COLUMNS = {
    "video": VIDEO_WORDS,
    "start": ("starttime", "startseconds", "begin", "from", "in"),
    "end": ("endtime", "endseconds", "stop", "to", "out"),
    "score": ("rating", "importance", "label", "keep"),
    "annotator": ANNOTATOR_WORDS,
}
_REQUIRED = ("video", "start", "end", "score")
_SAVED_BY_A_PAGE = re.compile(r"labels-\d{4}-\d\d-\d\dT\d{6}Z-")
_MOST_ANNOTATORS = 200
_OVERRUN_SECONDS = 2.0  # people round up, and players show the length of the sound


@dataclass(frozen=True)
class Label:
    video: str
    start_seconds: float
    end_seconds: float
    score: float
    annotator: str
    place: str  # "labels.csv line 7"
    is_verdict: bool = False  # keep or drop, as 1 or 0, and no point on the user's own scale
    file_number: int = 0  # a later file overrides an earlier one

    def precedence(self) -> tuple[int, float]:
        """Where rows overlap, the later file wins, and within a file the shorter row."""
        return self.file_number, self.start_seconds - self.end_seconds


@dataclass
class LabelFiles:
    """All that could be read of some files, and all that could not, so that one round of corrections is enough."""

    labels: list[Label] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    places: dict[str, str] = field(default_factory=dict)  # where each video is first named, in a bad row too

    @classmethod
    def read(cls, paths: Iterable[str | Path]) -> Self:
        """Files, or folders of .csv and .tsv files. A row with no score is no label."""
        found = cls()
        for number, file in enumerate(file for path in paths for file in _files_in(Path(path))):
            try:
                found.labels += [replace(label, file_number=number) for label in found._labels_of(file)]
            except VidsumError as error:
                found.problems.append(str(error))
        return found

    def _labels_of(self, path: Path) -> list[Label]:
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            raise VidsumError(f"{path} is a workbook: save the sheet as CSV")
        rows = read_table(path, _COLUMNS, _REQUIRED, self.problems.extend)
        if rows is None:
            raise VidsumError(
                f"{path} has no header that names the columns: add the row video,start,end,score"
            )
        style = NumberStyle(row.cells[column] for row in rows for column in ("start", "end", "score"))
        labels = []
        for row in rows:
            if row.cells["video"] and row.cells["score"]:
                self.places.setdefault(row.cells["video"], row.place)
            try:
                labels += _labels_in(row, style)
            except VidsumError as error:
                self.problems.append(f"{row.place}: {error}")
        # Only 1s are the lowest rating, unless a page saved them.
        scores = {label.score for label in labels}
        if scores <= {0, 1} and (0 in scores or _SAVED_BY_A_PAGE.match(path.name)):
            return [replace(label, is_verdict=True) for label in labels]
        return labels


def read_labels(path: str | Path) -> list[Label]:
    found = LabelFiles.read([path])
    refuse_rows(found.problems)
    return found.labels


def _files_in(path: Path) -> list[Path]:
    """Not hidden ones, such as an editor's backups, and not vidsum's own tables of parts."""
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in path.rglob("*")
        if file.suffix.lower() in (".csv", ".tsv")
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and not _is_table_of_parts(file)
    ]
    return sorted(files, key=lambda file: natural_order(str(file.with_suffix(""))))  # labels, then labels (1)


def _is_table_of_parts(file: Path) -> bool:
    """Of a summary, or of a reel."""
    with file.open("rb") as table:
        is_as_written = table.read(100).startswith(
            b"video,part,start_seconds,end_seconds,score,summary_start"
        )
    return is_as_written or (file.name.endswith("summary.csv") and file.with_name(SUMMARY_NAME).exists())


def on_one_scale(labels: Sequence[Label]) -> list[Label]:
    """Beside ratings such as 1 to 5, keep and drop stand for the best and the worst of them."""
    ratings = {label.score for label in labels if not label.is_verdict}
    if all(0 <= rating <= 1 for rating in ratings):
        return list(labels)
    ends = ratings if len(ratings) > 1 else {0, *ratings}
    drop, keep = min(ends), max(ends)
    return [
        replace(label, score=keep if label.score else drop) if label.is_verdict else label for label in labels
    ]


def score_range(scores: Sequence[float]) -> tuple[float, float]:
    """The scores that become 0 and 1."""
    low, high = min(scores), max(scores)
    if low == high:
        raise VidsumError(
            f"every label has score {low:g}, which ranks nothing: label some dull stretches too, "
            "or give all the rest a score with --rest-score"
        )
    return (0.0, 1.0) if low >= 0 and high <= 1 else (low, high)


def misplaced(labels: Sequence[Label], duration_seconds: float, frame_rate: float) -> list[str]:
    """What is wrong with each label that does not fit its video."""
    problems = []
    for label in labels:
        if label.start_seconds >= duration_seconds or label.end_seconds > duration_seconds + _OVERRUN_SECONDS:
            # A spreadsheet takes 1:30 for an hour and a half, and saves it as 01:30:00.
            sixtyfold = label.end_seconds % 60 == 0 and label.end_seconds / 60 <= duration_seconds
            hint = "; if a spreadsheet took minutes for hours, write 1:30 as 0:01:30" if sixtyfold else ""
            problems.append(
                f"{label.place}: {label.start_seconds:g} to {label.end_seconds:g} s runs past the end of "
                f"{label.video}, which lasts {duration_seconds:.1f} s{hint}"
            )
        elif label.end_seconds < 1 and (label.end_seconds - label.start_seconds) * frame_rate < 0.5:
            problems.append(
                f"{label.place}: it is shorter than a frame; if these are fractions of a day, "
                "format the cells as times"
            )
    return problems


def past_declared_end(video: FoundVideo, labels: Sequence[Label]) -> list[str]:
    """True lengths are known only after the analysis. Before it, the header will do."""
    from vidsum_core.media.probe import probe  # a run with nothing new needs no decoder

    with suppress(VidsumError, OSError):
        info = probe(video.file)
        return misplaced(labels, info.declared_seconds or math.inf, float(info.frame_rate))
    return []


def between_samples(labels: Sequence[Label], times_seconds: NDArray[np.float64]) -> list[str]:
    """The rows that hold no sample."""
    spans = np.searchsorted(times_seconds, [(label.start_seconds, label.end_seconds) for label in labels])
    return [label.place for label, (first, end) in zip(labels, spans, strict=True) if first == end]


def frame_ratings(
    labels: Sequence[Label], frame_count: int, frame_rate: float
) -> tuple[NDArray[np.float32], list[str]]:
    """One video's scores as (annotators, frames), NaN where unlabelled, and the rows that overrode others.

    Where one annotator's rows overlap, the later file wins. Within a file, the shorter row is an exception
    to the longer, and of equals the later wins.
    """
    annotators = sorted({label.annotator.casefold() for label in labels})
    if len(annotators) > _MOST_ANNOTATORS:
        raise VidsumError(
            f"{labels[0].video} has {len(annotators)} annotators, and the limit is {_MOST_ANNOTATORS}"
        )
    ratings = np.full((len(annotators), frame_count), np.nan, np.float32)
    overriding = []
    for label in sorted(labels, key=Label.precedence):
        frames = slice(round(label.start_seconds * frame_rate), round(label.end_seconds * frame_rate))
        stretch = ratings[annotators.index(label.annotator.casefold()), frames]
        if (~np.isnan(stretch) & (stretch != np.float32(label.score))).any():
            overriding.append(label.place)
        stretch[:] = label.score
    return ratings, overriding


def _labels_in(row: TableRow, style: NumberStyle) -> list[Label]:
    cells = row.cells
    if not cells["score"]:
        if row.cell_count < len(_REQUIRED) and not (cells["start"] and cells["end"]):
            raise VidsumError("it has too few cells: a row needs video, start, end and score")
        return []
    values, problems = {}, [f"{column} is empty" for column in _REQUIRED if not cells[column]]
    for column in filter(cells.get, ("start", "end", "score")):
        try:
            values[column] = (
                style.score(cells[column]) if column == "score" else style.seconds(cells[column], column)
            )
        except VidsumError as error:
            problems.append(str(error))
    if values.get("end", math.inf) <= values.get("start", -math.inf):
        problems.append(f"end {cells['end']!r} must come after start {cells['start']!r}")
    if problems:
        raise VidsumError("; ".join(problems))
    (start, end, score), is_verdict = values.values(), cells["score"].casefold() in VERDICTS
    return [Label(cells["video"], start, end, score, cells["annotator"], row.place, is_verdict)]
