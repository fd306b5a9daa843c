"""All the views of an archive in one place, so that a query opens three files and not one for each video.

vectors.bin   a row of signed bytes for each view
views.bin     its video, its times, and what a step of its bytes is worth
videos.json   the format's version, the width of a row, and the videos' contents
"""

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.precision import Vectors
from vidsum_core.analysis.views import Views
from vidsum_core.base.atomic import atomic_path, write_atomically
from vidsum_core.store.features import Floats

_FORMAT_VERSION = 1
_TIMES = "start_seconds", "end_seconds", "still_seconds"
_VIEW = np.dtype([("video", "<i4"), ("step", "<f4"), *((name, "<f8") for name in _TIMES)])
_ROWS_A_BLOCK = 128  # as floats, they stay in the processor's own cache
_ROWS_A_READ = 2048


@dataclass(frozen=True)
class Run:
    """Neighbouring views that match."""

    content: str
    start_seconds: float
    end_seconds: float
    still_seconds: float
    cosine: float


@dataclass(frozen=True)
class PictureIndex:
    folder: Path
    width: int
    count: int
    contents: Sequence[str]

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if it is missing, damaged or of another version: it is only a copy of what the store has."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            fields = json.loads((folder / "videos.json").read_bytes())
            if fields.pop("format_version") == _FORMAT_VERSION:
                index = cls(folder, **fields)
                sizes = [(folder / name).stat().st_size for name in ("vectors.bin", "views.bin")]
                return index if sizes == [index.count * index.width, index.count * _VIEW.itemsize] else None
        return None

    @classmethod
    def write(cls, folder: Path, videos: Iterable[tuple[str, Views]], earlier: Self | None = None) -> Self:
        """From each video's content and views, after those of `earlier`. The caller holds a lock."""
        width, count, contents = (
            (earlier.width, earlier.count, [*earlier.contents]) if earlier else (0, 0, [])
        )
        with (
            atomic_path(folder / "vectors.bin") as vectors_path,
            atomic_path(folder / "views.bin") as views_path,
        ):
            if earlier:
                shutil.copyfile(folder / "vectors.bin", vectors_path)
                shutil.copyfile(folder / "views.bin", views_path)
            with vectors_path.open("ab") as vectors_file, views_path.open("ab") as views_file:
                for content, views in videos:
                    vectors, rows = views["vector"].astype(np.float32), np.empty(len(views), _VIEW)
                    rows["video"], rows["step"] = len(contents), np.abs(vectors).max(axis=1) / 127 + 1e-12
                    for name in _TIMES:
                        rows[name] = views[name]
                    vectors_file.write(np.rint(vectors / rows["step"][:, None]).astype(np.int8).tobytes())
                    views_file.write(rows.tobytes())
                    width, count = vectors.shape[1], count + len(views)
                    contents.append(content)
            (folder / "videos.json").unlink(missing_ok=True)
        fields = {"format_version": _FORMAT_VERSION, "width": width, "count": count, "contents": contents}
        write_atomically(folder / "videos.json", json.dumps(fields))
        return cls(folder, width, count, contents)

    def best_runs(self, query: Vectors, least: float, margin: float) -> Iterator[Run]:
        """Best first. A run reaches as far as its views stay within `margin` of its best, and above `least`."""
        if not self.count:
            return
        views = np.asarray(np.memmap(self.folder / "views.bin", _VIEW, "r"))
        cosines, videos = self._products(query) * views["step"], views["video"]
        is_taken = np.zeros(self.count, bool)
        for best in _best_first(cosines, least):
            if is_taken[best]:
                continue
            level, first, last = max(least, cosines[best] - margin), best, best

            def joins(row: int, best: int = best) -> bool:
                return bool(0 <= row < self.count and videos[row] == videos[best])

            while joins(first - 1) and not is_taken[first - 1] and cosines[first - 1] >= level:
                first -= 1
            while joins(last + 1) and not is_taken[last + 1] and cosines[last + 1] >= level:
                last += 1
            is_taken[first : last + 1] = True
            # What touches a better run is its fringe, and no moment of its own.
            if not any(joins(row) and is_taken[row] for row in (first - 1, last + 1)):
                times = (
                    float(views[name][row]) for name, row in zip(_TIMES, (first, last, best), strict=True)
                )
                yield Run(
                    self.contents[videos[best]], next(times), next(times), next(times), float(cosines[best])
                )

    def _products(self, query: Vectors) -> Floats:
        products = np.empty(self.count, np.float32)
        read, block = (
            np.empty((_ROWS_A_READ, self.width), np.int8),
            np.empty((_ROWS_A_BLOCK, self.width), "f4"),
        )
        with (self.folder / "vectors.bin").open("rb") as file:
            for first in range(0, self.count, _ROWS_A_BLOCK):
                if not (offset := first % _ROWS_A_READ):
                    file.readinto(read.data)
                np.copyto(block, read[offset : offset + _ROWS_A_BLOCK])
                own = products[first : first + _ROWS_A_BLOCK]
                np.dot(block[: len(own)], query, out=own)
        return products


def _best_first(values: Floats, least: float) -> Iterator[int]:
    """It sorts little more than is asked for."""
    rows: NDArray[np.intp] = np.flatnonzero(values >= least)
    count = 1024
    while len(rows):
        parted = rows[np.argpartition(-values[rows], min(count, len(rows) - 1))]
        best, rows, count = np.sort(parted[:count]), parted[count:], 8 * count
        yield from best[np.argsort(-values[best], kind="stable")].tolist()
