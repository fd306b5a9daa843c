"""Which files of a folder are vidsum's: those that are still as it wrote them. Any other is the user's.

All writing and deleting in an output folder goes through a ledger, so a file of the user's is never lost.
"""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Literal, Self

import xxhash
from pydantic import BaseModel

from vidsum_core.base.atomic import unfinished_path
from vidsum_core.base.heartbeat import beat

Reason = Literal["edited", "earlier"]
SET_ASIDE = re.compile(r"(edited|earlier)-.+")
_READ_BYTES = 4 << 20


class Written(BaseModel):
    size_bytes: int
    modified_ns: int
    digest: str | None = None  # None for a file of the first release
    replaces: str | None = None  # the digest of vidsum's earlier file, until this one is in its place

    @classmethod
    def of(cls, path: Path) -> Self:
        status, digest = path.stat(), xxhash.xxh3_64()
        with path.open("rb") as file:
            while block := file.read(_READ_BYTES):
                digest.update(block)
                beat()
        return cls(size_bytes=status.st_size, modified_ns=status.st_mtime_ns, digest=digest.hexdigest())

    def looks_like(self, status: os.stat_result) -> bool:
        return (status.st_size, status.st_mtime_ns) == (self.size_bytes, self.modified_ns)

    def matches(self, path: Path) -> bool:
        if self.digest is None:
            return self.looks_like(path.stat())
        return Written.of(path).digest in (self.digest, self.replaces)


class Ledger(BaseModel):
    files: dict[str, Written] = {}

    def write(self, folder: Path) -> None:
        raise NotImplementedError

    def are_present(self, folder: Path, names: Iterable[str]) -> bool:
        """Edited or not. An empty file is damage, and nobody's work."""
        return all(name in self.files and _has_bytes(folder / name) for name in names)

    def touched(self, folder: Path) -> list[str] | None:
        """The files whose size or time has changed, or None if one is missing or empty. Reads none."""
        try:
            found = {name: os.stat(f"{folder}/{name}") for name in self.files}  # noqa: PTH116 - twice as fast
        except OSError:
            return None
        if not all(status.st_size for status in found.values()):
            return None
        return [name for name, status in found.items() if not self.files[name].looks_like(status)]

    def edited(self, folder: Path) -> list[str]:
        """The files that the user has changed. One that was only copied has its new time noted."""
        edited = []
        for name in self.touched(folder) or ():
            status = (folder / name).stat()
            if status.st_size == self.files[name].size_bytes and not self.is_users(folder, name):
                self.files[name].modified_ns = status.st_mtime_ns
            else:
                edited.append(name)
        return edited

    def is_users(self, folder: Path, name: str) -> bool:
        path = folder / name
        if name not in self.files or path.is_symlink() or not path.is_file():
            return os.path.lexists(path)
        return _has_bytes(path) and not self.files[name].matches(path)

    def place(self, folder: Path, finished: Mapping[str, Path]) -> list[str]:
        """Give finished files their names, in order. Returns the new names of the user's files that made way.

        An edited file stays where it is unless there is something new to put there.
        """
        moves, made_way = {}, []
        for name, path in finished.items():
            new, old = Written.of(path), self.files.get(name)
            if self.is_users(folder, name):
                if old and old.digest == new.digest:
                    continue
                made_way.append(set_aside(folder / name, "edited").name)
            elif (folder / name).exists():
                new.replaces = Written.of(folder / name).digest
            self.files[name], moves[name] = new, path
        self.write(folder)  # first, so that after a kill the files are still known as vidsum's
        for name, path in moves.items():
            path.replace(folder / name)
            self.files[name].replaces = None
        self.write(folder)
        return made_way

    def put(self, folder: Path, contents: Mapping[str, bytes]) -> list[str]:
        with ExitStack() as stack:
            paths = {name: stack.enter_context(unfinished_path(folder)) for name in contents}
            for name, path in paths.items():
                path.write_bytes(contents[name])
            return self.place(folder, paths)

    def discard(self, folder: Path, names: Iterable[str]) -> None:
        """For files that are about to be made again, or hold nothing of worth."""
        for name in self._known(names):
            if self.is_users(folder, name):
                set_aside(folder / name, "edited")
            (folder / name).unlink(missing_ok=True)
            del self.files[name]

    def retire(self, folder: Path, names: Iterable[str]) -> None:
        """For files that are out of date, and that this run will not make again. They become the user's."""
        for name in self._known(names):
            if _has_bytes(folder / name):
                set_aside(folder / name, "edited" if self.is_users(folder, name) else "earlier")
            self.discard(folder, [name])

    def _known(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self.files and Path(name).name == name]


def set_aside(path: Path, reason: Reason) -> Path:
    """Rename summary.edl to edited-summary.edl, or to edited-2-summary.edl if that is taken."""
    names = (f"{reason}-{f'{number}-' * (number > 1)}{path.name}" for number in count(1))
    return path.rename(
        next(path.with_name(name) for name in names if not os.path.lexists(path.parent / name))
    )


def _has_bytes(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
