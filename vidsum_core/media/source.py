"""A source file, on disk or behind an fsspec URL. Sources are only ever read."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any, BinaryIO, Self, cast

import xxhash

from vidsum_core.base.errors import TransientError, VidsumError
from vidsum_core.base.heartbeat import beat
from vidsum_core.base.urls import escaped, is_url, public_url, without_credentials
from vidsum_core.media.download import Download, DownloadReader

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
_SILENCE_SECONDS = 15  # as long as s3fs waits
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "afp", "webdav", "9p", "ceph", "lustre", "fuse.")


def remote_files(url: str) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path within it."""
    try:
        import fsspec

        files, path = fsspec.url_to_fs(url, **_http_options() if _is_http(url) else {})
    except (ImportError, ValueError) as error:
        raise VidsumError(
            without_credentials(
                f"cannot open {url} ({error}): install vidsum's `remote` extra, or the package named"
            )
        ) from None
    return files, path


def _is_http(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def _http_options() -> dict[str, Any]:
    from aiohttp import ClientTimeout

    # The library's own limit is on a whole request: too long for a dead server, too short for a download.
    timeout = ClientTimeout(total=None, sock_connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS)
    return {"client_kwargs": {"timeout": timeout, "trust_env": True}}  # or it ignores a proxy


def _serves_ranges(url: str, size_bytes: int) -> bool:
    """A decoder seeks, which takes a server that tells a file's length and sends any part of it."""
    if not size_bytes:
        return False
    files = remote_files(url)[0]
    with files.open(url, "rb", block_size=0, size=size_bytes, headers={"Range": "bytes=0-0"}) as file:
        return bool(file.r.status == HTTPStatus.PARTIAL_CONTENT)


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
            return public_url(files.unstrip_protocol(self.path))
        return without_credentials(self.under_url).rstrip("/") + self.path.removeprefix(root.rstrip("/"))

    def open(self) -> BinaryIO:
        if self.under_url is None:
            return Path(self.path).open("rb")
        if _is_http(self.under_url):
            stamp = self.stamp()
            if download := self._download(stamp.size_bytes, stamp.version or object()):
                return cast(BinaryIO, DownloadReader(download))
        return self._open_remote(_READ_BYTES)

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
        for block in self._blocks():
            digest.update(block)
        return digest.hexdigest()

    def is_on_network(self) -> bool:
        import psutil

        mounts = [
            mount
            for mount in psutil.disk_partitions(all=True)
            if Path(self.path).is_relative_to(mount.mountpoint)
        ]
        innermost = sorted(mounts, key=lambda mount: len(mount.mountpoint))[-1:]
        return bool(self.under_url) or any(
            mount.fstype.startswith(_NETWORK_FILE_SYSTEMS) for mount in innermost
        )

    @lru_cache(maxsize=1)  # noqa: B019 (a video is opened a dozen times in a row)
    def _download(self, size_bytes: int, version: object) -> Download | None:
        """`version` only keys the cache. Where the server tells none, a new object never matches."""
        return None if _serves_ranges(self.path, size_bytes) else Download(self._blocks())

    def _blocks(self) -> Iterator[bytes]:
        """From start to end, which any web server can do."""
        is_http = self.under_url and _is_http(self.under_url)
        with self._open_remote(block_size=0) if is_http else self.open() as file:
            while block := file.read(_READ_BYTES):
                beat()
                yield block

    def _open_remote(self, block_size: int) -> BinaryIO:
        remote: BinaryIO = remote_files(str(self.under_url))[0].open(self.path, "rb", block_size=block_size)
        return remote


@dataclass(frozen=True, slots=True)
class FoundVideo:
    file: SourceFile
    name: str  # under its source folder, with forward slashes
    stamp: Stamp

    @property
    def source(self) -> str:
        return str(self.file)
