"""A remote file's copy on disk. It has no name, so a kill leaves nothing behind."""

import io
import os
import tempfile
import threading
import weakref
from collections.abc import Iterable
from typing import Any


class Download:
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._file.writelines(blocks)
        self.size_bytes = self._file.tell()

    def read_into(self, buffer: Any, position: int) -> int:
        with self._lock:
            self._file.seek(position)
            return int(self._file.readinto(buffer))


class DownloadReader(io.RawIOBase):
    """Several decoders read one download at once, each at its own position."""

    def __init__(self, download: Download) -> None:
        self._download, self._position = download, 0

    def readinto(self, buffer: Any) -> int:
        count = self._download.read_into(buffer, self._position)
        self._position += count
        return count

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._download.size_bytes)[whence]
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
