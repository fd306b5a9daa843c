"""A source file, on disk or behind an fsspec URL. Sources are only ever read."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Self

import xxhash

from vidsum_core.base.errors import TransientError, VidsumError
from vidsum_core.base.heartbeat import beat
from vidsum_core.base.urls import escaped, is_url, without_credentials

_VERSION_FIELDS = (
    "ETag",
    "etag",
    "md5Hash",
    "LastModified",
    "last_modified",
    "Last-Modified",
    "mtime",
    "modify",
)
_READ_BYTES = 4 << 20
_SETTLING_SECONDS = 1.0


def remote_files(url: str) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path within it."""
    try:
        import fsspec

        files, path = fsspec.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise VidsumError(
            without_credentials(
                f"cannot open {url} ({error}): install vidsum's `remote` extra, or the package named"
            )
        ) from None
    return files, path


@dataclass(frozen=True, slots=True)
class Stamp:
    """What can be known of a file without reading it. While it stays the same, so does the content."""

    size_bytes: int
    version: str

    @classmethod
    def of_stat(cls, status: os.stat_result) -> Self:
        # ctime also moves when a tool rewrites a file and restores its mtime.
        return cls(status.st_size, f"{status.st_mtime_ns}-{status.st_ctime_ns}")

    @classmethod
    def of_listing(cls, details: dict[str, Any]) -> Self:
        version = next((str(details[name]) for name in _VERSION_FIELDS if details.get(name)), "")
        return cls(int(details.get("size") or 0), version)


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: str = field(repr=False)
    under_url: str | None = field(default=None, repr=False)  # may hold credentials

    @classmethod
    def of(cls, source: "str | Path | SourceFile") -> "SourceFile":
        if isinstance(source, SourceFile):
            return source
        if is_url(str(source)):
            return cls(remote_files(str(source))[1], str(source))
        path = Path(source).expanduser().absolute()
        return cls(str(path.parent.resolve() / path.name))

    def __str__(self) -> str:
        """The name that may be shown and stored."""
        if self.under_url is None:
            return escaped(self.path)
        files, root = remote_files(self.under_url)
        if is_url(self.path) or not self.path.startswith(root):
            return without_credentials(files.unstrip_protocol(self.path))
        return without_credentials(self.under_url).rstrip("/") + self.path.removeprefix(root.rstrip("/"))

    def open(self) -> BinaryIO:
        if self.under_url is None:
            return Path(self.path).open("rb")
        remote: BinaryIO = remote_files(self.under_url)[0].open(self.path, "rb", block_size=_READ_BYTES)
        return remote

    def stamp(self) -> Stamp:
        if self.under_url is None:
            return Stamp.of_stat(Path(self.path).stat())
        files = remote_files(self.under_url)[0]
        files.invalidate_cache()
        return Stamp.of_listing(files.info(self.path))

    def check_unchanged(self, stamp: Stamp, looks_unfinished: bool = False) -> None:
        """A local file that looks unfinished, and is brand new, gets a moment to show that it is growing."""
        if looks_unfinished and not self.under_url:
            age_seconds = time.time() - Path(self.path).stat().st_mtime
            time.sleep(max(0, min(_SETTLING_SECONDS, _SETTLING_SECONDS - age_seconds)))
        if self.stamp() != stamp:
            raise TransientError(
                "the file changed while it was read: if it is being copied, run again when that ends"
            )

    def content_hash(self) -> str:
        digest = xxhash.xxh3_128()
        with self.open() as file:
            while block := file.read(_READ_BYTES):
                digest.update(block)
                beat()
        return digest.hexdigest()


@dataclass(frozen=True, slots=True)
class FoundVideo:
    file: SourceFile
    name: str  # under its source folder, with forward slashes
    stamp: Stamp

    @property
    def source(self) -> str:
        return str(self.file)
