"""The public data sets' own annotation files: SumMe's, TVSum's, and keyframes as OVP and YouTube have."""

import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from vidsum_core.base.cells import NumberStyle
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.table import (
    ANNOTATOR_WORDS,
    VIDEO_WORDS,
    TableRow,
    read_table,
    read_text,
    refuse_rows,
)
from vidsum_core.base.text import natural_order
from vidsum_core.datasets.untrusted_hdf5 import member, numbers_of, open_hdf5, values_of

TVSUM_LOWEST, TVSUM_HIGHEST = 1, 5

_KEYFRAME_COLUMNS = {
    "video": VIDEO_WORDS,
    "frame": ("keyframe", "framenumber", "frameindex"),
    "annotator": ANNOTATOR_WORDS,
}
_KEYFRAME_PICTURE = re.compile(r"frame[ _-]?(\d+)\.(jpe?g|png)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Annotation:
    """One video's annotations, in exactly one of the three forms."""

    name: str
    frame_rate: float | None = None
    summaries: NDArray[np.bool_] | None = None  # (annotators, frames)
    ratings: NDArray[np.float32] | None = None  # (annotators, frames), on TVSum's scale
    keyframes: tuple[tuple[int, ...], ...] = ()  # frame numbers, by annotator

    @property
    def frame_count(self) -> int | None:
        return next((rows.shape[1] for rows in (self.summaries, self.ratings) if rows is not None), None)


def read_annotations(path: Path) -> list[Annotation]:
    """In the order that gives the field's keys: the first is video_1."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() == ".mat")
        found = [item for file in files for item in read_annotations(file)] or _keyframe_pictures(path)
    elif path.suffix.lower() == ".mat":
        found = _tvsum_mat(path) if h5py.is_hdf5(path) or not path.exists() else [_summe_mat(path)]
    else:
        rows = read_table(path, _KEYFRAME_COLUMNS, ("video", "frame"))
        found = _tvsum_tsv(path) if rows is None else _keyframe_table(rows)
    if not found:
        raise VidsumError(
            f"{path} holds no annotations: expected SumMe's .mat files, TVSum's .mat or anno.tsv, "
            "a table with the header video,frame, or folders VIDEO/USER/Frame123.jpeg"
        )
    return found


def _summe_mat(path: Path) -> Annotation:
    try:
        content = loadmat(path, variable_names=["user_score", "FPS"])
        summaries = np.asarray(content["user_score"], np.float64).T > 0
        return Annotation(path.stem, float(content["FPS"].item()), summaries=summaries)
    except (MatReadError, KeyError, OSError, TypeError, ValueError, IndexError, zlib.error):
        raise VidsumError(f"{path} is not one of SumMe's files, which hold user_score and FPS") from None


def _tvsum_mat(path: Path) -> list[Annotation]:
    with open_hdf5(path) as file:
        table = member(file, "tvsum50")
        names = ("video", "length", "user_anno")
        columns = [member(table, name) if isinstance(table, h5py.Group) else None for name in names]
        if not all(
            isinstance(column, h5py.Dataset) and h5py.check_ref_dtype(column.dtype) for column in columns
        ):
            raise VidsumError("it is not TVSum's file, which holds the table tvsum50")
        found = []
        for references in zip(*(values_of(column).ravel() for column in columns), strict=False):
            letters, seconds, ratings = (numbers_of(file[reference]) for reference in references)
            name = "".join(map(chr, letters.ravel()))
            found.append(Annotation(name, ratings.shape[1] / seconds.item(), ratings=ratings.astype("f4")))
    return found


def _tvsum_tsv(path: Path) -> list[Annotation]:
    """A row is a video's id, its category, and one annotator's rating of every frame."""
    by_video: dict[str, list[NDArray[np.float32]]] = defaultdict(list)
    allowed = {str(rating) for rating in range(TVSUM_LOWEST, TVSUM_HIGHEST + 1)}
    problems = []
    for line, text in enumerate(read_text(path).splitlines(), 1):
        cells = re.findall(r"""[^\s,;|"']+""", text)
        if sum(map(str.isdigit, cells)) < max(len(cells) / 2, 3):
            continue  # a title, a header or a remark
        place, ratings, earlier = f"{path.name} line {line}", cells[2:], by_video[cells[0]]
        if cells[1].isdigit() or not allowed.issuperset(ratings):
            problems.append(f"{place}: a row of TVSum's has an id, a category, and then ratings from 1 to 5")
        elif earlier and len(earlier[0]) != len(ratings):
            problems.append(
                f"{place}: {len(ratings)} ratings, where {cells[0]}'s first row has {len(earlier[0])}"
            )
        else:
            earlier.append(np.array(ratings, np.float32))
    refuse_rows(problems)
    return [Annotation(name, ratings=np.array(rows)) for name, rows in by_video.items()]


def _keyframe_table(rows: list[TableRow]) -> list[Annotation]:
    marks, problems = [], []
    style = NumberStyle(["0.5"])  # frame numbers are whole, so a comma can only group thousands
    for row in rows:
        try:
            frame = style.number(re.sub(r"\.(?=\d{3}$)", "", row.cells["frame"]), "frame")
            if frame < 0 or not frame.is_integer() or not row.cells["video"]:
                raise VidsumError("it needs a video, and a whole frame number from 0 up")
            marks.append((row.cells["video"], row.cells["annotator"].casefold(), int(frame)))
        except VidsumError as error:
            problems.append(f"{row.place}: {error}")
    refuse_rows(problems)
    return _keyframe_annotations(marks)


def _keyframe_pictures(folder: Path) -> list[Annotation]:
    marks = []
    for file in folder.rglob("*"):
        parents = file.relative_to(folder).parts[:-1]
        if (picture := _KEYFRAME_PICTURE.fullmatch(file.name)) and parents:
            video, annotator = parents[-2:] if len(parents) > 1 else (parents[0], "")
            marks.append((video, annotator, int(picture[1])))
    return _keyframe_annotations(marks)


def _keyframe_annotations(marks: list[tuple[str, str, int]]) -> list[Annotation]:
    frames: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for video, annotator, frame in sorted(marks):
        frames[video][annotator].append(frame)
    return [
        Annotation(video, keyframes=tuple(map(tuple, frames[video].values())))
        for video in sorted(frames, key=natural_order)
    ]
