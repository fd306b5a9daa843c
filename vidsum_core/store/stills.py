"""Small pictures kept during analysis, so that a storyboard needs no decoding.

A stills file is a zip of JPEGs, each named by its time in seconds.
"""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av

from vidsum_core.base.atomic import atomic_path

_FORMAT = b"vidsum stills 1"
_LONGEST_WAIT_SECONDS = 1.3
_LIKELY_CUT = 0.04


@dataclass(frozen=True)
class Still:
    time_seconds: float
    jpeg: bytes  # upright and undistorted


class StillWriter:
    """Keeps the sharpest of every few samples, and starts afresh at what looks like a cut."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._candidates: list[tuple[float, float, av.VideoFrame]] = []

    def offer(self, frame: av.VideoFrame, time_seconds: float, sharpness: float, jump: float) -> None:
        waited = time_seconds - self._candidates[0][1] if self._candidates else 0
        if jump > _LIKELY_CUT or waited > _LONGEST_WAIT_SECONDS:
            self.flush()
        self._candidates.append((sharpness, time_seconds, frame))

    def flush(self) -> None:
        if self._candidates:
            _, time_seconds, frame = max(self._candidates, key=lambda candidate: candidate[0])
            self._archive.writestr(f"{time_seconds:.6f}.jpg", jpeg_of(frame, quality=75))
            self._candidates.clear()


@contextmanager
def writing_stills(path: Path) -> Iterator[StillWriter]:
    with atomic_path(path) as unfinished, zipfile.ZipFile(unfinished, "w") as archive:
        archive.comment = _FORMAT
        writer = StillWriter(archive)
        yield writer
        writer.flush()


def still_times(path: Path) -> list[float]:
    """Empty if the file is missing or damaged, since any still can be decoded again."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist() if archive.comment == _FORMAT else []
            return [float(name.removesuffix(".jpg")) for name in names]
    except (OSError, ValueError, zipfile.BadZipFile):
        return []


def are_stills_whole(path: Path) -> bool:
    if not still_times(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.testzip() is None


def read_stills(path: Path, times_seconds: list[float]) -> list[Still]:
    """Those of the given times that the file holds whole."""
    stills = []
    try:
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
            for seconds in times_seconds:
                if (name := f"{seconds:.6f}.jpg") in names:
                    stills.append(Still(seconds, archive.read(name)))
    except (OSError, zipfile.BadZipFile):
        pass
    return stills


def nearest_still(path: Path, seconds: float) -> Still | None:
    nearest = sorted(still_times(path), key=lambda time: abs(time - seconds))[:1]
    return next(iter(read_stills(path, nearest)), None)


def jpeg_of(frame: av.VideoFrame, quality: int) -> bytes:
    buffer = io.BytesIO()
    frame.to_image(threads=1).save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()
